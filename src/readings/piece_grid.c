/*
 * piece_grid.c
 *	  Resamples the readings around some bins, and keeps those bins.
 */
#include "readings/piece_grid.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "series/resample.h"

typedef struct PositionSearch
{
	const Series *series;
	double position;
} PositionSearch;

static double
position_of_step(const Series *series, int64_t step)
{
	return position_of_place(series->axis.kind, axis_place(&series->axis, step));
}

static bool
has_reached_position(const void *arg, int64_t step)
{
	const PositionSearch *search = arg;

	return position_of_step(search->series, step) >= search->position;
}

static int64_t
first_step_from(const Series *series, double position)
{
	return first_step_where(0, series->length, has_reached_position,
	                        &(PositionSearch){series, position});
}

static Series
readings_between(const Series *series, double from, double to)
{
	const int64_t first = first_step_from(series, from);

	return series_slice(series, first, first_step_from(series, to) - first);
}

/* The changes of a held channel between two positions, with its value repeated at both. */
static Series
held_between(const Series *track, double from, double to)
{
	const AxisKind kind = track->axis.kind;
	const int64_t first = first_step_from(track, from), end = first_step_from(track, to);
	double *values = NEW_ARRAY(end - first + 2, double);
	Place *places = NEW_ARRAY(end - first + 2, Place);
	const bool starts_on_edge =
	    first < end && position_of_place(kind, track->axis.places[first]) == from;
	int64_t count = 0;

	for (int64_t step = first - (first > 0 && !starts_on_edge); step < end; step++)
	{
		values[count] = series_value(track, 0, step);
		places[count++] = step < first ? place_of_position(kind, from) : track->axis.places[step];
	}
	if (count > 0)
	{
		values[count] = values[count - 1];
		places[count++] = place_of_position(kind, to);
	}
	return (Series){track->channels, count, false, values, count, {kind, places}};
}

/* Resamples readings into the channels of a grid from first_channel on. */
static void
fill_channels(const TableRecipe *recipe, const Series *readings, int32_t first_channel,
              int64_t first_bin, int64_t n_bins, double *grid)
{
	if (readings->length == 0)
		return;

	const Resampling how = {recipe_step_place(recipe), 0,
	                        recipe->kinds != NULL ? recipe->kinds + first_channel : NULL};
	const Series bins = series_resample(readings, how).series;
	int64_t bin = 0;

	for (int64_t step = 0; step < bins.length; step++, bin++)
	{
		check_cancel_at(step);
		if (step == 0 || bins.axis.places != NULL)
			bin = llrint(position_of_step(&bins, step) / recipe->step) - first_bin;
		for (int32_t c = 0; bin >= 0 && bin < n_bins && c < bins.channels.count; c++)
			grid[(first_channel + c) * n_bins + bin] = series_value(&bins, c, step);
	}
}

Series
piece_on_grid(const TableRecipe *recipe, const Piece *piece, int64_t first_bin, int64_t n_bins)
{
	const Channels *channels = &piece->steps.channels;
	const double from = (double) first_bin * recipe->step;
	const double to = (double) (first_bin + n_bins) * recipe->step;
	const double context = recipe_context(recipe);
	double *grid = NEW_ARRAY(channels->count * n_bins, double);

	for (int64_t i = 0; i < channels->count * n_bins; i++)
		grid[i] = NAN;
	for (int32_t c = 0; c < (piece->tracks != NULL ? channels->count : 1); c++)
	{
		MemoryScope *scope = scope_enter();
		const Series *all = piece->tracks != NULL ? &piece->tracks[c] : &piece->steps;
		const Series readings = recipe_kind(recipe, c) == KIND_HELD
		                            ? held_between(all, from, to)
		                            : readings_between(all, from - context, to + context);

		fill_channels(recipe, &readings, c, first_bin, n_bins, grid);
		scope_leave(scope);
	}
	return (Series){
	    *channels, n_bins, false,
	    grid,      n_bins, bin_axis(piece->steps.axis.kind, recipe_step_place(recipe), first_bin)};
}

/* What a channel's bins hold after one of its readings, as long as the next is unknown. */
static double
value_after(const TableRecipe *recipe, const Series *track, int32_t channel, int64_t reading)
{
	if (recipe_kind(recipe, channel) != KIND_COUNTER)
		return series_value(track, 0, reading);
	if (reading == 0)
		return NAN;

	/* A counter goes on at its latest rate. */
	const double before = series_value(track, 0, reading - 1),
	             after = series_value(track, 0, reading);
	const double increase = fmax(counter_was_reset(before, after) ? after : after - before, 0);

	return increase * recipe->step /
	       (position_of_step(track, reading) - position_of_step(track, reading - 1));
}

Series
without_later_readings(const TableRecipe *recipe, const Series *tracks, const Series *window,
                       double last)
{
	const int64_t length = window->length;
	const double start = position_of_step(window, 0);
	double *values = NEW_ARRAY(window->channels.count * length, double);

	for (int32_t c = 0; c < window->channels.count; c++)
	{
		double *bins = values + c * length;

		series_read(window, c, bins);
		if (!recipe_is_slow(recipe, c))
			continue;

		const int64_t reading = first_step_from(&tracks[c], nextafter(last, INFINITY)) - 1;
		const double known = reading >= 0 ? position_of_step(&tracks[c], reading) : -INFINITY;
		const double value = reading >= 0 ? value_after(recipe, &tracks[c], c, reading) : NAN;

		for (int64_t bin = 0; bin < length; bin++)
		{
			const double age = start + (double) bin * recipe->step - known;

			if (age + recipe->step > 0)
				bins[bin] = age < recipe_reach(recipe, c) ? value : NAN;
		}
	}
	return (Series){window->channels, length, false, values, length, window->axis};
}
