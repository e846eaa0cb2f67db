/*
 * windows.c
 *	  Walks the windows of a series.
 *
 * The candidates of a stretch are numbered.  Each has an anchor, a whole number of strides from the
 * origin, which is its start or, if windows are aligned to the end, its end.  The length gives its
 * other edge.  A candidate is a window if the readings of the stretch cover it.
 */
#include "series/windows.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "series/bins.h"

/* A reading that misses an edge by less than this share of its spacing was meant to be on it. */
#define JITTER_AT_EDGE 0.4

/* Clock windows take stamps as they are, and this only forgives the last one for being early. */
#define JITTER_ON_CLOCK 0.1

#define MICROSECONDS_IN_DAY (24.0 * MICROSECONDS_IN_HOUR)

/* 1970-01-01 was a Thursday, and weeks start on Monday. */
#define FIRST_MONDAY (4 * MICROSECONDS_IN_DAY)

#define MAX_CANDIDATES 0x1p62

/* The time of a step, counted from the first of the stretch. */
static inline double
time_of(const Windows *windows, int64_t step)
{
	const Axis *axis = &windows->series->axis;

	return place_distance(axis->kind, axis_place(axis, windows->stretch.first),
	                      axis_place(axis, step));
}

/* Whether a step lies past an edge.  One on the edge does, unless windows end on their edges. */
static inline bool
is_past(const Windows *windows, int64_t step, double edge)
{
	const double time = time_of(windows, step);

	return windows->shape.align == ALIGN_END ? time > edge : time >= edge;
}

/* The first step past an edge, by exponential search from a step that is likely to be near. */
static int64_t
search_edge(const Windows *windows, double edge, int64_t near)
{
	int64_t low = windows->stretch.first, high = windows->stretch.end;

	near = CLAMP(near, low, high - 1);
	for (int64_t reach = 1; near >= low && near < high; reach *= 2)
		if (is_past(windows, near, edge))
		{
			high = near;
			near -= reach;
		}
		else
		{
			low = near + 1;
			near += reach;
		}
	while (low < high)
	{
		const int64_t middle = low + (high - low) / 2;

		if (is_past(windows, middle, edge))
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/*
 * The first step after an edge.  Edges are measured from a reading, so others fall almost on them,
 * and jitter would decide their side.  Such a reading goes to the side of those right on the edge,
 * and takes along the rest of its packet or its round of sensors.
 */
static int64_t
cut_at(const Windows *windows, double edge, int64_t near)
{
	const WindowStretch *stretch = &windows->stretch;
	const int64_t found = search_edge(windows, edge, near);
	const int direction = windows->shape.align == ALIGN_END ? 1 : -1;
	int64_t cut = found;

	if (windows->shape.align == ALIGN_CLOCK)
		return found;
	for (int64_t step = found - (direction < 0), n = 0; n < MAX_PACKET_SIZE; step += direction, n++)
	{
		const int64_t beyond = step + direction;

		if (LESSER(step, beyond) < stretch->first || GREATER(step, beyond) >= stretch->end)
			break;

		const double time = time_of(windows, step), miss = fabs(time - edge);

		if (miss >= JITTER_AT_EDGE * windows->rhythm.step)
			break;
		if (miss < JITTER_AT_EDGE * fabs(time_of(windows, beyond) - time))
			cut = GREATER(step, beyond);
	}
	return cut;
}

/*
 * Whether windows start at wall times, so that a day may have 23 hours.  Strides of up to an hour
 * run on through a clock change instead, or they would lose the hour that is repeated.
 */
static bool
follows_wall_clock(const WindowShape *shape)
{
	return shape->align == ALIGN_CLOCK && shape->zone != NULL &&
	       shape->stride.amount > MICROSECONDS_IN_HOUR;
}

/* The time in the stretch of a wall time, which counts from the number of its first stamp. */
static double
time_of_wall_clock(const Windows *windows, double wall)
{
	const int64_t start = axis_place(&windows->series->axis, windows->stretch.first).time;

	if (!(fabs(wall) < MAX_CANDIDATES && fabs((double) start) < MAX_CANDIDATES))
		return wall;
	return (double) (windows->shape.zone(start + (int64_t) wall) - start - (int64_t) wall) + wall;
}

/* The start of a window of whole days or strides, and its end, are both wall times. */
static double
far_edge_on_wall_clock(const Windows *windows, double wall, double anchor)
{
	const double length = windows->shape.length.amount;

	if (fmod(length, MICROSECONDS_IN_DAY) == 0 || fmod(length, windows->shape.stride.amount) == 0)
		return time_of_wall_clock(windows, wall + length);
	return anchor + length;
}

/* Finds the steps of a candidate, and returns whether the stretch covers it. */
static bool
find_candidate(const Windows *windows, int64_t candidate, Window *window)
{
	const WindowShape *shape = &windows->shape;
	const WindowStretch *stretch = &windows->stretch;
	const bool from_end = shape->align == ALIGN_END, on_wall = follows_wall_clock(shape);
	const double offset = stretch->origin + (double) candidate * shape->stride.amount;
	int64_t *near = from_end ? &window->end : &window->first;
	int64_t *far = from_end ? &window->first : &window->end;
	double anchor = on_wall ? time_of_wall_clock(windows, offset) : offset;

	*window = windows->previous;
	*near =
	    shape->stride.elapsed ? cut_at(windows, anchor, *near) : stretch->first + (int64_t) offset;
	if (!shape->length.elapsed)
	{
		*far = *near + (int64_t) (from_end ? -shape->length.amount : shape->length.amount);
		return window->first >= stretch->first && window->end <= stretch->end &&
		       (shape->align != ALIGN_CLOCK || anchor > stretch->covered_from);
	}
	if (!shape->stride.elapsed)
		anchor = time_of(windows, *near - from_end);

	const double edge = on_wall    ? far_edge_on_wall_clock(windows, offset, anchor)
	                    : from_end ? anchor - shape->length.amount
	                               : anchor + shape->length.amount;

	*far = cut_at(windows, edge, *far);
	return window->first < window->end && LESSER(anchor, edge) > stretch->covered_from &&
	       GREATER(anchor, edge) <= stretch->covered_to;
}

/* The last multiple of the stride on the clock that is not after the first step of the stretch. */
static double
clock_origin(const Windows *windows)
{
	const WindowShape *shape = &windows->shape;
	const Axis *axis = &windows->series->axis;
	const double stride = shape->stride.amount;
	const Place start = axis_place(axis, windows->stretch.first);

	if (axis->kind == AXIS_NUMBER)
	{
		const Place width = {.at = stride};
		const Axis bins = bin_axis(axis->kind, width, bin_of(axis->kind, width, start));

		/* Rounding must not put a place such as 0.3 before the edge that it lies on. */
		return axis_place(&bins, 0).at - start.at - 1e-6 * fmin(stride, windows->rhythm.step);
	}

	const int64_t width = (int64_t) fmin(stride, MAX_CANDIDATES);
	double shift = fmod(stride, 7 * MICROSECONDS_IN_DAY) == 0 ? FIRST_MONDAY : 0;

	if (shape->zone != NULL && !follows_wall_clock(shape))
		shift += time_of_wall_clock(windows, 0);

	const int64_t past = (start.time % width - (UNIX_EPOCH + (int64_t) shift) % width) % width;
	const double origin = (double) -(past < 0 ? past + width : past);

	/* No zone is a day behind UTC. */
	return follows_wall_clock(shape) ? origin - ceil(MICROSECONDS_IN_DAY / stride) * stride
	                                 : origin;
}

/* Finds the time that the readings of the stretch cover, the last of which lasts until the next. */
static void
measure_stretch(Windows *windows)
{
	WindowStretch *stretch = &windows->stretch;
	const Series part =
	    series_slice(windows->series, stretch->first, stretch->end - stretch->first);
	const StretchEnds ends = rhythm_stretch_ends(&part, &windows->rhythm);
	const double last = time_of(windows, stretch->end - 1);
	const double forgiven =
	    ends.last_step * (windows->shape.align == ALIGN_CLOCK ? JITTER_ON_CLOCK : JITTER_AT_EDGE);

	if (windows->shape.align == ALIGN_END)
	{
		stretch->covered_from = -ends.overhang - forgiven;
		stretch->covered_to = INFINITY;
	}
	else
	{
		stretch->covered_from = -ends.first_step * (1 - JITTER_ON_CLOCK);
		stretch->covered_to = last + ends.overhang + forgiven;
	}
}

static void
enter_stretch(Windows *windows, int64_t number)
{
	const WindowShape *shape = &windows->shape;
	WindowStretch *stretch = &windows->stretch;
	const double stride = shape->stride.amount;

	*stretch = (WindowStretch){
	    .first = rhythm_stretch_first(&windows->rhythm, number),
	    .end = rhythm_stretch_end(&windows->rhythm, number, windows->series->length)};
	if (shape->length.elapsed || shape->stride.elapsed)
		measure_stretch(windows);

	/* From the first anchor that can be to the last. */
	double reach = shape->stride.elapsed ? time_of(windows, stretch->end - 1)
	                                     : (double) (stretch->end - 1 - stretch->first);

	if (shape->align == ALIGN_END)
		stretch->origin = fmod(reach, stride) + !shape->stride.elapsed;
	else if (shape->align == ALIGN_CLOCK)
	{
		stretch->origin = clock_origin(windows);
		reach += (follows_wall_clock(shape) ? MICROSECONDS_IN_DAY : 0) - stretch->origin;
	}
	else if (shape->stride.elapsed)
		reach += JITTER_AT_EDGE * windows->rhythm.step;
	stretch->n_candidates = (int64_t) fmin(floor(reach / stride), MAX_CANDIDATES) + 1;
	windows->previous = (Window){stretch->first, stretch->first};
	windows->previous_fits = false;
}

static bool
differs_from_previous(const void *arg, int64_t candidate)
{
	const Windows *windows = arg;
	Window window;

	return find_candidate(windows, candidate, &window) != windows->previous_fits ||
	       window.first != windows->previous.first || window.end != windows->previous.end;
}

static bool
next_in_stretch(Windows *windows, Window *window)
{
	WindowStretch *stretch = &windows->stretch;

	while (stretch->candidate < stretch->n_candidates)
	{
		const bool fits = find_candidate(windows, stretch->candidate++, window);

		/* A short stride or a long silence gives any number of candidates with the same steps. */
		if (fits == windows->previous_fits && window->first == windows->previous.first &&
		    window->end == windows->previous.end)
		{
			stretch->candidate = first_step_where(stretch->candidate, stretch->n_candidates,
			                                      differs_from_previous, windows);
			continue;
		}
		windows->previous = *window;
		windows->previous_fits = fits;
		if (fits)
			return true;
		check_cancel();
	}
	return false;
}

/* Whether all steps but those after gaps follow the one before by exactly the usual step. */
static bool
is_even_between_gaps(const Series *series, const Rhythm *rhythm)
{
	const Place *places = series->axis.places;

	for (int64_t s = 0; places != NULL && s <= rhythm->n_gaps; s++)
		for (int64_t step = rhythm_stretch_first(rhythm, s) + 1;
		     step < rhythm_stretch_end(rhythm, s, series->length); step++)
		{
			check_cancel_at(step);
			if (place_distance(series->axis.kind, places[step - 1], places[step]) != rhythm->step)
				return false;
		}
	return true;
}

static WindowExtent
in_whole_steps(WindowExtent extent, double step)
{
	const double steps = extent.elapsed ? round(extent.amount / step) : extent.amount;

	return (WindowExtent){CLAMP(steps, 1, 0x1p53)};
}

Windows
windows_start(const Series *series, WindowShape shape)
{
	Windows windows = {series, shape, rhythm_of(series, shape.hints)};
	const double step = windows.rhythm.step;
	const bool elapsed = shape.length.elapsed || shape.stride.elapsed;

	ASSERT(shape.length.amount > 0 && shape.stride.amount > 0);

	/* Fewer than two readings span no time, so any interval is longer than they are. */
	if (series->length == 0 || (elapsed && (series->length < 2 || step == 0)))
	{
		windows.next_stretch = windows.rhythm.n_gaps + 1;
		windows.left_out = series->length;
		if (series->length == 1 && !shape.length.elapsed)
			return windows_start(series, (WindowShape){shape.length, shape.length});
		return windows;
	}
	if (series->axis.kind != AXIS_TIMESTAMPTZ)
		windows.shape.zone = NULL;
	if (shape.align == ALIGN_CLOCK && step == 0)
		windows.shape.align = ALIGN_START;

	/* Evenly spaced readings give windows that are all equally long. */
	const bool even = elapsed && windows.shape.align != ALIGN_CLOCK &&
	                  is_even_between_gaps(series, &windows.rhythm);

	if (even || !shape.length.elapsed)
		windows.shape.length = in_whole_steps(shape.length, step);
	if (even || !shape.stride.elapsed)
		windows.shape.stride = in_whole_steps(shape.stride, step);
	if (windows.shape.align == ALIGN_CLOCK && !shape.stride.elapsed)
		windows.shape.stride =
		    (WindowExtent){fmin(windows.shape.stride.amount * step, DBL_MAX), true};
	return windows;
}

bool
windows_next(Windows *windows, Window *window)
{
	WindowStretch *stretch = &windows->stretch;

	while (!next_in_stretch(windows, window))
	{
		windows->left_out +=
		    (stretch->end - stretch->first) - (stretch->end_used - stretch->first_used);
		*stretch = (WindowStretch){0};
		if (windows->next_stretch > windows->rhythm.n_gaps)
			return false;
		enter_stretch(windows, windows->next_stretch++);
	}
	if (stretch->end_used == 0)
		stretch->first_used = window->first;
	stretch->end_used = window->end;
	return true;
}

bool
window_at_end(const Series *series, WindowExtent length, Window *window)
{
	/* A stride longer than any series leaves one candidate. */
	Windows windows = windows_start(series, (WindowShape){length, {0x1p53}, ALIGN_END});

	windows.next_stretch = GREATER(windows.next_stretch, windows.rhythm.n_gaps);
	return windows_next(&windows, window);
}
