/*
 * cutter.c
 *	  Finds the readings of each window of a piece, judges them, and gathers windows into batches.
 *
 * A window whose readings are evenly spaced at the recipe's step takes them as they are, wherever
 * they fall between two ticks of the clock: interpolating would blur them by an amount that
 * depends on that phase.  Any other window is resampled.  Each window is judged in constant time
 * for each channel, from cursors that only move forwards, so overlap costs nothing.
 */
#include "readings/cutter.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "dataset/schema.h"
#include "readings/piece_grid.h"
#include "series/rhythm.h"
#include "series/usual_step.h"

/* Even readings may run this much faster or slower than the step, as a model's series may. */
#define RATE_TOLERANCE 0.02

/* If all channels are held, a silence of more than so many lengths is a gap, or a wrong clock. */
#define MAX_HELD_LENGTHS 1000

/* A batch ends at so many windows, or so many values once it is two windows long. */
#define BATCH_WINDOWS 4096
#define BATCH_VALUES (INT64_C(256) * 1024)

/* The steps of a series from first up to end. */
typedef struct StepCursor
{
	int64_t first;
	int64_t end;
} StepCursor;

typedef enum BatchKind
{
	BATCH_OF_FAULTS,
	BATCH_OF_READINGS,
	BATCH_OF_BINS
} BatchKind;

typedef struct PieceWalk
{
	Cutter *cutter;
	Piece *piece;
	int64_t window_steps;

	/* The current window. */
	double start;
	double end;
	StepCursor steps;
	int64_t n_conflicts; /* among those steps */
	int64_t steady_from; /* the steps from here to its last are each one step after the other */

	/* Found when the first window is not even. */
	bool has_rhythm;
	ChannelRhythm rhythm;
	int64_t gap; /* the first that ends after the current window's first reading */
	StepCursor *track_steps;

	/* Until a batch is shown, its offsets count from the start of the piece or from bin 0. */
	BatchKind kind;
	int32_t count;
	int32_t room;
	CutWindow *windows;
} PieceWalk;

const char *
window_fault_text(WindowFault fault)
{
	static const char *const texts[N_WINDOW_FAULTS] = {
	    [WINDOW_SOUND] = "is sound",
	    [WINDOW_EARLY] = "has no readings at its start",
	    [WINDOW_UNFINISHED] = "ends after the last reading",
	    [WINDOW_GAP] = "has a gap",
	    [WINDOW_FEW_READINGS] = "has under half of the usual readings",
	    [WINDOW_REPEATS] =
	        "has differing readings at most of its times (a coarse clock, or a missing key)",
	    [WINDOW_CROWDED] = "has far more readings than usual",
	};

	return texts[fault];
}

Cutter
cutter_start(const TableRecipe *recipe, WindowRange range, WindowVisitor visit, void *arg)
{
	Cutter cutter = {recipe,
	                 range,
	                 visit,
	                 arg,
	                 .context = recipe_context(recipe),
	                 .pace = INFINITY,
	                 .n_held = recipe_count_kind(recipe, KIND_HELD),
	                 .takes_readings = true};

	for (int32_t c = 0; c < recipe->channels.count; c++)
	{
		if (recipe_kind(recipe, c) != KIND_HELD)
			cutter.pace = fmin(cutter.pace, recipe_spacing(recipe, c));
		cutter.has_slow |= recipe_is_slow(recipe, c);
		cutter.takes_readings &= recipe_kind(recipe, c) == KIND_LINEAR &&
		                         is_one_step(recipe_spacing(recipe, c), recipe->step);
	}
	if (isinf(cutter.pace))
		cutter.pace = recipe->step;
	return cutter;
}

void
cutter_enter_key(Cutter *cutter, int32_t key_number, const char *key)
{
	cutter->key_number = key_number;
	cutter->key = key;
	cutter->next_window = INT64_MIN;
	cutter->steps_before = 0;
	cutter->lost_until = -INFINITY;
}

static inline bool
holds_all(const Cutter *cutter)
{
	return cutter->n_held == cutter->recipe->channels.count;
}

/* The edge is moved back a little, so that a reading that is right on it does not fall before it.
 */
static inline double
window_start(const TableRecipe *recipe, int64_t number)
{
	const double edge = (double) number * recipe->stride;

	return edge - position_rounding(recipe, edge);
}

int64_t
cutter_first_bin(const TableRecipe *recipe, int64_t number)
{
	const double end = (double) number * recipe->stride + recipe->length;

	return (int64_t) floor((end + position_rounding(recipe, end)) / recipe->step) -
	       recipe_window_steps(recipe);
}

static int64_t
first_window_ending_after(const TableRecipe *recipe, double position)
{
	const double number =
	    floor((position + position_rounding(recipe, position) - recipe->length) / recipe->stride) +
	    1;

	return (int64_t) CLAMP(number, -0x1p62, 0x1p62);
}

Series
batch_window(const WindowBatch *batch, int32_t window)
{
	const CutWindow *cut = &batch->windows[window];
	const Series slice = series_slice(&batch->stretch, cut->offset, batch->window_steps);

	return batch->tracks == NULL
	           ? slice
	           : without_later_readings(batch->recipe, batch->tracks, &slice,
	                                    position_of_place(slice.axis.kind, cut->last_place));
}

static void
show_batch(PieceWalk *walk)
{
	const Cutter *cutter = walk->cutter;
	const Series *steps = &walk->piece->steps;
	WindowBatch batch = {cutter->key_number,
	                     cutter->key,
	                     .window_steps = walk->window_steps,
	                     .count = walk->count,
	                     .windows = walk->windows,
	                     .tracks = cutter->has_slow ? walk->piece->tracks : NULL,
	                     .recipe = cutter->recipe};

	if (walk->count == 0)
		return;

	MemoryScope *scope = scope_enter();
	const int64_t first = walk->windows[0].offset;
	const int64_t length = walk->windows[walk->count - 1].offset + walk->window_steps - first;

	if (walk->kind == BATCH_OF_BINS)
		batch.stretch = piece_on_grid(cutter->recipe, walk->piece, first, length);
	else if (walk->kind == BATCH_OF_READINGS)
	{
		batch.stretch = series_slice(steps, first, length);
		batch.stretch.axis = (Axis){steps->axis.kind, .start = axis_place(&steps->axis, first),
		                            .step = recipe_step_place(cutter->recipe)};
	}
	for (int32_t w = 0; w < walk->count; w++)
		walk->windows[w].offset -= first;
	cutter->visit(cutter->arg, &batch);
	scope_leave(scope);
	walk->count = 0;
}

/* Jitter may leave one reading between two windows that touch. */
static bool
joins_batch(const PieceWalk *walk, BatchKind kind, const CutWindow *window)
{
	if (walk->count == 0 || walk->count == BATCH_WINDOWS || kind != walk->kind)
		return false;

	const int64_t reach = window->offset - walk->windows[0].offset;

	return window->offset <= walk->windows[walk->count - 1].offset + walk->window_steps + 1 &&
	       (reach <= walk->window_steps ||
	        reach * walk->piece->steps.channels.count <= BATCH_VALUES);
}

static void
add_window(PieceWalk *walk, BatchKind kind, const CutWindow *window)
{
	if (!joins_batch(walk, kind, window))
		show_batch(walk);
	if (walk->count == walk->room)
	{
		walk->room = 2 * walk->room + 4;
		walk->windows = mem_resize(walk->windows, walk->room, sizeof(CutWindow));
	}
	walk->kind = kind;
	walk->windows[walk->count++] = *window;
	walk->cutter->counts[window->fault]++;
}

static void
move_to_window(PieceWalk *walk, int64_t number)
{
	const TableRecipe *recipe = walk->cutter->recipe;
	const double *at = walk->piece->positions;
	const bool *conflicts = walk->piece->conflicts;
	StepCursor steps = walk->steps;

	walk->start = window_start(recipe, number);
	walk->end = walk->start + recipe->length;
	for (; steps.end < walk->piece->steps.length && at[steps.end] < walk->end; steps.end++)
	{
		if (steps.end > 0 && !is_one_step(at[steps.end] - at[steps.end - 1], recipe->step))
			walk->steady_from = steps.end;
		if (conflicts != NULL)
			walk->n_conflicts += conflicts[steps.end];
	}
	for (; steps.first < steps.end && at[steps.first] < walk->start; steps.first++)
		if (conflicts != NULL)
			walk->n_conflicts -= conflicts[steps.first];
	walk->steps = steps;
}

/* Whether the window's last reading is the last that was due before its end. */
static bool
reaches_end(const PieceWalk *walk)
{
	return walk->end - walk->piece->positions[walk->steps.end - 1] <=
	       (1 + JITTER_AT_EDGE) * walk->cutter->pace;
}

/* Whether the readings up to the window's last can stand for its grid steps, one for one. */
static bool
is_even(const PieceWalk *walk)
{
	const double step = walk->cutter->recipe->step, *at = walk->piece->positions;
	const int64_t n_steps = walk->window_steps, end = walk->steps.end;
	const double slack = RATE_TOLERANCE * (double) n_steps;

	return walk->cutter->takes_readings && walk->piece->steps.values != NULL &&
	       end - n_steps >= walk->steady_from &&
	       fabs((double) (end - walk->steps.first - n_steps)) <= 1 + slack &&
	       fabs((at[end - 1] - at[end - n_steps]) / step - (double) (n_steps - 1)) <= 0.5 + slack &&
	       (reaches_end(walk) ||
	        (end < walk->piece->steps.length && is_one_step(at[end] - at[end - 1], step)));
}

static void
find_rhythm(PieceWalk *walk)
{
	const Cutter *cutter = walk->cutter;
	const Series *steps = &walk->piece->steps;
	const RhythmHints hints = {holds_all(cutter) ? MAX_HELD_LENGTHS * cutter->recipe->length : 0,
	                           fmax(cutter->pace, cutter->recipe->step), holds_all(cutter)};
	bool needs_tracks = steps->values == NULL || cutter->n_held > 0 || cutter->has_slow;

	walk->has_rhythm = true;
	walk->rhythm = rhythm_of_channel(steps, EVERY_STEP, hints);
	for (int32_t c = 0; c < steps->channels.count && !needs_tracks; c++)
		needs_tracks = rhythm_count_readings(steps, c) < steps->length;
	if (needs_tracks)
	{
		piece_tracks(walk->piece);
		walk->track_steps = NEW_ZEROS(steps->channels.count, StepCursor);
	}
}

/* A gap at an edge does no harm if no reading was due in the part that the window has of it. */
static WindowFault
find_gap(PieceWalk *walk)
{
	const Cutter *cutter = walk->cutter;
	const ChannelRhythm *rhythm = &walk->rhythm;
	const StepCursor steps = walk->steps;

	while (walk->gap < rhythm->n_gaps && rhythm->gaps[walk->gap] <= steps.first)
		walk->gap++;

	const bool starts_stretch =
	    steps.first == 0 || (walk->gap > 0 && rhythm->gaps[walk->gap - 1] == steps.first);
	const int64_t next_gap = walk->gap < rhythm->n_gaps ? rhythm->gaps[walk->gap] : INT64_MAX;

	if (starts_stretch &&
	    walk->piece->positions[steps.first] - walk->start > (1 - JITTER_AT_EDGE) * cutter->pace)
		return WINDOW_EARLY;
	if (next_gap < steps.end || (next_gap == steps.end && !reaches_end(walk)))
		return WINDOW_GAP;
	if (steps.end == walk->piece->steps.length && !reaches_end(walk) &&
	    !(holds_all(cutter) && cutter->range.has_until))
		return WINDOW_UNFINISHED;
	return WINDOW_SOUND;
}

static int64_t
count_in_track(PieceWalk *walk, int32_t channel)
{
	const Series *track = &walk->piece->tracks[channel];
	const Axis *axis = &track->axis;
	StepCursor *steps = &walk->track_steps[channel];

	while (steps->end < track->length &&
	       position_of_place(axis->kind, axis->places[steps->end]) < walk->end)
		steps->end++;
	while (steps->first < steps->end &&
	       position_of_place(axis->kind, axis->places[steps->first]) < walk->start)
		steps->first++;
	return steps->end - steps->first;
}

/* A channel without any reading is left missing, since some methods can do without it. */
static bool
lacks_readings(PieceWalk *walk)
{
	const TableRecipe *recipe = walk->cutter->recipe;

	for (int32_t c = 0; c < recipe->channels.count; c++)
	{
		const int64_t count = walk->track_steps != NULL ? count_in_track(walk, c)
		                                                : walk->steps.end - walk->steps.first;

		if (count > 0 && recipe_kind(recipe, c) != KIND_HELD &&
		    has_too_few_readings(count, 1 / recipe_spacing(recipe, c), recipe->length))
			return true;
	}
	return false;
}

static BatchKind
judge_window(PieceWalk *walk, CutWindow *window)
{
	const TableRecipe *recipe = walk->cutter->recipe;

	if (walk->start <= walk->cutter->lost_until)
		window->fault = WINDOW_CROWDED;
	else if (2 * walk->n_conflicts > walk->steps.end - walk->steps.first)
		window->fault = WINDOW_REPEATS;
	else if (is_even(walk))
	{
		window->offset = walk->steps.end - walk->window_steps;
		return BATCH_OF_READINGS;
	}
	else
	{
		if (!walk->has_rhythm)
			find_rhythm(walk);
		window->fault = find_gap(walk);
		if (window->fault == WINDOW_SOUND && lacks_readings(walk))
			window->fault = WINDOW_FEW_READINGS;
	}
	if (window->fault != WINDOW_SOUND)
		return BATCH_OF_FAULTS;
	window->offset = cutter_first_bin(recipe, window->number);
	return BATCH_OF_BINS;
}

static void
cut_window(PieceWalk *walk, int64_t number)
{
	const TableRecipe *recipe = walk->cutter->recipe;
	const Piece *piece = walk->piece;
	const Axis *axis = &piece->steps.axis;
	const double start = (double) number * recipe->stride;
	const int64_t last = walk->steps.end - 1, first = LESSER(walk->steps.first, last);
	CutWindow window = {number,
	                    place_of_position(axis->kind, start),
	                    place_of_position(axis->kind, start + recipe->length),
	                    axis_place(axis, first),
	                    axis_place(axis, last),
	                    walk->cutter->steps_before + first,
	                    walk->cutter->steps_before + last,
	                    piece->answers != NULL ? piece->answers[last] : NAN};

	add_window(walk, judge_window(walk, &window), &window);
}

/* Whether a window without a reading has the values that were held from before. */
static bool
is_held_through(const PieceWalk *walk)
{
	const Cutter *cutter = walk->cutter;
	const double *at = walk->piece->positions;
	const int64_t next = walk->steps.end;
	const bool has_next = next < walk->piece->steps.length;

	return holds_all(cutter) && next > 0 && (has_next || cutter->range.has_until) &&
	       (has_next ? at[next] : walk->end) - at[next - 1] <=
	           MAX_HELD_LENGTHS * cutter->recipe->length;
}

double
cutter_cut(Cutter *cutter, Piece *piece, bool is_last)
{
	const TableRecipe *recipe = cutter->recipe;
	const WindowRange *range = &cutter->range;
	const AxisKind kind = piece->steps.axis.kind;
	const double *at = piece->positions;
	const int64_t length = piece->steps.length;
	PieceWalk walk = {cutter, piece, recipe_window_steps(recipe)};
	double from = at[0], to = is_last ? INFINITY : at[length - 1] - cutter->context;

	if (range->has_since)
		from = fmax(from, position_of_place(kind, range->since));
	if (range->has_until)
		to = fmin(to, position_of_place(kind, range->until));

	const int64_t end = first_window_ending_after(recipe, to);
	int64_t number = GREATER(cutter->next_window, first_window_ending_after(recipe, from));

	for (int64_t turn = 0; number < end; turn++)
	{
		check_cancel_every(turn, BATCH_WINDOWS);
		move_to_window(&walk, number);
		if (walk.steps.first < walk.steps.end || is_held_through(&walk))
			cut_window(&walk, number++);
		else if (walk.steps.end < length)
			number = GREATER(number + 1, first_window_ending_after(recipe, at[walk.steps.end]));
		else
			break;
	}
	show_batch(&walk);
	cutter->next_window = number;
	return window_start(recipe, number) - cutter->context;
}
