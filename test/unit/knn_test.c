/*
 * knn_test.c
 *	  The search of the nearest-neighbour head, against measuring every row.
 */
#include "support.h"

#include "base/array_kernels.h"
#include "heads/knn/knn_search.h"

#define N_ROWS 75
#define N_CLASSES 4

/* One class is empty, and one shorter than any vector. */
static const int32_t starts[N_CLASSES + 1] = {0, 37, 37, 39, N_ROWS};

static void
check_search(const KnnIndex *index, const float *query, int32_t max_voters, const bool *ignored)
{
	double closeness[N_ROWS];
	int32_t n_reachable = 0;
	Neighbors found;

	for (int32_t row = 0; row < N_ROWS; row++)
	{
		float distance;

		array_kernels()->distances(knn_row(index, row), 1, query, index->n_features, &distance);
		closeness[row] = ignored[row] ? -INFINITY : -distance;
		n_reachable += isfinite(closeness[row]) != 0;
	}
	knn_search(index, query, max_voters, ignored, &found);

	const int32_t *order = order_descending(closeness, N_ROWS);

	assert_int_equal(found.n_voters, LESSER(max_voters, n_reachable));
	for (int32_t i = 0; i < found.n_voters; i++)
		assert_int_equal(found.voters[i].row, order[i]);
	for (int32_t k = 0; k < N_CLASSES; k++)
	{
		const int32_t count = starts[k + 1] - starts[k];
		const int32_t best = starts[k] + index_of_max(closeness + starts[k], count);

		if (count > 0 && isfinite(closeness[best]))
			assert_int_equal(found.nearest[k].row, best);
		else
			assert_true(isinf(found.nearest[k].distance));
	}
}

/* Five clusters of rows.  Where these are tight, the sketches cannot tell their rows apart. */
static void
check_clusters(int32_t n_features, double unit, double spread)
{
	float *features = NEW_ARRAY((size_t) (N_ROWS + 5) * n_features, float);
	Random random = random_start(n_features, 0);
	bool ignored[N_ROWS] = {0};

	for (int32_t row = 0; row < N_ROWS + 5; row++)
		for (int32_t j = 0; j < n_features; j++)
			features[row * n_features + j] =
			    (float) (unit * (sin((row % 5 + 1) * (j + 1)) + spread * random_normal(&random)));

	const KnnIndex index = knn_index(features, n_features, starts, N_CLASSES);

	check_search(&index, index.centre, 3, ignored);
	for (int32_t row = 0; row < N_ROWS + 5; row += 3)
	{
		check_search(&index, knn_row(&index, row), row % 2 == 0 ? 1 : row, ignored);
		ignored[random_below(&random, N_ROWS)] = true;
	}
}

static void
search_is_exact_at_any_size_scale_and_spread(void **state)
{
	const int32_t sizes[] = {1, 2, 9, 64, 131};
	const double units[] = {1e-22, 1e-15, 1, 1e17, 1e19, 1e37};
	const double spreads[] = {0, 1e-6, 1e-2, 1};

	for (int32_t i = 0; i < COUNT_OF(sizes); i++)
		for (int32_t j = 0; j < COUNT_OF(units); j++)
			for (int32_t k = 0; k < COUNT_OF(spreads); k++)
				check_clusters(sizes[i], units[j], spreads[k]);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(search_is_exact_at_any_size_scale_and_spread),
	};

	return RUN_TESTS(tests);
}
