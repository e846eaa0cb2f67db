/*
 * window_sample.c
 *	  Bottom-k sampling: a window's priority is a hash of its key and number, and the least are
 *	  kept.
 *
 * Each label has a small heap of its own, and what that cannot hold goes on to a heap that all
 * share.  So a rare label keeps all its windows, and the others keep their proportions.  A window
 * that was left out stays out when the table grows, and of n windows only about k ln(n / k) are
 * ever copied.
 */
#include "readings/window_sample.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"
#include "readings/piece_grid.h"

/* One in so many places is set aside for the labels. */
#define PLACES_PER_RESERVED 4

#define NO_SLOT (-1)

typedef struct RankedSlot
{
	uint64_t priority;
	int32_t slot;
} RankedSlot;

/* The greatest priority is at the top. */
typedef struct SlotHeap
{
	int32_t count;
	int32_t capacity;
	RankedSlot *items;
} SlotHeap;

/* Followed by the window's values. */
typedef struct WindowSlot
{
	uint64_t group;
	double answer;
	Place start;
	int64_t number;
} WindowSlot;

struct WindowSample
{
	const TableRecipe *recipe;
	int32_t n_labels;
	SlotHeap *heaps; /* of each label, and then the shared one */
	size_t slot_size;
	int32_t count;
	int32_t room;
	int32_t capacity;
	char *slots;
	int32_t run; /* of windows that share a hash */
};

/* Of each label, a sample holds just the windows up to some priority. */
struct SampleThresholds
{
	int32_t n_labels;
	const uint64_t *priorities; /* one if there are no labels */
	int32_t run;
};

static inline uint64_t
priority_of(uint64_t group, uint64_t number, uint64_t run)
{
	return mix_bits(group + mix_bits(number / run)) + number % run;
}

WindowSample *
window_sample_start(const TableRecipe *recipe, int32_t capacity, int32_t n_labels)
{
	WindowSample *sample = NEW(WindowSample);
	const int32_t reserved = capacity / PLACES_PER_RESERVED / GREATER(n_labels, 1);
	const size_t n_values = recipe->channels.count * recipe_window_steps(recipe);

	*sample = (WindowSample){recipe,
	                         n_labels,
	                         NEW_ARRAY(n_labels + 1, SlotHeap),
	                         sizeof(WindowSlot) + n_values * sizeof(double),
	                         .capacity = capacity,
	                         .slots = NEW(char),
	                         .run = 1};
	for (int32_t k = 0; k <= n_labels; k++)
		sample->heaps[k] = (SlotHeap){0, k < n_labels ? reserved : capacity - reserved * n_labels,
		                              NEW(RankedSlot)};
	return sample;
}

void
window_sample_keep_runs(WindowSample *sample, int32_t n_windows)
{
	sample->run = n_windows;
}

/* Adds an item, and returns the one that no longer fits, which has NO_SLOT if all do. */
static RankedSlot
push_slot(SlotHeap *heap, RankedSlot item)
{
	RankedSlot *items = heap->items;
	int32_t at = 0;

	if (heap->count < heap->capacity)
	{
		/* The array doubles whenever the count reaches a power of two. */
		if ((heap->count & (heap->count - 1)) == 0)
			items = heap->items = mem_resize(items, 2 * (size_t) heap->count + 1, sizeof(item));
		for (at = heap->count++; at > 0 && items[(at - 1) / 2].priority < item.priority;
		     at = (at - 1) / 2)
			items[at] = items[(at - 1) / 2];
		items[at] = item;
		return (RankedSlot){0, NO_SLOT};
	}
	if (heap->count == 0 || item.priority >= items[0].priority)
		return item;

	const RankedSlot top = items[0];

	for (int32_t child; (child = 2 * at + 1) < heap->count; at = child)
	{
		child += child + 1 < heap->count && items[child + 1].priority > items[child].priority;
		if (items[child].priority <= item.priority)
			break;
		items[at] = items[child];
	}
	items[at] = item;
	return top;
}

static inline bool
would_keep(const SlotHeap *heap, uint64_t priority)
{
	return heap->count < heap->capacity || (heap->count > 0 && priority < heap->items[0].priority);
}

static inline WindowSlot *
slot_at(const WindowSample *sample, int32_t slot)
{
	return (WindowSlot *) (sample->slots + slot * sample->slot_size);
}

/* The slot of the window that must leave for one of that priority, or NO_SLOT if there is room. */
static int32_t
slot_to_reuse(const SlotHeap *own, const SlotHeap *shared, uint64_t priority)
{
	const bool enters_own = own != NULL && would_keep(own, priority);

	if (shared->count < shared->capacity || (enters_own && own->count < own->capacity))
		return NO_SLOT;
	return enters_own && !would_keep(shared, own->items[0].priority) ? own->items[0].slot
	                                                                 : shared->items[0].slot;
}

void
window_sample_offer(WindowSample *sample, const WindowBatch *batch, int32_t window, uint64_t group)
{
	const CutWindow *cut = &batch->windows[window];
	SlotHeap *shared = &sample->heaps[sample->n_labels];
	SlotHeap *own = sample->n_labels > 0 ? &sample->heaps[(int32_t) cut->answer] : NULL;
	const uint64_t priority = priority_of(group, cut->number, sample->run);

	ASSERT(cut->fault == WINDOW_SOUND && shared->capacity > 0);
	if (!would_keep(shared, priority) && (own == NULL || !would_keep(own, priority)))
		return;

	RankedSlot item = {priority, slot_to_reuse(own, shared, priority)};

	if (item.slot == NO_SLOT)
		item.slot = sample->count++;
	if (sample->count > sample->room)
	{
		sample->room = LESSER(sample->count + sample->count / 4, sample->capacity);
		sample->slots = mem_resize(sample->slots, sample->room, sample->slot_size);
	}

	MemoryScope *scope = scope_enter();
	const Series series = batch_window(batch, window);
	WindowSlot *slot = slot_at(sample, item.slot);

	check_cancel();
	*slot = (WindowSlot){group, cut->answer, cut->start, cut->number};
	for (int32_t c = 0; c < series.channels.count; c++)
		series_read(&series, c, (double *) (slot + 1) + c * series.length);
	scope_leave(scope);
	if (own != NULL)
		item = push_slot(own, item);
	if (item.slot != NO_SLOT)
		push_slot(shared, item);
}

int32_t
window_sample_count(const WindowSample *sample)
{
	return sample->count;
}

SampledWindow
window_sample_get(const WindowSample *sample, int32_t number)
{
	const TableRecipe *recipe = sample->recipe;
	const WindowSlot *slot = slot_at(sample, number);
	const int64_t length = recipe_window_steps(recipe);
	const Axis axis = {recipe->axis_kind, .start = slot->start, .step = recipe_step_place(recipe)};

	return (SampledWindow){slot->group,
	                       slot->answer,
	                       slot->number,
	                       {recipe->channels, length, false, slot + 1, length, axis}};
}

void
window_sample_drop(WindowSample *sample, const bool *dropped)
{
	const int32_t count = sample->count;

	sample->count = 0;
	sample->heaps = NULL;
	for (int32_t i = 0; i < count; i++)
	{
		check_cancel();
		if (!dropped[i])
			memmove(slot_at(sample, sample->count++), slot_at(sample, i), sample->slot_size);
	}
}

WindowSample *
window_sample_like(const WindowSample *sample, const TableRecipe *recipe)
{
	WindowSample *like = window_sample_start(recipe, sample->capacity, sample->n_labels);

	like->run = sample->run;
	return like;
}

void
sample_thresholds_write(const WindowSample *sample, Writer *out)
{
	const int32_t count = GREATER(sample->n_labels, 1);
	uint64_t *priorities = NEW_ZEROS(count, uint64_t);

	for (int32_t k = 0; k <= sample->n_labels; k++)
		for (int32_t i = 0; i < sample->heaps[k].count; i++)
		{
			const RankedSlot item = sample->heaps[k].items[i];
			const int32_t label =
			    sample->n_labels > 0 ? (int32_t) slot_at(sample, item.slot)->answer : 0;

			priorities[label] = GREATER(priorities[label], item.priority);
		}
	write_bytes(out, priorities, count * sizeof(uint64_t));
	write_int(out, sample->run);
	mem_free(priorities);
}

const SampleThresholds *
sample_thresholds_read(Reader *in, int32_t n_labels)
{
	const int32_t count = GREATER(n_labels, 1);
	SampleThresholds *thresholds = NEW(SampleThresholds);

	*thresholds = (SampleThresholds){
	    n_labels, mem_copy(read_bytes(in, count * sizeof(uint64_t)), count, sizeof(uint64_t))};
	thresholds->run = read_int(in, 1, INT32_MAX);
	return thresholds;
}

bool
sample_thresholds_admit(const SampleThresholds *thresholds, const CutWindow *window, uint64_t group)
{
	return priority_of(group, window->number, thresholds->run) <=
	       thresholds->priorities[thresholds->n_labels > 0 ? (int32_t) window->answer : 0];
}
