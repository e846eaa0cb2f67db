/*
 * evidence_test.c
 *	  Which rows depend on each other: recordings found from values, drift, and a fit's groups.
 */
#include "support.h"

#include "validate/drift.h"
#include "validate/fit_groups.h"
#include "validate/recordings.h"

enum
{
	N_WINDOWS = 120,
	WINDOW = 32,
	RECORDING = 160,
	N_RECORDINGS = 6
};

static void
visit_windows(const void *windows, const bool *chosen, SeriesVisitor visitor, void *arg)
{
	for (int32_t i = 0; i < N_WINDOWS; i++)
		if (chosen[i])
			visitor(i, &((const Series *) windows)[i], arg);
}

static bool *
choose_all(int32_t count)
{
	return memset(NEW_ARRAY(count, bool), true, count);
}

static void
windows_get_their_true_distances(void **state)
{
	Random random = random_start(1, 0);
	double values[N_RECORDINGS * RECORDING];
	Series windows[N_WINDOWS];
	int32_t starts[N_WINDOWS];
	const Examples examples = {N_WINDOWS, NEW_ARRAY(N_WINDOWS, Example)};
	const int32_t *shuffle = random_permutation(&random, N_WINDOWS);

	for (int32_t i = 0; i < COUNT_OF(values); i++)
		values[i] = random_normal(&random);
	for (int32_t i = 0; i < N_WINDOWS; i++)
	{
		/* Strides vary from 0, which makes a copy, to 12. */
		starts[i] = shuffle[i] % N_RECORDINGS * RECORDING + shuffle[i] / N_RECORDINGS * 6 +
		            (int32_t) random_below(&random, 7);
		windows[i] = series_of(values + starts[i], 1, WINDOW);
		examples.items[i] = example_of(&windows[i]);
	}

	const Example *placed =
	    recordings_place(&examples, &(SeriesStore){visit_windows, windows}).items;

	for (int32_t i = 0; i < N_WINDOWS; i++)
		for (int32_t j = 0; j < i; j++)
		{
			const bool together = starts[i] / RECORDING == starts[j] / RECORDING;
			const double distance = placed[i].first - placed[j].first;

			assert_int_equal(placed[i].group == placed[j].group, together);
			assert_int_equal(placed[i].content == placed[j].content, together);
			assert_true(together ? distance == starts[i] - starts[j] : fabs(distance) >= WINDOW);
		}
}

/* Errors with the autocorrelation r^k are worth (1 - r^2) / (1 + r^2) of their number. */
static void
drift_follows_bartletts_formula(void **state)
{
	enum
	{
		N = 20000
	};
	Random random = random_start(2, 0);
	const Examples examples = {N, NEW_ZEROS(N, Example), .ordered = true};
	double *errors = NEW_ZEROS(N, double);
	double *others = NEW_ZEROS(N, double);

	for (int32_t percent = 0; percent <= 90; percent += 45)
	{
		const double r = percent / 100.0;

		for (int32_t i = 1; i < N; i++)
		{
			examples.items[i].order = i;
			errors[i] = r * errors[i - 1] + random_normal(&random);
			others[i] = r * others[i - 1] + random_normal(&random);
		}
		assert_close(drift_effective_rows(&examples, choose_all(N), errors, others) / N *
		                 (1 + r * r) / (1 - r * r),
		             1, 0.2);
	}
}

static void
a_fit_gets_groups_or_else_blocks_of_time(void **state)
{
	for (int32_t n_groups = 1; n_groups <= 4; n_groups++)
	{
		const Examples examples = {120, NEW_ZEROS(120, Example), 1, true};

		for (int32_t i = 0; i < examples.count; i++)
			examples.items[i] = (Example){.group = 100 + i * n_groups / examples.count, .order = i};

		const uint64_t *groups = fit_groups_of(&examples, choose_all(examples.count));

		for (int32_t i = 0; i < examples.count; i++)
			assert_int_equal(groups[i], n_groups >= 3 ? examples.items[i].group : 1U + i / 12);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(windows_get_their_true_distances),
	    cmocka_unit_test(drift_follows_bartletts_formula),
	    cmocka_unit_test(a_fit_gets_groups_or_else_blocks_of_time),
	};

	return RUN_TESTS(tests);
}
