/*
 * live_windows.c
 *	  Cuts a source's readings again, by the recipe of another model.
 *
 * On windows of another length, step or set of channels the live version would do badly or fail,
 * and so lose to a worse one.
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "base/host.h"
#include "pg/common/scalars.h"
#include "pg/readings/reader.h"
#include "pg/table/live_windows.h"
#include "readings/survey.h"

typedef struct Matching
{
	const Source *source;
	Timeline timeline;
	SeriesVisitor visit;
	void *arg;

	/* The window in hand stands for the examples of its group that start from here on. */
	uint64 group;
	double from;
} Matching;

static bool
same_name(const char *a, const char *b)
{
	return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

static bool
reads_same_rows(const TableRecipe *a, const TableRecipe *b)
{
	bool same = a->axis_kind == b->axis_kind && a->n_keys == b->n_keys &&
	            same_name(a->order_by, b->order_by) && same_name(a->sensor, b->sensor) &&
	            same_name(a->value, b->value);

	for (int32 k = 0; same && k < a->n_keys; k++)
		same = same_name(a->keys[k], b->keys[k]);
	return same;
}

static bool
cuts_same_windows(const TableRecipe *a, const TableRecipe *b)
{
	bool same =
	    a->length == b->length && a->step == b->step && a->channels.count == b->channels.count;

	for (int32 c = 0; same && c < a->channels.count; c++)
		same = same_name(a->channels.names[c], b->channels.names[c]) &&
		       recipe_kind(a, c) == recipe_kind(b, c);
	return same;
}

bool
source_has_other_windows(const Source *source, const TableRecipe *recipe)
{
	if (source->task->supervision == SUPERVISION_NONE || source->recipe == NULL || recipe == NULL ||
	    !reads_same_rows(source->recipe, recipe))
		return false;
	for (int32 c = 0; recipe->sensor == NULL && c < recipe->channels.count; c++)
	{
		Form_pg_attribute column =
		    relation_find_column(&source->relation, recipe->channels.names[c]);

		if (column == NULL || !is_value_type(getBaseType(column->atttypid)))
			return false;
	}
	return !cuts_same_windows(source->recipe, recipe);
}

static const Example *
example_at(const Matching *matching, int64 position)
{
	return &matching->source->examples.items[matching->timeline.order[position]];
}

static bool
has_reached_window(const void *arg, int64_t position)
{
	const Matching *matching = arg;
	const Example *example = example_at(matching, position);

	return example->group != matching->group ? example->group > matching->group
	                                         : example->first >= matching->from;
}

/* Windows end at every step, and an example takes the last that does not end after it. */
static void
match_batch(void *arg, const WindowBatch *batch)
{
	Matching *matching = arg;
	const TableRecipe *own = matching->source->recipe;
	const double step = batch->recipe->step;
	const int32 count = matching->timeline.count;

	matching->group = own->n_keys > 0 ? key_hash(batch->key) : 0;
	for (int32 w = 0; w < batch->count && batch->windows[w].fault == WINDOW_SOUND; w++)
	{
		const Place end = batch->windows[w].end;

		matching->from = (own->axis_kind == AXIS_NUMBER ? end.at : (double) end.time) -
		                 own->length - JITTER_AT_EDGE * step;
		for (int64 i = first_step_where(0, count, has_reached_window, matching);
		     i < count && example_at(matching, i)->group == matching->group &&
		     example_at(matching, i)->first < matching->from + step;
		     i++)
		{
			MemoryScope *scope = scope_enter();
			const Series series = batch_window(batch, w);

			matching->visit(matching->timeline.order[i], &series, matching->arg);
			scope_leave(scope);
		}
	}
}

void
source_visit_other_windows(const Source *source, const TableRecipe *recipe, const bool *chosen,
                           SeriesVisitor visit, void *arg)
{
	Matching matching = {source, examples_timeline(&source->examples, chosen), visit, arg};
	TableRecipe at_every_step = *recipe;

	at_every_step.stride = recipe->step;
	read_windows(&source->relation, &at_every_step, (WindowRange){0}, match_batch, &matching);
}
