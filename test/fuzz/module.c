/*
 * module.c
 *	  What the fuzzing through SQL cannot do in SQL.  Only the tests load this module.
 */
#include "postgres.h"

#include <sys/time.h>

#include "fmgr.h"
#include "mb/pg_wchar.h"
#include "pgstat.h"
#include "port/pg_crc32c.h"
#include "utils/builtins.h"
#include "utils/timeout.h"

#include "mutate.h"
#include "pg/common/compat.h"

PG_MODULE_MAGIC;

#define MAX_INPUT_SIZE 4096

/* So many seconds of CPU on one input are a hang. */
#define HANG_SECONDS 20

static Input
input_of(bytea *bytes)
{
	return (Input){(uint8_t *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes)};
}

/* Text stays valid in the server's encoding, as nothing else gets as far as a parser. */
PG_FUNCTION_INFO_V1(fuzz_mutate);
Datum
fuzz_mutate(PG_FUNCTION_ARGS)
{
	const Input original = input_of(PG_GETARG_BYTEA_PP(0));
	const Input donor = input_of(PG_GETARG_BYTEA_PP(1));
	const bool is_text = PG_GETARG_BOOL(2);
	Random random = random_start(PG_GETARG_INT64(3), PG_GETARG_INT64(4));
	Input input = {.capacity = Max(original.size, MAX_INPUT_SIZE)};
	bytea *result = palloc(VARHDRSZ + input.capacity);

	input.data = (uint8_t *) VARDATA(result);
	do
	{
		input.size = original.size;
		memcpy(input.data, original.data, original.size);
		(is_text ? mutate_text : mutate_bytes)(&input, &donor, &random);
	} while (is_text && !pg_verifymbstr(VARDATA(result), (int) input.size, true));
	SET_VARSIZE(result, VARHDRSZ + input.size);
	PG_RETURN_BYTEA_P(result);
}

/* Four bytes, as the header of a model has them. */
PG_FUNCTION_INFO_V1(fuzz_checksum);
Datum
fuzz_checksum(PG_FUNCTION_ARGS)
{
	const Input input = input_of(PG_GETARG_BYTEA_PP(0));
	pg_crc32c crc;

	INIT_CRC32C(crc);
	COMP_CRC32C(crc, input.data, input.size);
	FIN_CRC32C(crc);
	PG_RETURN_BYTEA_P(cstring_to_text_with_len((const char *) &crc, sizeof(crc)));
}

/*
 * Makes a note the backend's activity, which the postmaster logs if the backend dies, and has a
 * signal end the backend if it hangs before the next call.  NULL ends the watch.
 */
PG_FUNCTION_INFO_V1(fuzz_watch);
Datum
fuzz_watch(PG_FUNCTION_ARGS)
{
	const struct itimerval timer = {.it_value.tv_sec = PG_ARGISNULL(0) ? 0 : HANG_SECONDS};

	if (!PG_ARGISNULL(0))
		pgstat_report_activity(STATE_RUNNING, text_to_cstring(PG_GETARG_TEXT_PP(0)));
	setitimer(ITIMER_VIRTUAL, &timer, NULL);
	PG_RETURN_VOID();
}

/* A statement timeout that starts now; 0 withdraws it. */
PG_FUNCTION_INFO_V1(fuzz_cancel_after);
Datum
fuzz_cancel_after(PG_FUNCTION_ARGS)
{
	if (PG_GETARG_INT32(0) > 0)
		enable_timeout_after(STATEMENT_TIMEOUT, PG_GETARG_INT32(0));
	else
		disable_timeout(STATEMENT_TIMEOUT, true);
	PG_RETURN_VOID();
}

/* A transition function that takes in a partial state, as the leader of a parallel plan does. */
PG_FUNCTION_INFO_V1(fuzz_merge);
Datum
fuzz_merge(PG_FUNCTION_ARGS)
{
	LOCAL_FCINFO(call, 2);
	FmgrInfo function;

	InitFunctionCallInfoData(*call, &function, 2, InvalidOid, fcinfo->context, NULL);
	fmgr_info(PG_GETARG_OID(1), &function);
	call->args[0] = fcinfo->args[3];
	call->args[1] = (NullableDatum){0};
	call->args[1].value = FunctionCallInvoke(call);

	fmgr_info(PG_GETARG_OID(2), &function);
	call->args[0] = fcinfo->args[0];

	const Datum state = FunctionCallInvoke(call);

	fcinfo->isnull = call->isnull;
	return state;
}
