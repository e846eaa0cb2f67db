/*
 * source.h
 *	  The examples that mts_train has read from a relation, which it visits several times.
 */
#ifndef MTS_SOURCE_H
#define MTS_SOURCE_H

#include "utils/jsonb.h"
#include "utils/tuplestore.h"

#include "pg/readings/relation.h"
#include "readings/window_sample.h"
#include "tasks/task.h"

/* Rows with a NULL series, label or target are left out, and at least one is left. */
typedef struct Source
{
	const char *name; /* as in SourceRelation */
	const Task *task;
	Examples examples;
	Tuplestorestate *series; /* one for each example; it spills to disk past work_mem */
	TupleDesc series_row;

	/* Only for a table of readings, whose windows take the place of those series. */
	const WindowSample *windows;
	const TableRecipe *recipe;
	SourceRelation relation;
	Jsonb *report; /* an object to add to the metrics */
} Source;

/* Examples.grouping with one more column. */
extern uint64 source_add_to_grouping(uint64 grouping, const char *column);

/* Checks any labels, and numbers them in byte order, so that the order of rows has no effect. */
extern void source_settle_labels(Source *source);

/* Visits the series of the chosen examples, in a memory context that is reset after each. */
extern void source_visit(const Source *source, const bool *chosen, SeriesVisitor visit, void *arg);

/*
 * Visits each row, or each stretch that the chosen windows join into, in a scope of its own.  It is
 * made of batch->count examples, which are listed in the order of batch->windows.  A row is the one
 * window of its batch.  reach is as for joiner_start().
 */
typedef void (*StretchVisitor)(const int32 *examples, const WindowBatch *batch, void *arg);
extern void source_visit_stretches(const Source *source, const bool *chosen, int32 reach,
                                   StretchVisitor visit, void *arg);

/* source_visit(), for the core.  The result points to the source. */
extern SeriesStore source_store(const Source *source);

extern void source_close(const Source *source);

#endif
