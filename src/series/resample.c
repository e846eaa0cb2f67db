/*
 * resample.c
 *	  Resamples a series, a channel at a time, in one pass over its readings.
 */
#include "series/resample.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "series/bins.h"

/* The readings of one channel that are not missing. */
typedef struct Present
{
	int64_t count;
	Place *places;
	double *values;
} Present;

/* The result's axis, which starts at first_bin. */
typedef struct Grid
{
	Axis axis;
	Place step;
	int64_t first_bin;
	int64_t length;
} Grid;

static void
gather_present(const Series *series, int32_t channel, Present *present)
{
	present->count = 0;
	for (int64_t step = 0; step < series->length; step++)
	{
		check_cancel_at(step);
		present->places[present->count] = axis_place(&series->axis, step);
		present->values[present->count] = series_value(series, channel, step);
		present->count += !isnan(present->values[present->count]);
	}
}

/* Fills the bins that lie strictly between those of a reading and of the one before it. */
static void
bridge(const Grid *grid, const Present *present, int64_t reading, int64_t from_bin, int64_t to_bin,
       double max_gap, double *bins)
{
	const AxisKind kind = grid->axis.kind;
	const Place start = present->places[reading - 1];
	const double distance = place_distance(kind, start, present->places[reading]);

	if (is_gap(kind, start, present->places[reading], max_gap))
		return;
	for (int64_t bin = from_bin + 1; bin < to_bin; bin++)
	{
		const double share = place_distance(kind, start, axis_place(&grid->axis, bin)) / distance;

		check_cancel_at(bin);
		bins[bin] = value_between(present->values[reading - 1], present->values[reading], share);
	}
}

static void
resample_channel(const Grid *grid, const Present *present, double max_gap, double *bins)
{
	Mean mean = {0};
	int64_t current = 0;

	for (int64_t bin = 0; bin < grid->length; bin++)
	{
		check_cancel_at(bin);
		bins[bin] = NAN;
	}
	for (int64_t reading = 0; reading < present->count; reading++)
	{
		const int64_t bin =
		    bin_of(grid->axis.kind, grid->step, present->places[reading]) - grid->first_bin;

		check_cancel_at(reading);
		if (reading > 0 && bin != current)
		{
			bins[current] = mean_value(&mean);
			bridge(grid, present, reading, current, bin, max_gap, bins);
			mean = (Mean){0};
		}
		current = bin;
		mean_add(&mean, present->values[reading]);
	}
	bins[current] = mean_value(&mean);
}

static Grid
grid_over(const Series *series, Place step)
{
	const AxisKind kind = series->axis.kind;
	const int64_t first_bin = bin_of(kind, step, axis_place(&series->axis, 0));
	const int64_t last_bin = bin_of(kind, step, axis_place(&series->axis, series->length - 1));
	Grid grid = {bin_axis(kind, step, first_bin), step, first_bin};

	if (__builtin_sub_overflow(last_bin, first_bin - 1, &grid.length))
		grid.length = INT64_MAX;
	check_series_size(series->channels.count, grid.length);
	if (!axis_is_valid(&grid.axis, grid.length))
		raise_error(ERROR_OUT_OF_RANGE, "Resample a slice of the series.",
		            "the series spans too much for an even axis");
	return grid;
}

Series
series_resample(const Series *series, Place step, double max_gap)
{
	const Grid grid = grid_over(series, step);
	double *values = mem_alloc(series->channels.count * grid.length, sizeof(double));
	Present present = {0, NEW_ARRAY(series->length, Place), NEW_ARRAY(series->length, double)};
	const Axis own_axis = {.kind = grid.axis.kind, .places = present.places};
	const double shared_gap =
	    max_gap > 0 ? max_gap : axis_default_gap(&series->axis, series->length);

	for (int32_t c = 0; c < series->channels.count; c++)
	{
		check_cancel();
		gather_present(series, c, &present);
		resample_channel(&grid, &present,
		                 max_gap > 0 || present.count == series->length
		                     ? shared_gap
		                     : axis_default_gap(&own_axis, present.count),
		                 values + c * grid.length);
	}
	return (Series){.channels = series->channels,
	                .length = grid.length,
	                .values = values,
	                .stride = grid.length,
	                .axis = grid.axis};
}
