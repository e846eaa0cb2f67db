/*
 * segments.c
 *	  Segmentation: where a series changes its level, its variance or its shape.
 *
 * track.c prepares the values.  level_search.c finds the plain shifts, which it can place to the
 * step.  shapes.c then looks between those for changes of pattern, with the scores of profile.c.
 * Both thin their candidates by changes.c.  This file joins them, meets a given number of
 * segments, and groups the segments into states.
 */
#include "segment/segments.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "segment/levels.h"
#include "segment/shapes.h"

#define MAX_SEGMENT_CHANNELS 100
#define MAX_GIVEN_SEGMENTS 1000
#define MIN_PATTERN 4

/* Unless its length is given, slower patterns are sought with windows that grow by this factor. */
#define WINDOW_GROWTH 8
#define FEWEST_WINDOWS 64

/* A segment is compared with the nearest few of the latest states, on so many windows of each. */
#define RECENT_STATES 256
#define STATES_TRIED 4
#define WINDOWS_COMPARED 64

/* Long segments differ significantly in any trifle, so one state allows a distance up to this. */
#define ALIKE_LEVELS 0.25

static void
check_arguments(const Series *series, int64_t k, int64_t window)
{
	if (series->channels.count > MAX_SEGMENT_CHANNELS)
		raise_error(ERROR_LIMIT, "Choose the channels that matter.",
		            "a series to segment may have at most %d channels, but has %d",
		            MAX_SEGMENT_CHANNELS, series->channels.count);
	if (k > MAX_GIVEN_SEGMENTS)
		raise_error(ERROR_LIMIT, "Leave out k, and any number is found.",
		            "k may be at most %d, but is %lld", MAX_GIVEN_SEGMENTS, (long long) k);
	if (window != 0 && (window < MIN_PATTERN || window > series->length))
		raise_error(ERROR_PARAMETER,
		            "length is that of the pattern. Leave it out to have it found.",
		            "length must be from %d steps to the %lld of the series, but is %lld",
		            MIN_PATTERN, (long long) series->length, (long long) window);
}

static Changes
find_changes(const Levels *levels, const Shapes *shapes, bool window_is_given)
{
	Changes changes = levels_find(levels);

	shapes_find(shapes, &changes);
	for (Shapes slower = {shapes->track, shapes->window * WINDOW_GROWTH};
	     !window_is_given && slower.window * FEWEST_WINDOWS <= changes.length;
	     slower.window *= WINDOW_GROWTH)
		shapes_find(&slower, &changes);
	return changes;
}

/* How much a change matters to a caller who gives k: like a sum of squares between two groups. */
static double
importance(const Change *change, int64_t first, int64_t end)
{
	if (change->step < 0)
		return -1;
	return change->score * change->score * (double) (change->step - first) *
	       (double) (end - change->step) / (double) (end - first);
}

/* Keeps the count most important changes. */
static void
keep_changes(Changes *changes, int64_t count)
{
	double *sizes = NEW_ARRAY(changes->count, double);
	Changes kept = {.length = changes->length};

	for (int64_t i = 0; i < changes->count; i++)
		sizes[i] = importance(&changes->items[i], changes_bound(changes, i),
		                      changes_bound(changes, i + 2));

	const int32_t *order = order_descending(sizes, (int32_t) changes->count);

	for (int64_t i = 0; i < count; i++)
		changes_add(&kept, changes->items[order[i]]);
	changes_sort(&kept);
	*changes = kept;
}

/* The better of the two tests' splits of a segment, whether or not it holds. */
static Change
next_best(const Levels *levels, const Shapes *shapes, int64_t first, int64_t end)
{
	const Change level = levels_best(levels, first, end);
	const Change shape = shapes_best(shapes, first, end);
	Change best = importance(&level, first, end) > importance(&shape, first, end) ? level : shape;

	best.first = first;
	best.end = end;
	return best;
}

/* Adds the next best change until there are count, or no segment can be split. */
static void
add_changes(const Levels *levels, const Shapes *shapes, Changes *changes, int64_t count)
{
	Change *splits = NEW_ARRAY(count + 1, Change); /* one for each segment, in any order */

	for (int64_t i = 0; i <= changes->count; i++)
		splits[i] =
		    next_best(levels, shapes, changes_bound(changes, i), changes_bound(changes, i + 1));
	while (changes->count < count)
	{
		Change *best = splits;

		for (int64_t i = 1; i <= changes->count; i++)
			if (importance(&splits[i], splits[i].first, splits[i].end) >
			    importance(best, best->first, best->end))
				best = &splits[i];
		if (best->step < 0)
			break;
		changes_add(changes, *best);
		splits[changes->count] = next_best(levels, shapes, best->step, best->end);
		*best = next_best(levels, shapes, best->first, best->step);
	}
	changes_sort(changes);
}

/* Whether no change would be found between the middles of two segments, were they neighbours. */
static bool
are_alike(const Shapes *shapes, const int64_t first[2], const int64_t count[2], double distance)
{
	int64_t starts[2], counts[2];

	for (int side = 0; side < 2; side++)
	{
		counts[side] = LESSER(count[side], WINDOWS_COMPARED * shapes->window);
		starts[side] = first[side] + (count[side] - counts[side]) / 2;
	}

	const SegmentTrack joined = track_join(shapes->track, starts, counts);
	const Levels levels = levels_of(&joined);
	const Shapes both = {&joined, shapes->window};
	const bool alike = (distance < ALIKE_LEVELS ||
	                    (distance < 2 * ALIKE_LEVELS &&
	                     levels_test(&levels, 0, counts[0], joined.length).evidence < 1)) &&
	                   shapes_test(&both, 0, counts[0], joined.length).evidence < 1;

	mem_free(levels.sums);
	mem_free(joined.values);
	return alike;
}

/* Gives each segment the state of an earlier one that is like it, but never its neighbour's. */
static void
assign_states(const Levels *levels, const Shapes *shapes, Segments *segments)
{
	const Segment **examples =
	    NEW_ARRAY(segments->count, const Segment *); /* the longest of each */
	int32_t n_states = 0;

	for (int64_t i = 0; i < segments->count; i++)
	{
		Segment *segment = &segments->items[i];
		const int32_t oldest = GREATER(n_states - RECENT_STATES, 0);
		int64_t first[2] = {segment->first}, count[2] = {segment->last - segment->first + 1};
		double nearness[RECENT_STATES];

		check_cancel();
		for (int32_t state = oldest; state < n_states; state++)
		{
			first[1] = examples[state]->first;
			count[1] = examples[state]->last - first[1] + 1;
			nearness[state - oldest] =
			    state == segment[-1].state ? -1 : -levels_distance(levels, first, count);
		}
		segment->state = n_states;
		for (int tried = 0; tried < LESSER(STATES_TRIED, n_states); tried++)
		{
			const int32_t nearest = index_of_max(nearness, n_states - oldest);
			const Segment *example = examples[oldest + nearest];

			first[1] = example->first;
			count[1] = example->last - first[1] + 1;
			if (nearness[nearest] > -1 && are_alike(shapes, first, count, -nearness[nearest]))
			{
				segment->state = example->state;
				break;
			}
			nearness[nearest] = -1;
		}
		if (segment->state == n_states)
			examples[n_states++] = segment;
		else if (count[0] > count[1])
			examples[segment->state] = segment;
	}
}

Segments
segments_find(const Series *series, int64_t k, int64_t window)
{
	check_arguments(series, k, window);

	const SegmentTrack track = track_of(series);

	if (track.n_channels == 0)
	{
		const Segment whole = {0, series->length - 1, 0, NAN};

		return (Segments){mem_copy(&whole, 1, sizeof(whole)), series->length > 0};
	}

	const Levels levels = levels_of(&track);
	const Shapes shapes = {&track, window > 0 ? window : shapes_window(&track)};
	Changes changes = find_changes(&levels, &shapes, window > 0);

	if (k > 0 && changes.count >= k)
		keep_changes(&changes, k - 1);
	else if (changes.count < k - 1)
		add_changes(&levels, &shapes, &changes, k - 1);

	Segments segments = {NEW_ARRAY(changes.count + 1, Segment), changes.count + 1};

	for (int64_t i = 0; i < segments.count; i++)
		segments.items[i] =
		    (Segment){changes_bound(&changes, i), changes_bound(&changes, i + 1) - 1, 0,
		              i > 0 ? changes.items[i - 1].score : NAN};
	assign_states(&levels, &shapes, &segments);

	/* Steps that the track left out go to the segment before them. */
	for (int64_t i = 1; i < segments.count; i++)
	{
		segments.items[i].first = track.steps[segments.items[i].first];
		segments.items[i - 1].last = segments.items[i].first - 1;
	}
	segments.items[segments.count - 1].last = series->length - 1;
	return segments;
}
