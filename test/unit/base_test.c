/*
 * base_test.c
 *	  Selection, threads and linear algebra, against brute force.
 */
#include "support.h"

#include "base/linalg.h"
#include "base/parallel.h"
#include "base/text.h"

static double *
normal_values(int64_t count)
{
	Random random = random_start(1, count);
	double *values = NEW_ARRAY(count, double);

	for (int64_t i = 0; i < count; i++)
		values[i] = random_normal(&random);
	return values;
}

static void
selection_finds_every_rank_among_ties(void **state)
{
	for (int32_t count = 1; count < 40; count++)
	{
		double *values = normal_values(count);

		for (int32_t i = 0; i < count; i++)
			values[i] = round(values[i] * (count % 5));

		const int32_t *order = order_descending(values, count);

		for (int32_t rank = 0; rank < count; rank++)
			assert_close(select_double(mem_copy(values, count, sizeof(double)), count, rank),
			             values[order[count - 1 - rank]], 0);
	}
}

static void
selection_spans_checks_for_a_cancel(void **state)
{
	const int32_t count = 3 * CANCEL_PERIOD + 7;
	const int32_t *shuffled = random_permutation(&(Random){1}, count);
	float *values = NEW_ARRAY(count, float);

	for (int32_t i = 0; i < count; i++)
		values[i] = (float) shuffled[i];
	test_host.checks_until_cancel = INT32_MAX;
	assert_close(select_float(values, count, 100000), 100000, 0);
	assert_true(test_host.checks_until_cancel <= INT32_MAX - 3);
}

static void
text_of_any_length_is_formatted_whole(void **state)
{
	for (int width = 1; width < 600; width++)
	{
		const char *text = format_text("%*d", width, 7);

		assert_int_equal(strlen(text), width);
		assert_int_equal(text[width - 1], '7');
	}
}

static void
count_task(void *arg, int64_t task, int32_t worker)
{
	((int32_t *) arg)[task]++;
}

static void
every_task_runs_once(void **state)
{
	int32_t runs[1000] = {0};

	test_host.threads = 4;
	parallel_for("counting", COUNT_OF(runs), count_task, runs);
	for (int32_t i = 0; i < COUNT_OF(runs); i++)
		assert_int_equal(runs[i], 1);
}

static void
endless_task(void *arg, int64_t task, int32_t worker)
{
	for (;;)
		check_cancel();
}

static void
run_endless_tasks(void *arg)
{
	parallel_for(NULL, 8, endless_task, NULL);
}

static void
a_cancel_stops_tasks_midway(void **state)
{
	test_host.threads = 4;
	test_host.checks_until_cancel = 100000;
	assert_true(raises(run_endless_tasks, NULL));
	assert_string_equal(test_host.error_message, "cancelled");
	assert_int_equal(parallel_workers(8), 4);
}

static void
tiled_cholesky_solves_a_gram_system(void **state)
{
	const int32_t n = 1100;
	const int32_t k = 3;
	const double *a = normal_values((int64_t) n * k);
	const double *x = normal_values(n);
	double *gram = NEW_ZEROS((size_t) n * n, double);
	double *b = mem_copy(x, n, sizeof(double));

	/* b = (I + a a') x */
	for (int32_t d = 0; d < k; d++)
	{
		double dot = 0;

		for (int32_t i = 0; i < n; i++)
			dot += a[i * k + d] * x[i];
		for (int32_t i = 0; i < n; i++)
			b[i] += a[i * k + d] * dot;
	}
	for (int32_t i = 0; i < n; i++)
		gram[i * n + i] = 1;

	test_host.threads = 3;
	linalg_load();
	linalg_add_gram(AS_IS, n, k, 1, a, k, gram, n);
	assert_true(linalg_cholesky(n, gram));
	linalg_solve_lower(AS_IS, n, gram, n, 1, b, n);
	linalg_solve_lower(TRANSPOSED, n, gram, n, 1, b, n);
	for (int32_t i = 0; i < n; i++)
		assert_close(b[i], x[i], 1e-9);
}

static void
decompositions_rebuild_their_matrix(void **state)
{
	const double *a = normal_values(15);
	double u[15];
	double singular[3];
	double vt[9];
	double gram[9] = {0};
	double eigenvalues[3];

	linalg_load();
	linalg_svd(5, 3, mem_copy(a, 15, sizeof(double)), u, singular, vt);
	for (int32_t i = 0; i < 15; i++)
	{
		double sum = 0;

		for (int32_t r = 0; r < 3; r++)
			sum += u[i / 3 * 3 + r] * singular[r] * vt[r * 3 + i % 3];
		assert_close(sum, a[i], 1e-12);
	}

	linalg_add_gram(TRANSPOSED, 3, 5, 1, a, 3, gram, 3);
	linalg_eigen(3, gram, eigenvalues);
	for (int32_t i = 0; i < 9; i++)
	{
		assert_close(eigenvalues[2 - i / 3], singular[i / 3] * singular[i / 3], 1e-12);
		assert_close(fabs(gram[(2 - i / 3) * 3 + i % 3]), fabs(vt[i]), 1e-12);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(selection_finds_every_rank_among_ties),
	    cmocka_unit_test(selection_spans_checks_for_a_cancel),
	    cmocka_unit_test(text_of_any_length_is_formatted_whole),
	    cmocka_unit_test(every_task_runs_once),
	    cmocka_unit_test(a_cancel_stops_tasks_midway),
	    cmocka_unit_test(tiled_cholesky_solves_a_gram_system),
	    cmocka_unit_test(decompositions_rebuild_their_matrix),
	};

	return RUN_TESTS(tests);
}
