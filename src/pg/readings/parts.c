/*
 * parts.c
 *	  Plans and runs the query that does a job on each key's rows.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/plancache.h"
#include "utils/typcache.h"

#include "base/error.h"
#include "pg/common/aggregate.h"
#include "pg/common/host.h"
#include "pg/readings/parts.h"

/* Its header has a declaration without a prototype. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#include "optimizer/planner.h"
#pragma GCC diagnostic pop

/* Raise it with any change to a request or a reply, so that unlike nodes refuse each other. */
#define PROTOCOL 1

/* Those that bear on the text of a key or a label, or on the times of a zoneless axis. */
static const char *const shared_settings[] = {"TimeZone", "DateStyle", "IntervalStyle",
                                              "extra_float_digits", "bytea_output"};

struct PartQuery
{
	const SourceRelation *relation;
	const List *columns; /* of the row */
	const char *text;
	ParamListInfo parameters; /* any bounds, and last the request */
};

typedef struct ReplyReceiver
{
	ReplyVisitor visit;
	void *arg;
	MemoryContext context;
	RepeatCounts repeats;
	const char *first_conflict;
} ReplyReceiver;

/* Only an extension that takes part in planning can ship a row constructor. */
bool
parts_may_ship(void)
{
	return pushdown_setting == PUSHDOWN_ALWAYS ||
	       (pushdown_setting == PUSHDOWN_AUTO && planner_hook != NULL);
}

static void
set_request(const PartQuery *query, const bytea *request)
{
	query->parameters->params[query->parameters->numParams - 1] =
	    (ParamExternData){PointerGetDatum(request), false, PARAM_FLAG_CONST, BYTEAOID};
}

/* Whether the whole plan is one scan that an extension provides, with nothing left to do here. */
static bool
is_shipped(const PartQuery *query)
{
	const int n_parameters = query->parameters->numParams;
	Oid *types = palloc(n_parameters * sizeof(Oid));

	for (int i = 0; i < n_parameters; i++)
		types[i] = query->parameters->params[i].ptype;

	SPIPlanPtr prepared = SPI_prepare(query->text, n_parameters, types);

	if (prepared == NULL)
		elog(ERROR, "SPI_prepare failed: %s", SPI_result_code_string(SPI_result));

	CachedPlan *cached =
	    GetCachedPlan(linitial(SPI_plan_get_plan_sources(prepared)), query->parameters, NULL, NULL);
	const Plan *top = linitial_node(PlannedStmt, cached->stmt_list)->planTree;
	const bool shipped = IsA(top, CustomScan) && outerPlan(top) == NULL &&
	                     ((const CustomScan *) top)->custom_plans == NIL;

	ReleaseCachedPlan(cached, NULL);
	SPI_freeplan(prepared);
	return shipped;
}

static bool
can_group_by(const List *keys)
{
	ListCell *cell;

	foreach (cell, keys)
	{
		const FormData_pg_attribute *key = lfirst(cell);

		if (!OidIsValid(lookup_type_cache(key->atttypid, TYPECACHE_LT_OPR)->lt_opr))
			return false;
	}
	return keys != NIL;
}

PartQuery *
parts_plan(const SourceRelation *relation, const ScanColumns *columns, double from, double to)
{
	if (!parts_may_ship() || !can_group_by(columns->keys))
		return NULL;

	PartQuery *query = palloc(sizeof(PartQuery));
	List *selected = list_make4(columns->time, columns->sensor, columns->label, columns->target);
	ParamListInfo parameters = makeParamList(3);
	const char *where = scan_bounds_sql(parameters, columns->time, from, to);
	const char *aggregate =
	    quote_qualified_identifier(get_namespace_name(relation->extension_schema), "mts_read_part");

	selected = list_concat_unique_ptr(NIL, selected);
	selected = list_concat_unique_ptr(selected, list_concat_copy(columns->keys, columns->values));
	selected = list_delete_ptr(selected, NULL);
	parameters->numParams++;
	*query = (PartQuery){relation, selected,
	                     psprintf("SELECT %s($%d, ROW(%s)) FROM %s%s GROUP BY %s", aggregate,
	                              parameters->numParams, column_list_sql(selected), relation->from,
	                              where, column_list_sql(columns->keys)),
	                     parameters};
	set_request(query, cstring_to_text(""));
	return pushdown_setting == PUSHDOWN_ALWAYS || is_shipped(query) ? query : NULL;
}

/* A reply starts with what scan_check_repeats() noted, if it was called. */
static void
receive_reply(void *arg, const TupleTableSlot *row)
{
	ReplyReceiver *receiver = arg;

	if (row->tts_isnull[0])
		elog(ERROR, "mts_read_part gave no reply");

	Reader in = reader_of_message(DatumGetByteaPP(row->tts_values[0]));
	Reader note = read_section(&in);
	Reader reply = read_section(&in);

	if (note.at < note.size)
	{
		receiver->repeats.times += read_tally(&note);
		receiver->repeats.conflicting_times += read_tally(&note);
		if (receiver->first_conflict == NULL && receiver->repeats.conflicting_times > 0)
			receiver->first_conflict = MemoryContextStrdup(receiver->context, read_text(&note));
	}
	receiver->visit(receiver->arg, &reply);
	read_end(&reply);
}

void
parts_run(const PartQuery *query, PartJob job, const Writer *arguments, ReplyVisitor visit,
          void *arg)
{
	Writer request = state_writer_start();
	ReplyReceiver receiver = {visit, arg, CurrentMemoryContext};

	write_int(&request, PROTOCOL);
	write_int(&request, job);
	write_words(&request, column_names(query->columns), list_length(query->columns));
	for (size_t i = 0; i < lengthof(shared_settings); i++)
		write_text(&request, GetConfigOption(shared_settings[i], false, false));
	write_section(&request, arguments);
	set_request(query, state_writer_finish(&request));
	relation_run(query->relation, query->text, query->parameters,
	             (RowConsumer){NULL, receive_reply, &receiver});
	scan_refuse_repeats(query->relation, &receiver.repeats, receiver.first_conflict);
}

PartRequest
parts_read_request(Reader *in)
{
	if (in->size < sizeof(int32) || read_int(in, PG_INT32_MIN, PG_INT32_MAX) != PROTOCOL)
		raise_error(ERROR_PARAMETER, "Install the same version of mtsmine on every node.",
		            "the request of mts_read_part is not one that this version makes");

	PartRequest request = {(PartJob) read_int(in, 0, N_PART_JOBS - 1)};

	read_words(in, &request.columns, CurrentMemoryContext);
	for (size_t i = 0; i < lengthof(shared_settings); i++)
		request.settings = lappend(request.settings, read_text(in));
	request.arguments = read_section(in);
	read_end(in);
	return request;
}

int
parts_adopt_settings(const PartRequest *request)
{
	const int level = NewGUCNestLevel();

	for (int i = 0; i < (int) lengthof(shared_settings); i++)
		set_config_option(shared_settings[i], list_nth(request->settings, i), PGC_USERSET,
		                  PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	return level;
}

void
parts_check_reply_size(size_t size)
{
	if (!AllocSizeIsValid(size))
		raise_error(ERROR_LIMIT, "Read a shorter time, or set mtsmine.pushdown to off.",
		            "one key has at least %zu bytes to hand over, above the limit of 1 GB", size);
}
