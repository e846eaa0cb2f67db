/*
 * intervals_test.c
 *	  The means and quantiles of intervals, by sorting and by selection, against qsort().
 */
#include "support.h"

#include <stdlib.h>

#include "methods/features/intervals.h"

static int
by_value(const void *a, const void *b)
{
	return COMPARE(*(const float *) a, *(const float *) b);
}

static void
check_interval(const Intervals *intervals, int32_t level, int64_t index, const float *values,
               int32_t length, const float *features)
{
	const int32_t n_quantiles = quantiles_at(intervals, level);
	const float *found = features + intervals->level_starts[level] + index * (n_quantiles + 1);
	float *sorted = mem_copy(values, length, sizeof(float));
	double sum = 0;

	qsort(sorted, length, sizeof(float), by_value);
	for (int32_t i = 0; i < length; i++)
		sum += values[i];
	assert_close(found[0], sum / length, 1e-5);
	for (int32_t q = 0; q < n_quantiles; q++)
	{
		const double rank = (double) q * (length - 1) / (n_quantiles - 1);
		const double below = sorted[(int64_t) floor(rank)];
		const double above = sorted[(int64_t) ceil(rank)];

		assert_close(found[q + 1], below + (rank - floor(rank)) * (above - below), 1e-5);
	}
	if (level + 1 < intervals->depth)
	{
		check_interval(intervals, level + 1, 2 * index, values, length / 2, features);
		check_interval(intervals, level + 1, 2 * index + 1, values + length / 2,
		               length - length / 2, features);
	}
}

/* The signals are noise, noise with many ties, and a constant. */
static void
summaries_match_a_full_sort(void **state)
{
	static const int32_t lengths[] = {32, 257, 4096, 4097, 9001};
	static const Intervals layouts[] = {{1, 2}, {3, 13}, {MAX_DEPTH, 64}};
	Random random = random_start(1, 0);

	for (int32_t trial = 0; trial < COUNT_OF(lengths) * COUNT_OF(layouts); trial++)
	{
		const int32_t length = lengths[trial / COUNT_OF(layouts)];
		Intervals intervals = layouts[trial % COUNT_OF(layouts)];
		const int64_t n_features = intervals_lay_out(&intervals);
		float *x[] = {NEW_ARRAY(length, float), NEW_ARRAY(length, float), NEW_ZEROS(length, float)};
		float *features = NEW_ARRAY(COUNT_OF(x) * n_features, float);

		for (int32_t i = 0; i < length; i++)
		{
			x[0][i] = (float) random_normal(&random);
			x[1][i] = roundf(x[0][i]);
		}
		summarize_intervals(
		    &intervals,
		    &(Signals){COUNT_OF(x), length, (const float *const *) x, false, features, n_features},
		    NEW_SCRATCH(intervals_scratch_size(length), char));
		for (int32_t s = 0; s < COUNT_OF(x); s++)
			check_interval(&intervals, 0, 0, x[s], length, features + s * n_features);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(summaries_match_a_full_sort)};

	return RUN_TESTS(tests);
}
