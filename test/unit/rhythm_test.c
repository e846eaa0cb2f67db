/*
 * rhythm_test.c
 *	  The step, the gaps and the even grid of a known signal that is read at uneven times.
 */
#include "support.h"

#include "series/grid.h"

#define STEP 20000 /* microseconds */
#define PERIOD (97.0 * STEP)
#define PACKET 16
#define YEARS_57 INT64_C(1800000000000000)

typedef enum Timing
{
	EVEN,
	JITTER,
	ROUNDED,
	LOST_ROWS,
	PACKETS,
	RATE_CHANGE,
	INTERLEAVED,
	N_TIMINGS
} Timing;

static double
signal_at(int32_t channel, double time)
{
	return sin(2 * M_PI * time / PERIOD + channel);
}

/* Two channels over count steps.  Those from gap_at on come 57 years later. */
static Series
read_signal(Timing timing, int64_t count, int64_t gap_at)
{
	Random random = random_start(timing, count);
	Place *places = NEW_ARRAY(2 * count, Place);
	double *values = NEW_ARRAY(4 * count, double);
	Series series = series_of(values, 2, 2 * count);

	series.length = 0;
	for (int64_t i = 0; i < count; i++)
	{
		const bool inner = i > 0 && i < count - 1 && i != gap_at && i != gap_at - 1;
		int64_t taken = i * STEP, stamp = taken;

		if (inner && ((timing == LOST_ROWS && random_below(&random, 10) == 0) ||
		              (timing == RATE_CHANGE && i > count / 2 && i % 4 != 0)))
			continue;
		if (timing == JITTER && inner)
			stamp = taken += random_below(&random, STEP * 6 / 10) - STEP * 3 / 10;
		if (timing == ROUNDED)
			stamp = (taken + 1500) / 3000 * 3000;
		if (timing == PACKETS)
			stamp = i / PACKET * PACKET * STEP + i % PACKET * 100;
		for (int64_t turn = 0; turn <= (timing == INTERLEAVED); turn++)
		{
			for (int32_t c = 0; c < 2; c++)
				values[c * series.stride + series.length] =
				    timing == INTERLEAVED && c != turn
				        ? NAN
				        : signal_at(c, (double) (taken + turn * 300));
			places[series.length++].time = stamp + turn * 300 + (i >= gap_at) * YEARS_57;
		}
	}
	series.axis = (Axis){.kind = AXIS_TIMESTAMPTZ, .places = places};
	return series;
}

static void
every_timing_gives_the_step_and_the_signal(void **state)
{
	for (Timing timing = EVEN; timing < N_TIMINGS; timing++)
		for (int64_t count = 96; count < 10000; count *= 4)
			for (int64_t gap_at = count / 2; gap_at <= count; gap_at *= 2)
			{
				const Series series = read_signal(timing, count, gap_at);
				const Rhythm rhythm = rhythm_of(&series, NO_HINTS);
				const EvenGrid grid = grid_at_step(&series, &rhythm, STEP);

				assert_close(rhythm.step, STEP, timing == JITTER ? 0.05 * STEP : 0.002 * STEP);
				assert_int_equal(rhythm.n_gaps, gap_at < count);
				assert_int_equal(grid.series.length, count);
				assert_close(grid_length(&series, &rhythm, STEP), (double) count, 0);
				assert_true(axis_is_valid(&grid.series.axis, count));
				if (gap_at < count)
					assert_int_equal(grid.gaps[0], gap_at);
				for (int64_t g = 0; g < count; g++)
					for (int32_t c = 0; c < 2; c++)
						assert_close(series_value(&grid.series, c, g),
						             signal_at(c, (double) (g * STEP)), 0.02);
			}
}

static void
lost_rows_are_marked_and_mapped(void **state)
{
	const Series series = read_signal(LOST_ROWS, 500, 500);
	const EvenGrid grid = grid_of(&series);

	for (int64_t g = 0, step = -1; g < 500; g++)
	{
		const bool read = series.axis.places[step + 1].time == g * STEP;

		step += read;
		assert_int_equal(grid_is_read(&grid, 1, g), read);
		assert_int_equal(grid_source_steps(&grid, g, g).first, step);
		assert_int_equal(grid_source_steps(&grid, 0, g).last, step);
		if (read)
			assert_int_equal(grid_step_of(&grid, step), g);
	}
}

static void
a_coarser_grid_averages(void **state)
{
	double values[400] = {0};
	Series series = series_of(values, 1, 400);

	for (int32_t i = 0; i < 400; i++)
		values[i] = i + (i % 2 == 0 ? 50 : -50);
	series.axis = axis_of_numbers(0, 1);
	assert_ptr_equal(grid_of(&series).series.values, values);

	const Rhythm rhythm = rhythm_of(&series, NO_HINTS);
	const EvenGrid grid = grid_at_step(&series, &rhythm, 4);

	assert_int_equal(grid.series.length, 100);
	for (int64_t g = 1; g < 100; g++)
		assert_close(series_value(&grid.series, 0, g), 4.0 * (double) g, 1e-9);
}

/* Spacings of every order of magnitude, and missing values, must give a small grid that maps back.
 */
static void
any_axis_gives_a_bounded_grid(void **state)
{
	Random random = random_start(8, 0);

	for (int32_t trial = 0; trial < 3000; trial++)
	{
		const int64_t length = 1 + trial % 150;
		const AxisKind kind = trial % 2 == 0 ? AXIS_NUMBER : AXIS_TIMESTAMP;
		Place places[150] = {0};
		double values[300] = {0};
		Series series = series_of(values, 2, length);

		for (int64_t i = 0, time = 0; i < length; i++)
		{
			const int64_t power = trial % 5 == 0 ? (i % 4 == 0 ? 10 : 0) + random_below(&random, 2)
			                                     : random_below(&random, 1 + trial % 41);

			time += (INT64_C(1) << power) + random_below(&random, INT64_C(1) << power);
			places[i] = kind == AXIS_NUMBER ? (Place){.at = (double) time} : (Place){.time = time};
		}
		for (int64_t i = 0; i < 2 * length; i++)
			values[i] = random_below(&random, 7) < trial % 7 ? NAN : random_uniform(&random);
		series.axis = (Axis){.kind = kind, .places = places};

		const EvenGrid grid = grid_of(&series);
		const StepRange all = grid_source_steps(&grid, 0, grid.series.length - 1);

		assert_in_range(grid.series.length, 1, 10 * length);
		assert_int_equal(all.last, length - 1);
		for (int64_t g = 0; g < grid.series.length; g++)
			assert_false(fabs(series_value(&grid.series, 1, g) - 0.5) > 0.5 + 1e-9);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(every_timing_gives_the_step_and_the_signal),
	    cmocka_unit_test(lost_rows_are_marked_and_mapped),
	    cmocka_unit_test(a_coarser_grid_averages),
	    cmocka_unit_test(any_axis_gives_a_bounded_grid),
	};

	return RUN_TESTS(tests);
}
