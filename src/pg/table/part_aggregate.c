/*
 * part_aggregate.c
 *	  mts_read_part: collects the rows of one key, and does a job on them as on a table.
 *
 * See pg/readings/parts.h.  Anyone can call it, so neither the request nor the rows are trusted.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/tuplestore.h"
#include "utils/typcache.h"

#include "pg/common/aggregate.h"
#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/readings/part_survey.h"
#include "pg/table/part_scoring.h"
#include "pg/table/part_windows.h"

/* A hash aggregate holds hundreds of parts at once, so each goes to a file early. */
#define PART_MEMORY_KB 128

#define PART_NAME "part"

typedef void (*PartFunction)(const SourceRelation *part, Reader *arguments, Writer *reply);

static const PartFunction part_functions[N_PART_JOBS] = {
    [PART_CENSUS] = part_census,
    [PART_FIRST_ROWS] = part_first_rows,
    [PART_LIST_WINDOWS] = part_list_windows,
    [PART_FETCH_WINDOWS] = part_fetch_windows,
    [PART_SCORE] = part_score,
};

typedef struct PartState
{
	const bytea *request;
	Oid row_type;
	int32 row_modifier;
	Tuplestorestate *rows;
} PartState;

static void
end_part(Datum arg)
{
	tuplestore_end(((PartState *) DatumGetPointer(arg))->rows);
}

/* A request may hold a model, so all the parts of a call share one copy. */
static const bytea *
shared_request(FunctionCallInfo fcinfo)
{
	const bytea **shared = call_site_cache(fcinfo, sizeof(bytea *));
	const bytea *request = DatumGetByteaP(required_argument(fcinfo, 1, "request"));

	if (*shared == NULL)
		*shared = memcpy(MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, VARSIZE(request)), request,
		                 VARSIZE(request));
	else if (VARSIZE(*shared) != VARSIZE(request) ||
	         memcmp(*shared, request, VARSIZE(request)) != 0)
		raise_error(ERROR_PARAMETER, "mts_read_part is for mtsmine's own use.",
		            "all parts must have the same request");
	return *shared;
}

PG_FUNCTION_INFO_V1(mts_read_part_add);
Datum
mts_read_part_add(PG_FUNCTION_ARGS)
{
	MemoryContext context = state_context(fcinfo);
	PartState *state = PG_ARGISNULL(0) ? NULL : (PartState *) PG_GETARG_POINTER(0);
	HeapTupleHeader row = DatumGetHeapTupleHeader(required_argument(fcinfo, 2, "reading"));

	if (state == NULL)
	{
		const bytea *request = shared_request(fcinfo);
		MemoryContext caller = MemoryContextSwitchTo(context);

		state = palloc(sizeof(PartState));
		*state = (PartState){request, HeapTupleHeaderGetTypeId(row), HeapTupleHeaderGetTypMod(row),
		                     tuplestore_begin_heap(false, false, PART_MEMORY_KB)};
		MemoryContextSwitchTo(caller);
		AggRegisterCallback(fcinfo, end_part, PointerGetDatum(state));
	}
	if (HeapTupleHeaderGetTypeId(row) != state->row_type ||
	    HeapTupleHeaderGetTypMod(row) != state->row_modifier)
		raise_error(ERROR_PARAMETER, "mts_read_part is for mtsmine's own use.",
		            "all rows of a part must have the same columns");
	tuplestore_puttuple(state->rows,
	                    &(HeapTupleData){HeapTupleHeaderGetDatumLength(row), .t_data = row});
	PG_RETURN_POINTER(state);
}

/* Lets the queries of the current connection to SPI read the rows, and returns their columns. */
static TupleDesc
register_part(const PartState *state, const Dictionary *names)
{
	TupleDesc columns = lookup_rowtype_tupdesc_copy(state->row_type, state->row_modifier);
	EphemeralNamedRelation named = palloc(sizeof(EphemeralNamedRelationData));

	if (columns->natts != names->count)
		raise_error(ERROR_PARAMETER, "mts_read_part is for mtsmine's own use.",
		            "the request names %d columns, but the rows have %d", names->count,
		            columns->natts);
	for (int i = 0; i < columns->natts; i++)
		namestrcpy(&TupleDescAttr(columns, i)->attname, names->words[i]);
	*named = (EphemeralNamedRelationData){{PART_NAME, InvalidOid, columns, ENR_NAMED_TUPLESTORE,
	                                       (double) tuplestore_tuple_count(state->rows)},
	                                      state->rows};
	if (SPI_register_relation(named) != SPI_OK_REL_REGISTER)
		elog(ERROR, "SPI_register_relation failed");
	return columns;
}

PG_FUNCTION_INFO_V1(mts_read_part_finish);
Datum
mts_read_part_finish(PG_FUNCTION_ARGS)
{
	const PartState *state = (PartState *) PG_GETARG_POINTER(0);
	Writer result = state_writer_start();

	SPI_connect();

	Reader in = reader_of_message(state->request);
	PartRequest request = parts_read_request(&in);
	Writer repeats = writer_start(), reply = writer_start();
	const SourceRelation part = {PART_NAME,
	                             PART_NAME,
	                             "the source",
	                             InvalidOid,
	                             register_part(state, &request.columns),
	                             .read_only = true,
	                             .part_repeats = &repeats};
	const int level = parts_adopt_settings(&request);

	part_functions[request.job](&part, &request.arguments, &reply);
	read_end(&request.arguments);
	AtEOXact_GUC(true, level);
	parts_check_reply_size(repeats.size + reply.size + 3 * sizeof(int64));
	write_section(&result, &repeats);
	write_section(&result, &reply);
	SPI_finish();
	PG_RETURN_BYTEA_P(state_writer_finish(&result));
}
