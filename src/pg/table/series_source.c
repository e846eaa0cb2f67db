/*
 * series_source.c
 *	  Reads the rows of a relation, each with a series, and keeps them for several passes.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "base/memory.h"
#include "base/random.h"
#include "dataset/row_store.h"
#include "pg/common/call.h"
#include "pg/common/host.h"
#include "pg/common/scalars.h"
#include "pg/table/series_source.h"
#include "pg/type/series_datum.h"

/* The columns of the query.  Those to group by come last. */
enum
{
	COLUMN_SERIES,
	COLUMN_ANSWER,
	COLUMN_ORDER,
	COLUMN_GROUPS
};

typedef struct Collector
{
	Source *source;
	Oid order_type;
	List *group_types; /* of TypeCacheEntry */
	int32 capacity;
	MemoryContext examples_context;
} Collector;

static Form_pg_attribute
select_column(StringInfo query, const SourceRelation *relation, const char *typed,
              const char *argument)
{
	Form_pg_attribute column = relation_column(relation, typed, argument);

	appendStringInfoString(query, quote_identifier(NameStr(column->attname)));
	return column;
}

/*
 * A type's own hash agrees with its equality and depends on no setting.  But an enum's is that of
 * an OID, which a restore changes, so enums are hashed as text, as are types that have no hash.
 */
static void
select_groups(StringInfo query, const SourceRelation *relation, const char *typed,
              Collector *collector)
{
	ListCell *cell;

	foreach (cell, relation_columns(relation, typed, "group_by"))
	{
		Form_pg_attribute column = lfirst(cell);
		const char *name = NameStr(column->attname);
		TypeCacheEntry *type =
		    lookup_type_cache(getBaseType(column->atttypid), TYPECACHE_HASH_EXTENDED_PROC_FINFO);
		uint64 *grouping = &collector->source->examples.grouping;

		appendStringInfo(query, ", %s", quote_identifier(name));
		if (type->typtype == TYPTYPE_ENUM || !OidIsValid(type->hash_extended_proc))
		{
			appendStringInfoString(query, "::pg_catalog.text");
			type = lookup_type_cache(TEXTOID, TYPECACHE_HASH_EXTENDED_PROC_FINFO);
		}
		collector->group_types = lappend(collector->group_types, type);
		*grouping = source_add_to_grouping(*grouping, name);
	}
}

static void
select_order(StringInfo query, const SourceRelation *relation, const char *typed,
             Collector *collector)
{
	const Oid type = getBaseType(select_column(query, relation, typed, "order_by")->atttypid);

	if (!is_time_type(type) && !is_value_type(type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		        errmsg("the column \"%s\" of order_by is of type %s", typed, format_type_be(type)),
		        errhint("Order by a timestamp, a date or a number."));
	collector->order_type = type;
	collector->source->examples.ordered = true;
}

static const char *
build_query(FunctionCallInfo fcinfo, const SourceRelation *relation, const SourceColumns *columns,
            Collector *collector)
{
	const Supervision supervision = collector->source->task->supervision;
	const bool regression = supervision == SUPERVISION_TARGET;
	StringInfo query = makeStringInfo();

	appendStringInfoString(query, "SELECT ");
	select_column(query, relation, columns->series, "series");
	appendStringInfo(query, "::%s, ", extension_object(fcinfo, "mts"));
	if (supervision == SUPERVISION_NONE)
		appendStringInfoString(query, "NULL");
	else
		select_column(query, relation, regression ? columns->target : columns->label,
		              regression ? "target" : "label");
	appendStringInfo(query, "::pg_catalog.%s, ", regression ? "float8" : "text");
	if (columns->order_by != NULL)
		select_order(query, relation, columns->order_by, collector);
	else
		appendStringInfoString(query, "NULL");
	if (columns->group_by != NULL)
		select_groups(query, relation, columns->group_by, collector);
	appendStringInfo(query, " FROM %s", relation->from);
	return query->data;
}

static double
order_of_row(const TupleTableSlot *row, Oid type)
{
	const Datum value = row->tts_values[COLUMN_ORDER];
	const double order = row->tts_isnull[COLUMN_ORDER] ? NAN
	                     : is_value_type(type)         ? number_from_datum(value, type)
	                                           : (double) place_from_datum(value, type).time;

	if (isnan(order))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
		        errmsg("the column of order_by is NULL or NaN in a row"),
		        errhint("Leave such rows out in a view, or give them a place with COALESCE."));
	return order;
}

static uint64
group_of_row(const TupleTableSlot *row, const List *types)
{
	uint64 group = 0;
	ListCell *cell;

	foreach (cell, types)
	{
		TypeCacheEntry *type = lfirst(cell);
		const int column = COLUMN_GROUPS + foreach_current_index(cell);

		if (!row->tts_isnull[column])
			group += DatumGetUInt64(
			    FunctionCall2Coll(&type->hash_extended_proc_finfo,
			                      TupleDescAttr(row->tts_tupleDescriptor, column)->attcollation,
			                      row->tts_values[column], UInt64GetDatum(0)));
		group = mix_bits(group + 1);
	}
	return group;
}

static void
append_example(Collector *collector, Example example, const char *label)
{
	Examples *examples = &collector->source->examples;
	MemoryContext caller = MemoryContextSwitchTo(collector->examples_context);

	if (examples->count == MAX_TRAINING_ROWS)
		raise_error(ERROR_LIMIT, "Train on a view of a sample.", "a source has at most %d rows",
		            MAX_TRAINING_ROWS);
	if (examples->count == collector->capacity)
	{
		collector->capacity = Max(64, 2 * collector->capacity);
		examples->items = mem_resize(examples->items, collector->capacity, sizeof(Example));
	}
	if (label != NULL)
		example.label = dictionary_add(&examples->labels, label);
	examples->items[examples->count++] = example;
	MemoryContextSwitchTo(caller);
}

static void
collect_row(void *arg, const TupleTableSlot *row)
{
	Collector *collector = arg;
	Source *source = collector->source;
	const bool regression = source->task->supervision == SUPERVISION_TARGET;
	const bool has_label = source->task->supervision == SUPERVISION_LABEL;
	const Datum answer = row->tts_values[COLUMN_ANSWER];

	if (row->tts_isnull[COLUMN_SERIES] ||
	    ((has_label || regression) && row->tts_isnull[COLUMN_ANSWER]) ||
	    (regression && isnan(DatumGetFloat8(answer))))
		return;

	Datum value = PointerGetDatum(PG_DETOAST_DATUM(row->tts_values[COLUMN_SERIES]));
	bool is_null = false;
	const Series series = series_from_datum(value);
	Example example = example_of(&series);

	example.target = regression ? DatumGetFloat8(answer) : 0;
	example.order = source->examples.ordered ? order_of_row(row, collector->order_type) : 0;
	example.group = group_of_row(row, collector->group_types);
	tuplestore_putvalues(source->series, source->series_row, &value, &is_null);
	append_example(collector, example, has_label ? TextDatumGetCString(answer) : NULL);
}

static void
start_collecting(void *arg, TupleDesc columns)
{
	TupleDescCopyEntry(((Collector *) arg)->source->series_row, 1, columns, COLUMN_SERIES + 1);
}

Source
source_of_series(FunctionCallInfo fcinfo, const SourceRelation *relation, const Task *task,
                 const SourceColumns *columns)
{
	Source source = {
	    .name = relation->name,
	    .task = task,
	    .series = tuplestore_begin_heap(false, false, work_mem),
	    .series_row = CreateTemplateTupleDesc(1),
	};
	Collector collector = {&source, .examples_context = fit_context_create(CurrentMemoryContext)};

	relation_run(relation, build_query(fcinfo, relation, columns, &collector), NULL,
	             (RowConsumer){start_collecting, collect_row, &collector});
	if (source.examples.count == 0)
		raise_error(ERROR_DATA,
		            "Check its filters and its row security, and that not all are NULL.",
		            "%s has no row with %s", source.name,
		            task->supervision == SUPERVISION_TARGET  ? "both a series and a target"
		            : task->supervision == SUPERVISION_LABEL ? "both a series and a label"
		                                                     : "a series");
	source_settle_labels(&source);
	examples_forget_relative_spans(&source.examples);
	return source;
}
