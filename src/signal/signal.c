/*
 * signal.c
 *	  Finds the runs of a series, and carries results from its grid back to its readings.
 */
#include "signal/signal.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "signal/signal_kernels.h"

/* A sum is finite only if all of its terms are, and a vector kernel finds it faster than a test. */
static bool
has_finite_sums(const double *values, int64_t count)
{
	for (int64_t at = 0; at < count; at += CANCEL_PERIOD)
	{
		check_cancel_every(at, CANCEL_PERIOD);
		if (!isfinite(signal_kernels()->sum(values + at, LESSER(count - at, CANCEL_PERIOD))))
			return false;
	}
	return true;
}

int64_t
signal_count_readings(const Series *series, int32_t channel)
{
	return !series->narrow &&
	               has_finite_sums(signal_channel_values(series, channel), series->length)
	           ? series->length
	           : rhythm_count_readings(series, channel);
}

Signal
signal_of(const Series *series, double rate)
{
	Signal signal = {series, rhythm_of(series, NO_HINTS), .rate = rate};

	signal.grid = grid_at_step(series, &signal.rhythm, 0);
	if (rate == 0 && series->axis.kind == AXIS_NONE)
		signal.rate = 1;
	else if (rate == 0 && signal.grid.step > 0)
		signal.rate = (axis_is_time(series->axis.kind) ? 1e6 : 1) / signal.grid.step;
	signal_check_overflow(&signal.rate, 1);
	return signal;
}

const double *
signal_channel_values(const Series *series, int32_t channel)
{
	if (!series->narrow)
		return (const double *) series->values + channel * series->stride;

	double *values = NEW_ARRAY(series->length, double);

	series_read(series, channel, values);
	return values;
}

static Series
with_an_axis(const Series *series)
{
	Series placed = *series;

	if (placed.axis.kind == AXIS_NONE)
		placed.axis = axis_of_numbers(0, 1);
	return placed;
}

ChannelRhythm
signal_channel_rhythm(const Series *series, int32_t channel)
{
	const Series placed = with_an_axis(series);

	return rhythm_of_channel(&placed, channel, NO_HINTS);
}

const double *
signal_bridged_values(const Series *series, int32_t channel)
{
	if (signal_count_readings(series, channel) == series->length)
		return signal_channel_values(series, channel);

	const Axis axis = with_an_axis(series).axis;
	ChannelRhythm own = signal_channel_rhythm(series, channel);
	double *values = NEW_ARRAY(series->length, double);

	series_read(series, channel, values);
	for (int64_t reading = 1, gap = 0; reading < own.count; reading++)
	{
		const int64_t from = own.steps[reading - 1], to = own.steps[reading];
		const Place start = axis_place(&axis, from);

		check_cancel_at(reading);
		if (gap < own.n_gaps && own.gaps[gap] == reading)
		{
			gap++;
			continue;
		}
		for (int64_t step = from + 1; step < to; step++)
		{
			const double share = place_distance(axis.kind, start, axis_place(&axis, step)) /
			                     place_distance(axis.kind, start, axis_place(&axis, to));

			check_cancel_at(step);
			values[step] = value_between(values[from], values[to], share);
		}
	}
	rhythm_free_channel(&own);
	return values;
}

/* Counts the runs, and lists them if found has room for that. */
static void
find_runs(const EvenGrid *grid, bool complete, ChannelRuns *found)
{
	found->n_runs = 0;
	for (int64_t stretch = 0, step = 0; stretch <= grid->n_gaps; stretch++)
	{
		const int64_t end = stretch < grid->n_gaps ? grid->gaps[stretch] : grid->series.length;

		while (step < end)
		{
			const int64_t first = step;

			for (step = complete ? end : step; step < end && !isnan(found->values[step]); step++)
				check_cancel_at(step);
			if (step == first)
			{
				check_cancel_at(step++);
				continue;
			}
			if (found->runs != NULL)
				found->runs[found->n_runs] = (Run){first, step - first};
			found->n_runs++;
			found->longest = GREATER(found->longest, step - first);
		}
	}
}

ChannelRuns
signal_runs(const Signal *signal, int32_t channel)
{
	const Series *even = &signal->grid.series;
	const bool complete = signal_count_readings(even, channel) == even->length;

	/* A grid with values of its own has already filled in all but the gaps. */
	const bool bridged = !complete && signal->grid.filled == NULL;
	ChannelRuns found = {bridged ? signal_bridged_values(even, channel)
	                             : signal_channel_values(even, channel),
	                     bridged};

	find_runs(&signal->grid, complete, &found);
	found.runs = NEW_ARRAY(found.n_runs, Run);
	find_runs(&signal->grid, complete, &found);
	return found;
}

static void
set_missing(double *values, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
	{
		check_cancel_at(i);
		values[i] = NAN;
	}
}

static Series
unfilled_series(const Series *like, Channels channels, double **values)
{
	check_series_size(channels.count, like->length);
	*values = NEW_ARRAY(channels.count * like->length, double);
	return (Series){channels, like->length, false, *values, like->length, like->axis};
}

Series
signal_blank_series(const Series *like, Channels channels, double **values)
{
	const Series series = unfilled_series(like, channels, values);

	set_missing(*values, channels.count * like->length);
	return series;
}

void
signal_check_overflow(const double *results, int64_t count)
{
	if (count > 1 && has_finite_sums(results, count))
		return;
	for (int64_t i = 0; i < count; i++)
	{
		check_cancel_at(i);
		if (!isfinite(results[i]))
			raise_error(ERROR_OUT_OF_RANGE,
			            "Scale the series down, or look for a code for missing values with "
			            "mts_inspect().",
			            "a result is beyond the range of float8, which ends at %g", DBL_MAX);
	}
}

/* Interpolates results on the grid at each reading of a channel. */
static void
read_off_grid(const Signal *signal, int32_t channel, const double *on_grid, double *results)
{
	const Series *source = signal->source;
	const EvenGrid *grid = &signal->grid;
	const ChannelRhythm own = signal_channel_rhythm(source, channel);

	/* As in grid.c, a stretch starts where its first reading lies once packets are spread out. */
	const double *spread = signal->rhythm.readings < source->length ? NULL
	                       : own.count == source->length
	                           ? own.at
	                           : rhythm_of_channel(source, EVERY_STEP, NO_HINTS).at;

	for (int64_t stretch = 0, reading = 0; stretch <= grid->n_gaps; stretch++)
	{
		const int64_t first_step = rhythm_stretch_first(&signal->rhythm, stretch);
		const int64_t end_step = rhythm_stretch_end(&signal->rhythm, stretch, source->length);
		const int64_t first = stretch > 0 ? grid->gaps[stretch - 1] : 0;
		const int64_t last =
		    (stretch < grid->n_gaps ? grid->gaps[stretch] : grid->series.length) - 1;
		const double start = spread != NULL
		                         ? spread[first_step]
		                         : rhythm_position(source->axis.kind, rhythm_origin(source),
		                                           axis_place(&source->axis, first_step));

		for (; reading < own.count && signal_step_of_reading(&own, reading) < end_step; reading++)
		{
			const double offset =
			    fmin(fmax((own.at[reading] - start) / grid->step, 0), (double) (last - first));
			const int64_t cell = first + (int64_t) offset;
			const double before = on_grid[cell], after = on_grid[LESSER(cell + 1, last)];

			check_cancel_at(reading);
			results[signal_step_of_reading(&own, reading)] =
			    isnan(before)  ? after
			    : isnan(after) ? before
			                   : value_between(before, after, offset - floor(offset));
		}
	}
}

Series
signal_map_runs(const Signal *signal, RunFunction function, const void *arg)
{
	const Series *source = signal->source;
	const bool regridded = signal->grid.filled != NULL;
	double *values;
	const Series mapped = unfilled_series(source, source->channels, &values);

	for (int32_t c = 0; c < source->channels.count; c++, values += source->length)
	{
		MemoryScope *scope = scope_enter();
		const ChannelRuns found = signal_runs(signal, c);
		const bool complete = !regridded && found.longest == source->length;
		double *on_grid = values;

		if (!complete)
			set_missing(values, source->length);
		if (regridded)
			signal_blank_series(&signal->grid.series, channels_of_shape(NULL, 0), &on_grid);
		for (const Run *run = found.runs; run < found.runs + found.n_runs; run++)
		{
			check_cancel();
			function(arg, found.values + run->first, run->count, on_grid + run->first);
			signal_check_overflow(on_grid + run->first, run->count);
		}
		if (regridded)
			read_off_grid(signal, c, on_grid, values);
		else if (found.bridged)
			for (int64_t step = 0; step < source->length; step++)
			{
				check_cancel_at(step);
				if (isnan(series_value(source, c, step)))
					values[step] = NAN;
			}
		scope_leave(scope);
	}
	return mapped;
}
