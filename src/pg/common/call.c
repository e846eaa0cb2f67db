/*
 * call.c
 *	  What a SQL function learns from its call, and how it returns rows.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/tuplestore.h"

#include "base/error.h"
#include "pg/common/call.h"

Oid
argument_type(FunctionCallInfo fcinfo, int argument)
{
	const Oid type = get_fn_expr_argtype(fcinfo->flinfo, argument);

	if (!OidIsValid(type))
		elog(ERROR, "could not determine the type of argument %d", argument + 1);
	return getBaseType(type);
}

Datum
required_argument(FunctionCallInfo fcinfo, int argument, const char *what)
{
	Assert(argument < PG_NARGS());
	if (PG_ARGISNULL(argument))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
		        errmsg("the argument \"%s\" must not be NULL", what),
		        errhint("If it comes from a subquery or an aggregate, check that there are rows."));
	return PG_GETARG_DATUM(argument);
}

char *
required_text(FunctionCallInfo fcinfo, int argument, const char *what)
{
	return TextDatumGetCString(required_argument(fcinfo, argument, what));
}

void *
call_site_cache(FunctionCallInfo fcinfo, Size size)
{
	FmgrInfo *flinfo = fcinfo->flinfo;

	if (flinfo->fn_extra == NULL)
		flinfo->fn_extra = MemoryContextAllocZero(flinfo->fn_mcxt, size);
	return flinfo->fn_extra;
}

const char *
extension_object(FunctionCallInfo fcinfo, const char *name)
{
	return quote_qualified_identifier(
	    get_namespace_name(get_func_namespace(fcinfo->flinfo->fn_oid)), name);
}

/* The caller's row type is used, because looking it up would leak memory with each call. */
void
start_result_rows(FunctionCallInfo fcinfo)
{
	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
}

void
put_result_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls)
{
	const ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	CHECK_FOR_INTERRUPTS();
	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

int64_t
count_argument(FunctionCallInfo fcinfo, int argument)
{
	const int64_t k = PG_GETARG_INT64(argument);

	if (k < 0)
		raise_error(ERROR_PARAMETER, "k is the most rows to return.",
		            "k cannot be negative, but is %lld", (long long) k);
	return k;
}
