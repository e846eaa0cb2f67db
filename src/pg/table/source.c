/*
 * source.c
 *	  Visits the examples of a source, whether they are stored series or sampled windows.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "executor/tuptable.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/host.h"
#include "dataset/row_store.h"
#include "pg/table/source.h"
#include "pg/type/series_datum.h"
#include "readings/joiner.h"

uint64
source_add_to_grouping(uint64 grouping, const char *column)
{
	return hash_bytes_extended((const unsigned char *) column, (int) strlen(column), grouping) | 1;
}

void
source_settle_labels(Source *source)
{
	if (source->task->supervision != SUPERVISION_LABEL)
		return;
	row_store_check_labels(&(RowStore){source->examples.labels, .n_rows = source->examples.count});

	const Dictionary sorted = dictionary_sorted(&source->examples.labels);

	for (int32 i = 0; i < source->examples.count; i++)
	{
		Example *example = &source->examples.items[i];

		CHECK_FOR_INTERRUPTS();
		example->label = dictionary_find(&sorted, source->examples.labels.words[example->label]);
	}
	source->examples.labels = sorted;
}

static void
visit_windows(const Source *source, const bool *chosen, SeriesVisitor visit, void *arg)
{
	for (int32 i = 0; i < source->examples.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!chosen[i])
			continue;

		MemoryScope *scope = scope_enter();
		const Series series = window_sample_get(source->windows, i).series;

		visit(i, &series, arg);
		scope_leave(scope);
	}
}

static void
visit_rows(const Source *source, const bool *chosen, SeriesVisitor visit, void *arg)
{
	TupleTableSlot *row = MakeSingleTupleTableSlot(source->series_row, &TTSOpsMinimalTuple);
	MemoryContext context =
	    AllocSetContextCreate(CurrentMemoryContext, "mtsmine row", ALLOCSET_DEFAULT_SIZES);

	tuplestore_rescan(source->series);
	for (int32 i = 0; tuplestore_gettupleslot(source->series, true, false, row); i++)
	{
		bool is_null;

		CHECK_FOR_INTERRUPTS();
		if (!chosen[i])
			continue;

		MemoryContext caller = MemoryContextSwitchTo(context);
		const Series series = series_from_datum(slot_getattr(row, 1, &is_null));

		visit(i, &series, arg);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(context);
	}
	MemoryContextDelete(context);
	ExecDropSingleTupleTableSlot(row);
}

void
source_visit(const Source *source, const bool *chosen, SeriesVisitor visit, void *arg)
{
	(source->windows != NULL ? visit_windows : visit_rows)(source, chosen, visit, arg);
}

typedef struct StretchWalk
{
	StretchVisitor visit;
	void *arg;
	const int32 *next; /* example to be shown */
} StretchWalk;

static WindowBatch
batch_of_one(const Series *series, const CutWindow *window, int32 key_number)
{
	return (WindowBatch){key_number, NULL, *series, series->length, 1, window};
}

static void
show_row(int32 example, const Series *series, void *arg)
{
	const StretchWalk *walk = arg;
	const CutWindow whole = {0};
	const WindowBatch batch = batch_of_one(series, &whole, 0);

	walk->visit(&example, &batch, walk->arg);
}

static void
show_stretch(void *arg, const WindowBatch *batch)
{
	StretchWalk *walk = arg;

	walk->visit(walk->next, batch, walk->arg);
	walk->next += batch->count;
}

void
source_visit_stretches(const Source *source, const bool *chosen, int32 reach, StretchVisitor visit,
                       void *arg)
{
	StretchWalk walk = {visit, arg};

	if (source->windows == NULL)
	{
		visit_rows(source, chosen, show_row, &walk);
		return;
	}

	MemoryScope *scope = scope_enter();
	const Timeline timeline = examples_timeline(&source->examples, chosen);
	const Example *items = source->examples.items;
	Joiner *joiner = joiner_start(source->recipe, reach, show_stretch, &walk);

	walk.next = timeline.order;
	for (int32 i = 0, key_number = 0; i < timeline.count; i++)
	{
		const SampledWindow window = window_sample_get(source->windows, timeline.order[i]);
		const CutWindow cut = {window.number};

		key_number += i > 0 && items[timeline.order[i]].group != items[timeline.order[i - 1]].group;

		const WindowBatch batch = batch_of_one(&window.series, &cut, key_number);

		joiner_add(joiner, &batch);
	}
	joiner_finish(joiner);
	scope_leave(scope);
}

static void
visit_store(const void *source, const bool *chosen, SeriesVisitor visit, void *arg)
{
	source_visit(source, chosen, visit, arg);
}

SeriesStore
source_store(const Source *source)
{
	return (SeriesStore){visit_store, source};
}

void
source_close(const Source *source)
{
	if (source->series != NULL)
		tuplestore_end(source->series);
}
