/*
 * windows_test.c
 *	  Windows, bins and inspection on random axes with spacings of every order of magnitude.
 */
#include "support.h"

#include "series/inspect.h"
#include "series/resample.h"
#include "series/windows.h"

#define MAX_STEPS 120

/* Two channels from 0 to 1, of which the second has holes. */
static Series
wild_series(Random *random, int32_t trial)
{
	const int64_t length = 1 + trial % MAX_STEPS;
	const AxisKind kind = (AxisKind) (AXIS_TIMESTAMPTZ + trial % 3);
	Place *places = NEW_ARRAY(length, Place);
	double *values = NEW_ARRAY(2 * length, double);
	Series series = series_of(values, 2, length);

	for (int64_t i = 0, time = -1000; i < length; i++)
	{
		const int64_t least = INT64_C(1) << random_below(random, 1 + trial % 47);

		time += least + random_below(random, least + 1);
		places[i] = kind == AXIS_NUMBER ? (Place){.at = (double) time} : (Place){.time = time};
		values[i] = random_uniform(random);
		values[length + i] = random_below(random, 3) == 0 ? NAN : values[i];
	}
	series.axis = (Axis){.kind = kind, .places = places};
	return series;
}

static double
span_of(const Series *series, int64_t first, int64_t last)
{
	return place_distance(series->axis.kind, series->axis.places[first], series->axis.places[last]);
}

static WindowExtent
random_extent(Random *random, const Series *series)
{
	const double span = span_of(series, 0, series->length - 1);

	if (random_below(random, 3) == 0)
		return (WindowExtent){(double) (1 + random_below(random, 9))};
	return (WindowExtent){1 + floor(span * pow(random_uniform(random), 6)), true};
}

static void
windows_advance_and_bridge_no_gap(void **state)
{
	Random random = random_start(1, 0);

	for (int32_t trial = 0; trial < 3000; trial++)
	{
		const Series series = wild_series(&random, trial);
		const WindowExtent length = random_extent(&random, &series);
		const WindowShape shape = {length, random_extent(&random, &series),
		                           (WindowAlign) (trial / 3 % 3)};
		Windows windows = windows_start(&series, shape);

		for (Window window, before = {0}; windows_next(&windows, &window); before = window)
		{
			assert_in_range(window.first, before.first, window.end - 1);
			assert_in_range(window.end, before.end + (window.first == before.first), series.length);
			for (int64_t gap = 0; gap < windows.rhythm.n_gaps; gap++)
				assert_not_in_range(windows.rhythm.gaps[gap], window.first + 1, window.end - 1);
			if (length.elapsed)
				assert_true(span_of(&series, window.first, window.end - 1) <=
				            length.amount + windows.rhythm.step / 2);
			else
				assert_int_equal(window.end - window.first, (int64_t) length.amount);
		}
	}
}

static void
bins_stay_within_the_readings(void **state)
{
	Random random = random_start(2, 0);

	for (int32_t trial = 0; trial < 2000; trial++)
	{
		const Series series = wild_series(&random, trial);
		const double width = 1 + floor(span_of(&series, 0, series.length - 1) / (1 + trial % 150));
		const ChannelKind kind = (ChannelKind) (trial / 3 % N_CHANNEL_KINDS),
		                  kinds[] = {kind, kind};
		const Place step = series.axis.kind == AXIS_NUMBER ? (Place){.at = width}
		                                                   : (Place){.time = (int64_t) width};
		const Series bins = series_resample(&series, (Resampling){step, 0, kinds}).series;
		const double limit = (kind == KIND_COUNTER ? MAX_STEPS : 1) + 1e-9;

		assert_true(axis_is_valid(&bins.axis, bins.length));
		for (int64_t i = 0; i < 2 * bins.length; i++)
		{
			const double value = series_value(&bins, (int32_t) (i % 2), i / 2);

			assert_false(value < -1e-9 || value > limit);
		}
	}
}

static const char *
name_any_place(AxisKind kind, Place place)
{
	return "somewhere";
}

static void
coverage_is_a_share(void **state)
{
	Random random = random_start(3, 0);

	for (int32_t trial = 0; trial < 1000; trial++)
	{
		const Series series = wild_series(&random, trial);
		const ChannelReport found = inspect_channel(&series, trial % 2, name_any_place);

		assert_true(found.coverage >= 0 && found.coverage <= 1);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(windows_advance_and_bridge_no_gap),
	    cmocka_unit_test(bins_stay_within_the_readings),
	    cmocka_unit_test(coverage_is_a_share),
	};

	return RUN_TESTS(tests);
}
