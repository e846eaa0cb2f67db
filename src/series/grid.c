/*
 * grid.c
 *	  Puts a series on an even grid, a channel at a time, in one pass over its readings.
 */
#include "series/grid.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "series/axis_kernels.h"
#include "series/curve_kernels.h"

/*
 * A reading this many steps from its grid step is taken as it is.  So little jitter is as likely to
 * be in the stamp as in the reading, and interpolating would only blur the values.
 */
#define MAX_JITTER 0.2

/* A value with no reading within this many steps is filled in.  Jitter alone rarely does that. */
#define NEAR_READING 0.75

/* The grid of one stretch. */
typedef struct GridPart
{
	int64_t first; /* grid step */
	int64_t end;
	double start; /* the position of the first */
} GridPart;

typedef struct GridLayout
{
	double step;
	int64_t n_parts;
	GridPart *parts;
} GridLayout;

static double
position_of_step(const Series *series, const ChannelRhythm *shared, int64_t step)
{
	return shared != NULL ? shared->at[step]
	                      : rhythm_position(series->axis.kind, rhythm_origin(series),
	                                        axis_place(&series->axis, step));
}

/* The grid steps of a stretch, whose last reading lasts one of the series' own steps. */
static double
stretch_length(const Series *series, const Rhythm *rhythm, const ChannelRhythm *shared,
               int64_t stretch, double step)
{
	const int64_t first = rhythm_stretch_first(rhythm, stretch);
	const int64_t last = rhythm_stretch_end(rhythm, stretch, series->length) - 1;
	const double elapsed =
	    position_of_step(series, shared, last) - position_of_step(series, shared, first);

	return fmax(rint(elapsed / step + rhythm->step / step), 1);
}

static double
whole_step(const Series *series, const Rhythm *rhythm, double step)
{
	if (step == 0 || step == rhythm->step)
		return rhythm->step;
	return axis_is_time(series->axis.kind) ? fmax(rint(step), 1) : step;
}

/* Whether the readings can stand for the grid steps, one for one. */
static bool
lies_on_grid(const Series *series, const Rhythm *rhythm, double step)
{
	const Axis *axis = &series->axis;

	if (axis->kind == AXIS_NONE || series->length < 2 || rhythm->step == 0)
		return true;
	if (!rhythm->steady)
		return false;
	if (axis->places == NULL)
		return fabs(rhythm->step - step) * (double) (series->length - 1) <= MAX_JITTER * step;
	return axis_kernels()->find_step_off_grid(axis, series->length, step, MAX_JITTER * step) ==
	       series->length;
}

/* The rhythm of the steps themselves, if a channel is read at them all, and otherwise NULL. */
static const ChannelRhythm *
shared_rhythm(const Series *series, const Rhythm *rhythm, ChannelRhythm *room)
{
	if (rhythm->readings < series->length || rhythm->of_steps != NULL)
		return rhythm->of_steps;
	*room = rhythm_of_channel(series, EVERY_STEP, rhythm->hints);
	return room;
}

static double
total_length(const Series *series, const Rhythm *rhythm, const ChannelRhythm *shared, double step)
{
	double length = 0;

	for (int64_t s = 0; s <= rhythm->n_gaps; s++)
		length += stretch_length(series, rhythm, shared, s, step);
	return length;
}

double
grid_length(const Series *series, const Rhythm *rhythm, double step)
{
	ChannelRhythm room = {0};

	step = whole_step(series, rhythm, step);
	if (lies_on_grid(series, rhythm, step))
		return (double) series->length;

	/* A steady series has no packets, so its stamps are its positions. */
	const double length = total_length(
	    series, rhythm, rhythm->steady ? NULL : shared_rhythm(series, rhythm, &room), step);

	rhythm_free_channel(&room);
	return length;
}

static GridLayout
lay_out(const Series *series, const Rhythm *rhythm, const ChannelRhythm *shared, double step)
{
	const GridLayout layout = {step, rhythm->n_gaps + 1, NEW_ARRAY(rhythm->n_gaps + 1, GridPart)};

	check_series_size(series->channels.count,
	                  (int64_t) fmin(total_length(series, rhythm, shared, step), 0x1p62));
	for (int64_t s = 0, first = 0; s < layout.n_parts; first = layout.parts[s++].end)
		layout.parts[s] =
		    (GridPart){first, first + (int64_t) stretch_length(series, rhythm, shared, s, step),
		               position_of_step(series, shared, rhythm_stretch_first(rhythm, s))};
	return layout;
}

/* The even axis from a step of the series.  Times are kept within the range of timestamps. */
static Axis
axis_from(const Series *series, int64_t first, double step, int64_t length)
{
	Axis axis = {.kind = series->axis.kind, .start = axis_place(&series->axis, first)};

	if (axis.kind == AXIS_NUMBER)
		axis.step.at = step;
	else
	{
		const double room = place_distance(axis.kind, axis.start, (Place){.time = END_OF_TIME});

		axis.step.time = (int64_t) fmax(fmin(step, fmin(room, 0x1p62) / (double) length), 1);
	}
	return axis;
}

static Axis
grid_axis(const Series *series, const Rhythm *rhythm, const GridLayout *layout)
{
	if (layout->n_parts == 1)
		return axis_from(series, 0, layout->step, layout->parts[0].end);

	Place *places = NEW_ARRAY(layout->parts[layout->n_parts - 1].end, Place);

	for (int64_t s = 0; s < layout->n_parts; s++)
	{
		const GridPart *part = &layout->parts[s];
		const Axis even = axis_from(series, rhythm_stretch_first(rhythm, s), layout->step,
		                            part->end - part->first);

		for (int64_t g = part->first; g < part->end; g++)
		{
			check_cancel_at(g);
			places[g] = axis_place(&even, g - part->first);
		}
	}
	return (Axis){.kind = series->axis.kind, .places = places};
}

static EvenPositions
positions_of_part(const GridPart *part, double step)
{
	return (EvenPositions){part->start, step, part->end - part->first};
}

static int64_t *
count_steps_before(const Series *series, const Rhythm *rhythm, const ChannelRhythm *shared,
                   const GridLayout *layout)
{
	const int64_t length = layout->parts[layout->n_parts - 1].end;
	int64_t *before = NEW_ARRAY(length + 1, int64_t);

	for (int64_t s = 0; s < layout->n_parts; s++)
	{
		const GridPart *part = &layout->parts[s];
		const int64_t end = rhythm_stretch_end(rhythm, s, series->length);
		const EvenPositions positions = positions_of_part(part, layout->step);
		const int64_t first = rhythm_stretch_first(rhythm, s);
		int64_t step = first;

		for (int64_t g = part->first; g < part->end; g++)
		{
			const double edge = part->start + ((double) (g - part->first) - 0.5) * layout->step;

			check_cancel_at(g);
			while (step < end && position_of_step(series, shared, step) < edge)
				step++;
			before[g] = step;
			if (shared != NULL && step > first)
			{
				int64_t reading = step - 1;

				g = part->first - 1 +
				    curve_kernels()->count_before_cells(&(Curve){shared->at, NULL, end}, &positions,
				                                        g + 1 - part->first, &reading,
				                                        before + part->first);
				step = before[g];
			}
		}
	}
	before[length] = series->length;
	return before;
}

/* Fills the grid steps of a part, from g on, that a curve reaches.  Returns the next. */
static int64_t
follow_curve(const Curve *curve, double reach, const GridPart *part, int64_t g, double step,
             int64_t *cursor, double *values, uint8_t *filled)
{
	const double *at = curve->at;
	const int64_t last = curve->count - 1;
	const EvenPositions positions = positions_of_part(part, step);
	int64_t reading = *cursor;

	for (; g < part->end; g++)
	{
		g = part->first + curve_kernels()->fill_cells(curve, &positions, g - part->first, &reading,
		                                              NEAR_READING * step, values + part->first,
		                                              filled + part->first);
		if (g == part->end)
			break;

		const double position = part->start + (double) (g - part->first) * step;
		const double from = position - step / 2, to = position + step / 2;

		check_cancel_at(g);
		if (position > at[last] + reach)
			break;
		if (position < at[0] - reach)
		{
			values[g] = NAN;
			filled[g] = true;
			continue;
		}

		const int64_t before_cell = curve_seek(curve, reading, from);
		const int64_t first_in_cell = before_cell + (at[before_cell] < from);

		reading = curve_seek(curve, before_cell, position);
		if (first_in_cell < last && at[first_in_cell + 1] < to)
			values[g] =
			    curve_mean(curve, before_cell, GREATER(from, at[0]), LESSER(to, at[last]), false);
		else
			values[g] = curve_value(curve, reading, position);
		filled[g] = fabs(position - at[reading]) > NEAR_READING * step &&
		            fabs(at[LESSER(reading + 1, last)] - position) > NEAR_READING * step;
	}
	*cursor = reading;
	return g;
}

static void
place_channel(const GridLayout *layout, const ChannelRhythm *own, const double *readings,
              double *values, uint8_t *filled)
{
	const int64_t length = layout->parts[layout->n_parts - 1].end;

	/* At the ends of the series a slow channel is held.  Into a gap, only its cell is. */
	const double reach = GREATER(own->step, layout->step) * (own->n_gaps > 0 ? NEAR_READING : 1);
	int64_t g = 0, s = 0;

	for (int64_t piece = 0; own->count > 0 && piece <= own->n_gaps; piece++)
	{
		const Curve curve = curve_between_gaps(own, readings, piece);
		int64_t cursor = 0;

		for (; s < layout->n_parts; s++)
		{
			g = follow_curve(&curve, reach, &layout->parts[s], g, layout->step, &cursor, values,
			                 filled);
			if (g < layout->parts[s].end)
				break;
		}
	}
	for (; g < length; g++)
	{
		check_cancel_at(g);
		values[g] = NAN;
		filled[g] = true;
	}
}

EvenGrid
grid_at_step(const Series *series, const Rhythm *rhythm, double step)
{
	EvenGrid grid = {.series = *series, .step = whole_step(series, rhythm, step)};

	if (lies_on_grid(series, rhythm, grid.step))
	{
		if (series->axis.places != NULL && rhythm->step > 0)
			grid.series.axis = axis_from(series, 0, grid.step, series->length);
		return grid;
	}

	ChannelRhythm room = {0};
	const ChannelRhythm *shared = shared_rhythm(series, rhythm, &room);
	const GridLayout layout = lay_out(series, rhythm, shared, grid.step);
	const int64_t length = layout.parts[layout.n_parts - 1].end;
	double *values = NEW_ARRAY(series->channels.count * length, double);
	uint8_t *filled = NEW_ARRAY(series->channels.count * length, uint8_t);
	double *buffer = NEW_ARRAY(series->length, double);
	int64_t *gaps = NEW_ARRAY(rhythm->n_gaps, int64_t);

	for (int32_t c = 0; c < series->channels.count; c++)
	{
		const bool complete = shared != NULL && rhythm_count_readings(series, c) == series->length;
		ChannelRhythm own = complete ? *shared : rhythm_of_channel(series, c, rhythm->hints);

		place_channel(&layout, &own, curve_values(series, c, &own, buffer), values + c * length,
		              filled + c * length);
		if (!complete)
			rhythm_free_channel(&own);
	}
	for (int64_t gap = 0; gap < rhythm->n_gaps; gap++)
		gaps[gap] = layout.parts[gap].end;
	grid.series = (Series){.channels = series->channels,
	                       .length = length,
	                       .values = values,
	                       .stride = length,
	                       .axis = grid_axis(series, rhythm, &layout)};
	grid.n_gaps = rhythm->n_gaps;
	grid.gaps = gaps;
	grid.filled = filled;
	grid.steps_before = count_steps_before(series, rhythm, shared, &layout);
	rhythm_free_channel(&room);
	mem_free(buffer);
	mem_free(layout.parts);
	return grid;
}

EvenGrid
grid_of(const Series *series)
{
	const Rhythm rhythm = rhythm_of(series, NO_HINTS);

	return grid_at_step(series, &rhythm, 0);
}

StepRange
grid_source_steps(const EvenGrid *grid, int64_t first, int64_t last)
{
	ASSERT(first >= 0 && first <= last && last < grid->series.length);
	if (grid->steps_before == NULL)
		return (StepRange){first, last};

	const int64_t source_last = GREATER(grid->steps_before[last + 1] - 1, 0);

	return (StepRange){LESSER(grid->steps_before[first], source_last), source_last};
}

int64_t
grid_step_of(const EvenGrid *grid, int64_t source_step)
{
	if (grid->steps_before == NULL)
		return source_step;
	return count_steps_up_to(grid->steps_before + 1, grid->series.length - 1, source_step);
}
