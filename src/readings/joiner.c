/*
 * joiner.c
 *	  Lays windows on the clock's grid, and shows them once the steps around them are known.
 *
 * A window's place is given by its edges alone, so a stretch has the same values wherever the
 * reading began.  A long stretch is shown in parts, which overlap by twice the reach.
 */
#include "readings/joiner.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "dataset/schema.h"
#include "readings/piece_grid.h"

/* A part ends at so many values or windows.  The overlap is at most a third of it. */
#define PART_VALUES (1 << 21)
#define PART_WINDOWS (1 << 16)
#define LEAST_REACHES_IN_PART 4

struct Joiner
{
	const TableRecipe *recipe;
	int64_t reach;
	WindowVisitor visit;
	void *arg;

	int32_t key_number;
	bool has_key;
	Writer key;

	/* The stretch in hand.  Each channel has room for so many steps. */
	Channels channels;
	int64_t first_bin;
	int64_t length;
	int64_t room;
	double *values;

	/* Those that were not shown yet.  Their offsets count from bin 0. */
	int32_t count;
	int32_t capacity;
	CutWindow *windows;
};

void
joiner_check_recipe(const TableRecipe *recipe)
{
	if (recipe->stride > recipe->length)
		raise_error(ERROR_PARAMETER, "Leave out the stride, or use longer windows.",
		            "this method looks at every step, so the stride of %s cannot exceed the length "
		            "of %s",
		            step_text(recipe->axis_kind, recipe->stride),
		            step_text(recipe->axis_kind, recipe->length));
}

Joiner *
joiner_start(const TableRecipe *recipe, int32_t reach, WindowVisitor visit, void *arg)
{
	Joiner *joiner = NEW(Joiner);

	joiner_check_recipe(recipe);
	*joiner = (Joiner){recipe,
	                   reach,
	                   visit,
	                   arg,
	                   .key = writer_start(),
	                   .values = NEW(double),
	                   .windows = NEW(CutWindow)};
	return joiner;
}

static void
show_windows(Joiner *joiner, int32_t count)
{
	const TableRecipe *recipe = joiner->recipe;

	if (count == 0)
		return;

	MemoryScope *scope = scope_enter();
	const WindowBatch batch = {
	    joiner->key_number,
	    joiner->has_key ? (const char *) joiner->key.data : NULL,
	    {joiner->channels, joiner->length, false, joiner->values, joiner->room,
	     bin_axis(recipe->axis_kind, recipe_step_place(recipe), joiner->first_bin)},
	    recipe_window_steps(recipe),
	    count,
	    joiner->windows,
	    .recipe = recipe};

	for (int32_t w = 0; w < count; w++)
		joiner->windows[w].offset -= joiner->first_bin;
	joiner->visit(joiner->arg, &batch);
	scope_leave(scope);
	joiner->count -= count;
	memmove(joiner->windows, joiner->windows + count, joiner->count * sizeof(CutWindow));
}

void
joiner_finish(Joiner *joiner)
{
	show_windows(joiner, joiner->count);
	joiner->length = 0;
}

/* Shows the windows that have all their surroundings, and keeps those of the others. */
static void
show_part_if_full(Joiner *joiner)
{
	const int64_t end = joiner->first_bin + joiner->length;
	const int64_t last_ready = end - joiner->reach - recipe_window_steps(joiner->recipe);
	const int64_t n_ready_steps = last_ready - joiner->windows[0].offset;
	int32_t n_ready = 0;

	if (n_ready_steps <= LEAST_REACHES_IN_PART * joiner->reach ||
	    (n_ready_steps * joiner->channels.count < PART_VALUES && joiner->count < PART_WINDOWS))
		return;
	while (n_ready < joiner->count - 1 && joiner->windows[n_ready].offset <= last_ready)
		n_ready++;
	show_windows(joiner, n_ready);

	const int64_t n_dropped =
	    GREATER(joiner->windows[0].offset - joiner->reach - joiner->first_bin, 0);

	joiner->first_bin += n_dropped;
	joiner->length -= n_dropped;
	for (int64_t c = 0; c < joiner->channels.count; c++)
		memmove(joiner->values + c * joiner->room, joiner->values + c * joiner->room + n_dropped,
		        joiner->length * sizeof(double));
}

static void
make_room(Joiner *joiner, int64_t length)
{
	const int64_t old_room = joiner->room;

	if (length <= old_room)
		return;
	joiner->room = length + length / 2;
	joiner->values =
	    mem_resize(joiner->values, joiner->room * joiner->channels.count, sizeof(double));
	for (int64_t c = joiner->channels.count - 1; c > 0; c--)
	{
		memmove(joiner->values + c * joiner->room, joiner->values + c * old_room,
		        joiner->length * sizeof(double));
		check_cancel();
	}
}

static void
start_stretch(Joiner *joiner, const WindowBatch *batch, int64_t first_bin)
{
	joiner_finish(joiner);
	joiner->key_number = batch->key_number;
	joiner->has_key = batch->key != NULL;
	joiner->key.size = 0;
	if (joiner->has_key)
		write_bytes(&joiner->key, batch->key, strlen(batch->key) + 1);
	joiner->channels = batch->stretch.channels;
	joiner->first_bin = first_bin;
}

/* If the length is no whole number of steps, a bin may lie between two windows that touch. */
static void
add_window(Joiner *joiner, const WindowBatch *batch, int32_t window)
{
	const TableRecipe *recipe = joiner->recipe;
	const Series series = batch_window(batch, window);
	CutWindow cut = batch->windows[window];

	cut.offset = cutter_first_bin(recipe, cut.number);
	if (joiner->length == 0 || batch->key_number != joiner->key_number ||
	    cut.offset > joiner->first_bin + joiner->length + 1)
		start_stretch(joiner, batch, cut.offset);

	const int64_t first = cut.offset - joiner->first_bin, end = first + series.length;

	ASSERT(first >= 0 && end >= joiner->length);
	make_room(joiner, end);
	for (int32_t c = 0; c < series.channels.count; c++)
		for (int64_t step = joiner->length; step < end; step++)
			joiner->values[c * joiner->room + step] =
			    step < first ? NAN : series_value(&series, c, step - first);
	joiner->length = end;
	if (joiner->count == joiner->capacity)
	{
		joiner->capacity = 2 * joiner->capacity + 4;
		joiner->windows = mem_resize(joiner->windows, joiner->capacity, sizeof(CutWindow));
	}
	joiner->windows[joiner->count++] = cut;
	show_part_if_full(joiner);
}

void
joiner_add(void *arg, const WindowBatch *batch)
{
	Joiner *joiner = arg;

	if (batch->windows[0].fault != WINDOW_SOUND)
	{
		joiner_finish(joiner);
		joiner->visit(joiner->arg, batch);
		return;
	}
	for (int32_t w = 0; w < batch->count; w++)
	{
		MemoryScope *scope = scope_enter();

		check_cancel();
		add_window(joiner, batch, w);
		scope_leave(scope);
	}
}
