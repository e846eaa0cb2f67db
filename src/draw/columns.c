/*
 * columns.c
 *	  Reduces a series to the columns of a picture, without losing its spikes.
 *
 * A line through the first, lowest, highest and last reading of each pixel column covers the same
 * pixels as a line through all of them.  So the size of a picture depends on its width alone.
 */
#include "draw/columns.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* Missing values do not break a line if the readings around them are at most so many steps apart.
 */
#define MAX_STEPS_JOINED 1.5

/* One step in so many may be left out at each end, beyond a gap so many times as long as the rest.
 */
#define FAR_END_RATIO 10

double
share_of_range(double value, double low, double high)
{
	if (low == high)
		return 0.5;
	if (isinf(high - low))
		return (value / 2 - low / 2) / (high / 2 - low / 2);
	return (value - low) / (high - low);
}

double
share_of_axis(const Series *series, int64_t step)
{
	const Axis *axis = &series->axis;

	if (axis->kind == AXIS_NONE)
		return share_of_range((double) step, 0, (double) (series->length - 1));

	const Place first = axis_place(axis, 0);
	const Place place = axis_place(axis, step);
	const Place last = axis_place(axis, series->length - 1);

	if (axis->kind == AXIS_NUMBER)
		return share_of_range(place.at, first.at, last.at);
	return share_of_range(place_distance(axis->kind, first, place), 0,
	                      place_distance(axis->kind, first, last));
}

Series
without_far_ends(const Series *series)
{
	const Axis *axis = &series->axis;
	const int64_t few = ceil_div(series->length, FAR_END_RATIO);
	int64_t first = 0, end = series->length;

	if (axis->places == NULL || series->length - 2 * few < 2)
		return *series;

	const Rhythm rhythm = rhythm_of(series, NO_HINTS);
	const double rest = place_distance(axis->kind, axis->places[few], axis->places[end - 1 - few]);

	for (int64_t gap = 0; gap < rhythm.n_gaps; gap++)
	{
		const int64_t after = rhythm.gaps[gap];

		if (place_distance(axis->kind, axis->places[after - 1], axis->places[after]) <=
		    FAR_END_RATIO * rest)
			continue;
		if (after <= few)
			first = after;
		else
			end = LESSER(end, after);
	}
	return series_slice(series, first, end - first);
}

/* How many usual steps lie between the first reading and the last. */
static double
usual_steps(const Series *series, double step)
{
	const Axis *axis = &series->axis;
	const double n_steps = (double) (series->length - 1);

	if (axis->kind == AXIS_NONE || axis->places == NULL || series->length < 2)
		return n_steps;

	const double extent =
	    place_distance(axis->kind, axis->places[0], axis->places[series->length - 1]);

	/* Unlike the macros, these pass over the NaN of an axis whose extent overflows. */
	return fmin(fmax(rint(extent / step), n_steps), INT32_MAX);
}

typedef struct ColumnEdge
{
	const Series *series;
	double share;
} ColumnEdge;

static bool
reaches_edge(const void *arg, int64_t step)
{
	const ColumnEdge *edge = arg;

	return !(share_of_axis(edge->series, step) < edge->share);
}

ColumnGrid
column_grid(const Series *series, int32_t max_count)
{
	const Rhythm rhythm = rhythm_of(series, NO_HINTS);
	const double n_steps = usual_steps(series, rhythm.step);
	ColumnGrid grid = {.series = series, .count = (int32_t) LESSER(n_steps + 1, max_count)};
	int64_t *starts = NEW_ZEROS(grid.count + 1, int64_t);

	/* The grid overhangs each end by half a step, so that jitter moves no reading across. */
	for (int32_t i = 1; i < grid.count; i++)
	{
		const ColumnEdge edge = {series, (i * (n_steps + 1) / grid.count - 0.5) / n_steps};

		starts[i] = first_step_where(starts[i - 1], series->length, reaches_edge, &edge);
	}
	starts[grid.count] = series->length;
	grid.starts = starts;
	grid.rhythm = rhythm;
	return grid;
}

static Column
reduce_steps(const Series *series, int32_t channel, int64_t start, int64_t end)
{
	Column column = {0};
	double low = INFINITY;
	double high = -INFINITY;

	for (int64_t step = start; step < end; step++)
	{
		const double value = series_value(series, channel, step);

		check_cancel_at(step);
		if (isnan(value))
			continue;
		if (column.n_readings++ == 0)
			column.first = step;
		column.last = step;
		if (value < low)
		{
			low = value;
			column.lowest = step;
		}
		if (value > high)
		{
			high = value;
			column.highest = step;
		}
	}
	return column;
}

/* Joins each column of a channel to the step before, unless that is missing or across a gap. */
static void
join_steps(const ColumnGrid *grid, int32_t channel, Column *columns)
{
	const Rhythm *rhythm = &grid->rhythm;

	for (int64_t i = 0, gap = 0; i < grid->count; i++)
	{
		Column *column = &columns[i];

		if (column->n_readings == 0)
			continue;
		while (gap < rhythm->n_gaps && rhythm->gaps[gap] < column->first)
			gap++;
		column->before = column->first - 1;
		column->joined = column->first > 0 &&
		                 !isnan(series_value(grid->series, channel, column->before)) &&
		                 (gap == rhythm->n_gaps || rhythm->gaps[gap] != column->first);
	}
}

/* The steps at which only other sensors were read do not break the line of a channel. */
static void
join_readings(const ColumnGrid *grid, int32_t channel, Column *columns)
{
	ChannelRhythm own = rhythm_of_channel(grid->series, channel, NO_HINTS);

	for (int64_t i = 0, reading = 0; i < grid->count; reading += columns[i++].n_readings)
		if (columns[i].n_readings > 0 && reading > 0 &&
		    own.at[reading] - own.at[reading - 1] <= MAX_STEPS_JOINED * own.step)
		{
			columns[i].before = own.steps[reading - 1];
			columns[i].joined = true;
		}
	rhythm_free_channel(&own);
}

Trace
trace_channel(const ColumnGrid *grid, int32_t channel)
{
	const Series *series = grid->series;
	Column *columns = NEW_ARRAY(grid->count, Column);
	Trace trace = {columns, NAN, NAN};
	int64_t n_readings = 0;

	check_cancel();
	for (int32_t i = 0; i < grid->count; i++)
	{
		Column *column = &columns[i];

		*column = reduce_steps(series, channel, grid->starts[i], grid->starts[i + 1]);
		if (column->n_readings == 0)
			continue;
		n_readings += column->n_readings;
		trace.low = fmin(trace.low, series_value(series, channel, column->lowest));
		trace.high = fmax(trace.high, series_value(series, channel, column->highest));
	}
	join_steps(grid, channel, columns);
	if (series->axis.places != NULL && n_readings < series->length)
		join_readings(grid, channel, columns);
	return trace;
}

static double
height_of(const ColumnGrid *grid, int32_t channel, const Trace *trace, int64_t step)
{
	return share_of_range(series_value(grid->series, channel, step), trace->low, trace->high);
}

/* The median height of the first readings of the columns, which spikes do not move. */
static double
usual_height(const ColumnGrid *grid, int32_t channel, const Trace *trace)
{
	double *heights = NEW_ARRAY(grid->count, double);
	int32_t count = 0;

	for (int32_t i = 0; i < grid->count; i++)
		if (trace->columns[i].n_readings > 0)
			heights[count++] = height_of(grid, channel, trace, trace->columns[i].first);
	return count == 0 ? NAN : select_double(heights, count, count / 2);
}

double *
trace_heights(const ColumnGrid *grid, int32_t channel)
{
	const Trace trace = trace_channel(grid, channel);
	const double usual = usual_height(grid, channel, &trace);
	double *heights = NEW_ARRAY(grid->count, double);
	double bridge = NAN; /* for the empty columns between two readings that are joined */

	for (int32_t i = grid->count - 1; i >= 0; i--)
	{
		const Column *column = &trace.columns[i];

		heights[i] = bridge;
		if (column->n_readings == 0)
			continue;

		const double low = height_of(grid, channel, &trace, column->lowest);
		const double high = height_of(grid, channel, &trace, column->highest);

		heights[i] = usual - low > high - usual ? low : high;
		bridge = column->joined ? height_of(grid, channel, &trace, column->before) : NAN;
	}
	return heights;
}
