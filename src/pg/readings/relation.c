/*
 * relation.c
 *	  Tells a name from a query, and finds columns as users write them.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "parser/parser.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/plancache.h"
#include "utils/rel.h"
#include "utils/varlena.h"

#include "base/error.h"
#include "pg/common/call.h"
#include "pg/common/scalars.h"
#include "pg/common/suggest.h"
#include "pg/readings/relation.h"

static SourceRelation
relation_of_id(Oid id)
{
	Relation relation = try_relation_open(id, AccessShareLock);

	if (relation == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
		        errmsg("there is no table or view with OID %u", id),
		        errhint("Pass its name, as in 'examples'."));

	const char *short_name = RelationGetRelationName(relation);
	const char *name =
	    quote_qualified_identifier(get_namespace_name(RelationGetNamespace(relation)), short_name);
	const SourceRelation source = {name, name, psprintf("\"%s\"", short_name), id,
	                               CreateTupleDescCopy(RelationGetDescr(relation))};

	relation_close(relation, NoLock);
	return source;
}

/* A name is identifiers with dots between them, which no useful query is. */
static bool
is_name(const char *text)
{
	List *names;

	if (!SplitIdentifierString(pstrdup(text), '.', &names))
		return false;
	return strchr(text, '"') != NULL || strchr(text, '(') == NULL;
}

static void
blame_query(void *arg)
{
	const int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(arg);
	}
	errcontext("reading the argument source as a query");
}

/* The text is parsed alone first, so that it cannot reach out of the parentheses put around it. */
static SourceRelation
relation_of_query(const char *text)
{
	ErrorContextCallback blame = {error_context_stack, blame_query, unconstify(char *, text)};

	error_context_stack = &blame;

	const List *statements = raw_parser(text, RAW_PARSE_DEFAULT);
	const RawStmt *statement = list_length(statements) == 1 ? linitial(statements) : NULL;

	error_context_stack = blame.previous;
	if (statement == NULL || !IsA(statement->stmt, SelectStmt))
		raise_error(ERROR_PARAMETER, "Pass the name of a table or view, or one SELECT.",
		            "source is neither a name nor a single query: %s", text);

	const char *start = text + statement->stmt_location;
	const char *query = statement->stmt_len > 0 ? pnstrdup(start, statement->stmt_len) : start;
	const char *from = psprintf("(%s\n) AS source", query);
	SPIPlanPtr plan = SPI_prepare(psprintf("SELECT * FROM %s", from), 0, NULL);

	if (plan == NULL)
		elog(ERROR, "preparing the source failed: %s", SPI_result_code_string(SPI_result));

	const CachedPlanSource *prepared = linitial(SPI_plan_get_plan_sources(plan));

	return (SourceRelation){query, from, "the query", InvalidOid,
	                        CreateTupleDescCopy(prepared->resultDesc)};
}

SourceRelation
relation_argument(FunctionCallInfo fcinfo, int argument)
{
	const Datum value = required_argument(fcinfo, argument, "source");
	const Oid type = argument_type(fcinfo, argument);
	const char *text = is_text_type(type) ? text_from_datum(value, type) : NULL;
	SourceRelation source;

	if (text == NULL && type != REGCLASSOID && type != OIDOID && type != INT4OID)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		        errmsg("source cannot be of type %s", format_type_be(type)),
		        errhint("Pass the name of a table or view, or the text of a query."));
	if (text == NULL)
		source = relation_of_id(DatumGetObjectId(value));
	else if (is_name(text))
		source = relation_of_id(
		    DatumGetObjectId(DirectFunctionCall1(regclassin, CStringGetDatum(text))));
	else
		source = relation_of_query(text);
	source.read_only = func_volatile(fcinfo->flinfo->fn_oid) != PROVOLATILE_VOLATILE;
	source.extension_schema = get_func_namespace(fcinfo->flinfo->fn_oid);
	return source;
}

Form_pg_attribute
relation_find_column(const SourceRelation *relation, const char *name)
{
	Form_pg_attribute similar = NULL;
	int n_similar = 0;

	for (int i = 0; i < relation->columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(relation->columns, i);

		if (column->attisdropped || pg_strcasecmp(NameStr(column->attname), name) != 0)
			continue;
		if (strcmp(NameStr(column->attname), name) == 0)
			return column;
		similar = column;
		n_similar++;
	}
	return n_similar == 1 ? similar : NULL;
}

static _Noreturn void
refuse_column(const SourceRelation *relation, const char *name, const char *argument)
{
	List *names = NIL;

	for (int i = 0; i < relation->columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(relation->columns, i);

		if (!column->attisdropped)
			names = lappend(names, NameStr(column->attname));
	}

	const char *nearest = nearest_word(name, names);

	ereport(
	    ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
	    errmsg("%s has no column \"%s\"", relation->short_name, name),
	    argument == NULL ? errhint("The model was trained on it. Add or rename it in a query.")
	    : nearest != NULL && words_are_alike(name, nearest)
	        ? errhint("Perhaps you meant %s => %s.", argument, quote_literal_cstr(nearest))
	    : strcmp(argument, "series") == 0
	        ? errhint("Name its column of series with series =>, or, if its rows are readings, "
	                  "give length => and order_by =>.")
	        : errhint("Name one of its columns with %s =>, or add this one in a view.", argument));
	pg_unreachable();
}

List *
relation_columns(const SourceRelation *relation, const char *typed, const char *argument)
{
	Form_pg_attribute whole = relation_find_column(relation, typed);
	List *columns = NIL;
	List *names;
	ListCell *cell;

	if (whole != NULL)
		return list_make1(whole);
	if (argument == NULL || !SplitIdentifierString(pstrdup(typed), ',', &names) || names == NIL)
		refuse_column(relation, typed, argument);
	foreach (cell, names)
	{
		Form_pg_attribute column = relation_find_column(relation, lfirst(cell));

		if (column == NULL)
			refuse_column(relation, lfirst(cell), argument);
		columns = lappend(columns, column);
	}
	return columns;
}

Form_pg_attribute
relation_column(const SourceRelation *relation, const char *typed, const char *argument)
{
	const List *columns = relation_columns(relation, typed, argument);

	if (list_length(columns) > 1)
		raise_error(ERROR_PARAMETER, "Combine them into one column in a view.",
		            "%s takes one column, but \"%s\" names %d", argument, typed,
		            list_length(columns));
	return linitial(columns);
}

const char **
column_names(const List *columns)
{
	const char **names = palloc(list_length(columns) * sizeof(char *));
	ListCell *cell;

	foreach (cell, columns)
		names[foreach_current_index(cell)] = NameStr(((Form_pg_attribute) lfirst(cell))->attname);
	return names;
}

char *
column_list_sql(const List *columns)
{
	const char **names = column_names(columns);
	StringInfo sql = makeStringInfo();

	for (int i = 0; i < list_length(columns); i++)
		appendStringInfo(sql, "%s%s", i > 0 ? ", " : "", quote_identifier(names[i]));
	return sql->data;
}

typedef struct RowReceiver
{
	DestReceiver receiver;
	RowConsumer consumer;
	MemoryContext caller_context;
	MemoryContext row_context;
} RowReceiver;

static void
start_receiving(DestReceiver *self, int operation, TupleDesc columns)
{
	const RowReceiver *receiver = (RowReceiver *) self;
	MemoryContext executor = MemoryContextSwitchTo(receiver->caller_context);

	if (receiver->consumer.start != NULL)
		receiver->consumer.start(receiver->consumer.arg, columns);
	MemoryContextSwitchTo(executor);
}

static bool
receive_row(TupleTableSlot *row, DestReceiver *self)
{
	const RowReceiver *receiver = (RowReceiver *) self;
	MemoryContext executor = MemoryContextSwitchTo(receiver->row_context);

	slot_getallattrs(row);
	receiver->consumer.consume(receiver->consumer.arg, row);
	MemoryContextSwitchTo(executor);
	if (!receiver->row_context->isReset)
		MemoryContextReset(receiver->row_context);
	return true;
}

static void
stop_receiving(DestReceiver *self)
{
}

void
relation_run(const SourceRelation *relation, const char *query, ParamListInfo parameters,
             RowConsumer consumer)
{
	RowReceiver receiver = {
	    {receive_row, start_receiving, stop_receiving, stop_receiving, DestTuplestore},
	    consumer,
	    CurrentMemoryContext,
	    AllocSetContextCreate(CurrentMemoryContext, "mtsmine row", ALLOCSET_DEFAULT_SIZES),
	};

	/* Citus crashes on a list that is empty but not NULL. */
	if (parameters != NULL && parameters->numParams == 0)
		parameters = NULL;

	const int result = SPI_execute_extended(
	    query, &(SPIExecuteOptions){parameters, .read_only = relation->read_only,
	                                .dest = &receiver.receiver});

	if (result < 0)
		elog(ERROR, "reading %s failed: %s", relation->name, SPI_result_code_string(result));
	MemoryContextSwitchTo(receiver.caller_context);
	MemoryContextDelete(receiver.row_context);
}
