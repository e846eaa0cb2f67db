/*
 * soft_errors.c
 *	  Turns the errors of a parser into soft errors, which PostgreSQL has from version 16 on.
 *
 * The parsers lie partly in the core, whose errors do not return.  So an error is caught here, and
 * saved if it is about the input.  Any other, such as a cancel or a lack of memory, goes on.
 */
#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#endif

#include "pg/common/soft_errors.h"

#if PG_VERSION_NUM >= 160000
static Datum
parse_or_save_error(char *text, Datum (*parse)(char *text), Node *saved_error)
{
	MemoryContext context = CurrentMemoryContext;
	volatile Datum result = 0;

	PG_TRY();
	{
		result = parse(text);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);

		const ErrorData *error = CopyErrorData();

		if (ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION &&
		    error->sqlerrcode != ERRCODE_PROGRAM_LIMIT_EXCEEDED)
			PG_RE_THROW();
		FlushErrorState();
		errsave(saved_error, errcode(error->sqlerrcode), errmsg_internal("%s", error->message),
		        error->hint != NULL ? errhint("%s", error->hint) : 0);
	}
	PG_END_TRY();
	return result;
}
#endif

Datum
parse_with_soft_errors(FunctionCallInfo fcinfo, Datum (*parse)(char *text))
{
#if PG_VERSION_NUM >= 160000
	if (fcinfo->context != NULL && IsA(fcinfo->context, ErrorSaveContext))
		return parse_or_save_error(PG_GETARG_CSTRING(0), parse, fcinfo->context);
#endif
	return parse(PG_GETARG_CSTRING(0));
}
