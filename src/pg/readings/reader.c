/*
 * reader.c
 *	  Reads a table by a model's recipe.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/host.h"
#include "pg/common/scalars.h"
#include "pg/readings/scan.h"

char *
key_and_place_text(const char *key, AxisKind kind, Place place)
{
	char text[PLACE_TEXT_SIZE];

	place_to_text(kind, place, text);
	return key != NULL ? psprintf("key \"%s\" at %s", key, text) : psprintf("the one at %s", text);
}

static List *
stored_columns(const SourceRelation *relation, const char *const *names, int32 count)
{
	List *columns = NIL;

	for (int32 i = 0; i < count; i++)
		columns = lappend(columns, relation_column(relation, names[i], NULL));
	return columns;
}

ScanColumns
columns_of_recipe(const SourceRelation *relation, const TableRecipe *recipe)
{
	static const char *const axis_names[] = {[AXIS_TIMESTAMPTZ] = "a timestamp with time zone",
	                                         [AXIS_TIMESTAMP] = "a timestamp without time zone",
	                                         [AXIS_NUMBER] = "a number"};
	ScanColumns columns = {relation_column(relation, recipe->order_by, NULL),
	                       stored_columns(relation, recipe->keys, recipe->n_keys)};

	if (scan_axis_kind(columns.time) != recipe->axis_kind)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		        errmsg("the column \"%s\" is of type %s, but was %s in training", recipe->order_by,
		               format_type_be(columns.time->atttypid), axis_names[recipe->axis_kind]),
		        errhint("Convert it in a query."));
	if (recipe->sensor == NULL)
		columns.values = stored_columns(relation, recipe->channels.names, recipe->channels.count);
	else
	{
		columns.values = stored_columns(relation, &recipe->value, 1);
		columns.sensor = relation_column(relation, recipe->sensor, NULL);
		columns.sensors = &recipe->channels;
	}
	return columns;
}

/* The value of a held channel may date from any time before. */
double
range_first_needed(const TableRecipe *recipe, WindowRange range)
{
	if (!range.has_since || recipe_count_kind(recipe, KIND_HELD) > 0)
		return -INFINITY;
	return position_of_place(recipe->axis_kind, range.since) - recipe->length -
	       recipe_context(recipe);
}

double
range_last_needed(const TableRecipe *recipe, WindowRange range)
{
	return range.has_until
	           ? position_of_place(recipe->axis_kind, range.until) + recipe_context(recipe)
	           : INFINITY;
}

ReadingCounts
read_windows(const SourceRelation *relation, const TableRecipe *recipe, WindowRange range,
             WindowVisitor visit, void *arg)
{
	MemoryScope *scope = scope_enter();
	const ScanColumns columns = columns_of_recipe(relation, recipe);
	ReadingScan *scan = scan_readings(relation, &columns, range_first_needed(recipe, range),
	                                  range_last_needed(recipe, range));

	scan->table.layout.channels = recipe->channels;
	scan_cut(scan, recipe, range, visit, arg);

	const ReadingCounts counts = scan->counts;

	scope_leave(scope);
	return counts;
}
