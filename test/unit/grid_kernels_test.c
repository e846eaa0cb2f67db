/*
 * grid_kernels_test.c
 *	  Grids and bins of irregular readings against the plain functions of a curve, at every level.
 */
#include "support.h"

#include "base/simd.h"
#include "series/curve.h"
#include "series/grid.h"
#include "series/resample.h"

#define STEP 1000

/* Stamps are rounded to a tenth of a step, so that many fall on grid steps and on cell edges. */
static Series
irregular_series(AxisKind kind, int64_t count, int64_t spread)
{
	Random random = random_start(spread, count);
	Place *places = NEW_ARRAY(count, Place);
	double *values = NEW_ARRAY(count, double);
	Series series = series_of(values, 1, count);

	for (int64_t i = 0, time = 0; i < count; i++)
	{
		time += STEP + (random_below(&random, 2 * spread + 1) - spread) * STEP / 10;
		places[i] = kind == AXIS_NUMBER ? (Place){.at = (double) time} : (Place){.time = time};
		values[i] = (double) random_below(&random, 5) / 3;
	}
	series.axis = (Axis){.kind = kind, .places = places};
	return series;
}

static void
check_grid(const Series *series, double step)
{
	const RhythmHints hints = {.step = STEP, .exact_times = true};
	const Rhythm rhythm = rhythm_of(series, hints);
	const ChannelRhythm own = rhythm_of_channel(series, 0, hints);
	const Curve curve = {own.at, series->values, own.count};
	const EvenGrid grid = grid_at_step(series, &rhythm, step);
	const double last = own.at[own.count - 1];

	assert_non_null(grid.filled);
	for (int64_t g = 0; g < grid.series.length && own.at[0] + (double) g * step <= last; g++)
	{
		const double middle = own.at[0] + (double) g * step;
		const double from = fmax(middle - step / 2, own.at[0]), to = middle + step / 2;
		int64_t n_before = 0, n_within = 0;
		double nearest = INFINITY;

		for (int64_t i = 0; i < own.count; i++)
		{
			n_before += own.at[i] < from;
			n_within += own.at[i] >= from && own.at[i] < to;
			nearest = fmin(nearest, fabs(own.at[i] - middle));
		}
		assert_int_equal(grid.steps_before[g], n_before);
		assert_int_equal(grid.filled[g], nearest > 0.75 * step);
		assert_close(series_value(&grid.series, 0, g),
		             n_within > 1 ? curve_mean(&curve, curve_seek(&curve, 0, from), from,
		                                       fmin(to, last), false)
		                          : curve_value(&curve, curve_seek(&curve, 0, middle), middle),
		             0);
	}
}

static void
grids_have_the_bits_of_the_curve(void **state)
{
	for (simd_level = SIMD_BASELINE; simd_level <= simd_best_level(); simd_level++)
		for (int64_t count = 15; count < 400; count = count * 3 / 2)
			for (int64_t spread = 3; spread < 10; spread += 3)
			{
				const Series series =
				    irregular_series(count % 2 ? AXIS_NUMBER : AXIS_TIMESTAMP, count, spread);

				for (int64_t step = 400; step < 4000; step += 400)
					check_grid(&series, (double) step);
			}
	simd_level = simd_best_level();
}

static void
steps_and_bins_are_the_same_at_every_level(void **state)
{
	for (int64_t spread = 1; spread < 10; spread++)
	{
		const Series series = irregular_series(AXIS_NUMBER, 100 * spread + 3, spread);
		const Resampling how = {.step.at = 100 * (double) (spread + 4)};

		simd_level = SIMD_BASELINE;

		const Series bins = series_resample(&series, how).series;
		const double step = rhythm_of(&series, NO_HINTS).step;

		while (simd_level < simd_best_level())
		{
			simd_level++;
			assert_close(rhythm_of(&series, NO_HINTS).step, step, 0);
			assert_memory_equal(series_resample(&series, how).series.values, bins.values,
			                    bins.length * sizeof(double));
		}
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(grids_have_the_bits_of_the_curve),
	    cmocka_unit_test(steps_and_bins_are_the_same_at_every_level),
	};

	return RUN_TESTS(tests);
}
