/*
 * pictures_test.c
 *	  The reduction to columns against brute force, and the choice of ticks.
 */
#include <float.h>
#include <stdlib.h>

#include "draw/columns.h"
#include "draw/ticks.h"
#include "support.h"

static Series
ragged_series(Random *random, int64_t length)
{
	double *values = NEW_ARRAY(length, double);
	Place *places = NEW_ARRAY(length, Place);
	Series series = series_of(values, 1, length);
	double at = 0;

	for (int64_t step = 0; step < length; step++)
	{
		values[step] = random_uniform(random) < 0.2 ? NAN : random_uniform(random);
		at += step % 31 == 7 ? 100 : 0.5 + random_uniform(random);
		places[step].at = at;
	}
	series.axis = (Axis){.kind = AXIS_NUMBER, .places = places};
	return series;
}

static void
check_column(const Series *series, int64_t start, int64_t end, const Column *column)
{
	const double *values = series->values;
	const Place *places = series->axis.places;
	int64_t n_readings = 0;

	for (int64_t step = start; step < end; step++)
		if (!isnan(values[step]))
		{
			n_readings++;
			assert_in_range(step, column->first, column->last);
			assert_true(values[column->lowest] <= values[step]);
			assert_true(values[column->highest] >= values[step]);
		}
	assert_int_equal(column->n_readings, n_readings);
	if (n_readings == 0)
		return;
	assert_in_range(column->lowest, start, end - 1);
	assert_in_range(column->highest, start, end - 1);

	const int64_t first = column->first;
	int64_t before = first - 1;

	while (before >= 0 && isnan(values[before]))
		before--;

	/* Steps are 0.5 to 1.5 apart, or 100.  A short hole may pass for jitter. */
	const double silence = before < 0 ? INFINITY : places[first].at - places[before].at;

	if (series->length > 10 && (before == first - 1 || silence > 50))
		assert_int_equal(column->joined, before == first - 1 && silence < 3);
	if (column->joined)
		assert_int_equal(column->before, before);
}

static void
columns_hold_every_step_and_its_extremes(void **state)
{
	Random random = random_start(1, 0);

	for (int64_t length = 1; length < 300; length++)
	{
		const Series series = ragged_series(&random, length);
		const int32_t max_count = 1 + (int32_t) (random_uniform(&random) * 200);
		const ColumnGrid grid = column_grid(&series, max_count);
		const Trace trace = trace_channel(&grid, 0);

		assert_in_range(grid.count, 1, max_count);
		assert_int_equal(grid.starts[0], 0);
		assert_int_equal(grid.starts[grid.count], length);
		for (int32_t i = 0; i < grid.count; i++)
		{
			assert_true(grid.starts[i] <= grid.starts[i + 1]);
			check_column(&series, grid.starts[i], grid.starts[i + 1], &trace.columns[i]);
		}
	}
}

static void
ticks_are_distinct_and_say_where_they_are(void **state)
{
	static const double ends[] = {-DBL_MAX,   -1e300, -7,        -0.3,  -DBL_TRUE_MIN,   0,
	                              1e-200,     0.1,    0.3,       1,     1 + DBL_EPSILON, 1e9,
	                              1e9 + 1e-3, 1e16,   1e16 + 64, 1e300, DBL_MAX};

	for (int32_t i = 0; i < COUNT_OF(ends); i++)
		for (int32_t j = i; j < COUNT_OF(ends); j++)
		{
			const Ticks ticks = number_ticks(ends[i], ends[j], 5, false);

			assert_in_range(ticks.count, 1, 6);
			for (int32_t t = 0; t < ticks.count; t++)
				assert_true(ticks.ticks[t].share >= 0 && ticks.ticks[t].share <= 1);
			for (int32_t t = 1; t < ticks.count; t++)
			{
				const Tick *tick = &ticks.ticks[t];

				assert_true(tick->share - tick[-1].share > 0.15);
				assert_close(share_of_range(strtod(tick->label, NULL), ends[i], ends[j]),
				             tick->share, 1e-6);
			}
		}
}

static void
ticks_reach_round_ends(void **state)
{
	const Ticks ticks = number_ticks(-0.1, 0.3, 5, false);

	assert_int_equal(ticks.count, 5);
	assert_string_equal(ticks.ticks[0].label, "-0.1");
	assert_string_equal(ticks.ticks[1].label, "0.0");
	assert_string_equal(ticks.ticks[4].label, "0.3");
	assert_int_equal(number_ticks(1, 2, 9, true).count, 2);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(columns_hold_every_step_and_its_extremes),
	    cmocka_unit_test(ticks_are_distinct_and_say_where_they_are),
	    cmocka_unit_test(ticks_reach_round_ends),
	};

	return RUN_TESTS(tests);
}
