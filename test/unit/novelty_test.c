/*
 * novelty_test.c
 *	  The kernels that measure a channel, against plain loops.
 */
#include "support.h"

#include "dataset/novelty_kernels.h"

enum
{
	MAX_LENGTH = 70,
	N_POINTS = 100
};

static float *
normal_values(Random *random, int32_t count)
{
	float *values = NEW_ARRAY(count, float);

	for (int32_t i = 0; i < count; i++)
		values[i] = (float) random_normal(random);
	return values;
}

static void
sums_take_each_step_once(void **state)
{
	Random random = random_start(1, 0);

	for (int32_t end = 3; end <= MAX_LENGTH; end++)
	{
		const float *x = normal_values(&random, end);
		const int32_t first = end % 2 == 0 ? 2 : 2 + (int32_t) random_below(&random, end - 2);
		double sums[N_SUMS] = {0};
		double expected[N_SUMS] = {0};

		novelty_kernels()->add_sums(x, first, end, sums);
		for (int32_t i = first; i < end; i++)
		{
			expected[SUM_OFFSETS] += x[i] - x[0];
			expected[SUM_SQUARED_OFFSETS] += pow(x[i] - x[0], 2);
			expected[SUM_STEP_SIZES] += fabsf(x[i] - x[i - 1]);
			expected[SUM_SQUARED_STEPS] += pow(x[i] - x[i - 1], 2);
			expected[SUM_SQUARED_DOUBLE_STEPS] += pow(x[i] - x[i - 2], 2);
		}
		for (int32_t s = 0; s < N_SUMS; s++)
			assert_close(sums[s], expected[s], 1e-3);
	}
}

static void
a_search_stops_only_at_a_point_that_is_near_enough(void **state)
{
	Random random = random_start(2, 0);

	for (int32_t count = 1; count <= N_POINTS; count++)
	{
		const StatisticPoints points = {normal_values(&random, N_STATISTICS * count), count, count};
		const float *query = normal_values(&random, N_STATISTICS);
		double least = INFINITY;

		for (int32_t i = 0; i < count; i++)
		{
			double sum = 0;

			for (int32_t s = 0; s < N_STATISTICS; s++)
				sum += pow(points.coordinates[s * count + i] - query[s], 2);
			least = fmin(least, sum);
		}
		assert_close(novelty_kernels()->least_distance(&points, query, 0), least, 1e-4);
		assert_true(novelty_kernels()->least_distance(&points, query, 1) <= fmax(least + 1e-4, 1));
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(sums_take_each_step_once),
	    cmocka_unit_test(a_search_stops_only_at_a_point_that_is_near_enough),
	};

	return RUN_TESTS(tests);
}
