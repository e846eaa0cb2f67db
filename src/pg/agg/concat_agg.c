/*
 * concat_agg.c
 *	  mts_concat.  Its state is a Writer that holds the packed series, each padded for alignment.
 */
#include "postgres.h"

#include "nodes/primnodes.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "pg/common/aggregate.h"
#include "pg/type/series_datum.h"
#include "signal/merge.h"

static Writer *
state_argument(FunctionCallInfo fcinfo)
{
	if (!PG_ARGISNULL(0))
		return (Writer *) PG_GETARG_POINTER(0);

	MemoryContext caller = MemoryContextSwitchTo(state_context(fcinfo));
	Writer *state = NEW(Writer);

	*state = writer_start();
	MemoryContextSwitchTo(caller);
	return state;
}

static void
append_piece(Writer *state, const struct varlena *packed)
{
	static const char padding[MAXIMUM_ALIGNOF];

	if (state->size + VARSIZE(packed) > MAX_PACKED_SIZE)
		raise_error(ERROR_LIMIT, "Group the rows by device or by day.",
		            "the series that mts_concat joins may take at most %d bytes together",
		            MAX_PACKED_SIZE);
	write_bytes(state, packed, VARSIZE(packed));
	write_bytes(state, padding, MAXALIGN(state->size) - state->size);
}

PG_FUNCTION_INFO_V1(mts_concat_add);
Datum
mts_concat_add(PG_FUNCTION_ARGS)
{
	Writer *state = state_argument(fcinfo);

	if (PG_ARGISNULL(1))
		PG_RETURN_POINTER(state);

	const struct varlena *packed = PG_DETOAST_DATUM(PG_GETARG_DATUM(1));
	const Aggref *call = AggGetAggref(fcinfo);

	if (series_unpack_outline((const PackedHeader *) packed).axis.kind == AXIS_NONE &&
	    (call == NULL || call->aggorder == NIL))
		raise_error(ERROR_DATA,
		            "Write mts_concat(series ORDER BY ...), or give each an axis with "
		            "mts_set_time().",
		            "series without an axis have no order in which to be joined");
	append_piece(state, packed);
	PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(mts_concat_serialize);
Datum
mts_concat_serialize(PG_FUNCTION_ARGS)
{
	const Writer *state = state_argument(fcinfo);
	Writer out = state_writer_start();

	write_bytes(&out, state->data, state->size);
	PG_RETURN_BYTEA_P(state_writer_finish(&out));
}

PG_FUNCTION_INFO_V1(mts_concat_combine);
Datum
mts_concat_combine(PG_FUNCTION_ARGS)
{
	Writer *state = state_argument(fcinfo);
	Reader *in = PG_ARGISNULL(1) ? NULL : (Reader *) PG_GETARG_POINTER(1);

	while (in != NULL && in->at < in->size)
	{
		MemoryScope *scope = scope_enter();
		const struct varlena *packed = read_series_value(in);

		check_cancel();
		read_bytes(in, MAXALIGN(VARSIZE(packed)) - VARSIZE(packed));
		append_piece(state, packed);
		scope_leave(scope);
	}
	PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(mts_concat_finish);
Datum
mts_concat_finish(PG_FUNCTION_ARGS)
{
	const Writer *state = state_argument(fcinfo);
	int64_t count = 0;

	for (size_t at = 0; at < state->size; at += MAXALIGN(VARSIZE(state->data + at)))
		check_cancel_at(count++);
	if (count == 0)
		PG_RETURN_NULL();

	Series *pieces = NEW_ARRAY(count, Series);

	for (size_t at = 0, p = 0; at < state->size; at += MAXALIGN(VARSIZE(state->data + at)))
	{
		check_cancel();
		pieces[p++] = series_unpack((const PackedHeader *) (state->data + at));
	}

	const Series whole = signal_concat(pieces, (int32_t) count);

	PG_RETURN_SERIES(&whole);
}
