/*
 * aggregate.c
 *	  What all aggregates share.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/memory.h"
#include "pg/common/aggregate.h"
#include "pg/common/compat.h"

MemoryContext
state_context(FunctionCallInfo fcinfo)
{
	MemoryContext context;

	if (!AggCheckCallContext(fcinfo, &context))
		elog(ERROR, "aggregate function called in non-aggregate context");
	return context;
}

Writer
state_writer_start(void)
{
	Writer out = writer_start();

	write_int(&out, 0); /* becomes the length word */
	return out;
}

bytea *
state_writer_finish(const Writer *out)
{
	if (!AllocSizeIsValid(out->size))
		raise_error(ERROR_LIMIT, "Set max_parallel_workers_per_gather to 0 for this statement.",
		            "a parallel worker has %zu bytes to hand over, above the limit of 1 GB",
		            out->size);
	SET_VARSIZE(out->data, out->size);
	return (bytea *) out->data;
}

Reader
reader_of_bytea(const bytea *bytes)
{
	return (Reader){(const uint8 *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes)};
}

Reader
reader_of_message(const bytea *bytes)
{
	static const DamageWords words = {"a message between nodes or processes",
	                                  "Check that every node runs the same version of mtsmine."};
	Reader in = reader_of_bytea(bytes);

	in.words = &words;
	return in;
}

PG_FUNCTION_INFO_V1(mts_state_reader);
Datum
mts_state_reader(PG_FUNCTION_ARGS)
{
	Reader *in = NEW(Reader);

	state_context(fcinfo);
	*in = reader_of_message(PG_GETARG_BYTEA_PP(0));
	PG_RETURN_POINTER(in);
}
