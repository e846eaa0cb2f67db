/*
 * label.c
 *	  Reads an argument of any type as a label or as a target.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/common/call.h"
#include "pg/common/label.h"

/* A cast can differ from the output function: true::text is "true", but it prints as "t". */
void
label_reader_prepare(LabelReader *reader, Oid type, MemoryContext context)
{
	Oid function;
	bool is_varlena;

	reader->by_cast =
	    find_coercion_pathway(TEXTOID, type, COERCION_EXPLICIT, &function) == COERCION_PATH_FUNC &&
	    get_func_nargs(function) == 1;
	if (!reader->by_cast)
		getTypeOutputInfo(type, &function, &is_varlena);
	fmgr_info_cxt(function, &reader->function, context);
	reader->type = type;
}

char *
label_of_datum(LabelReader *reader, Datum value, Oid collation)
{
	if (reader->by_cast)
		return TextDatumGetCString(FunctionCall1Coll(&reader->function, collation, value));
	return OutputFunctionCall(&reader->function, value);
}

static void
prepare_reader(FunctionCallInfo fcinfo, int argument, LabelReader *reader)
{
	if (!OidIsValid(reader->type))
		label_reader_prepare(reader, argument_type(fcinfo, argument), fcinfo->flinfo->fn_mcxt);
}

char *
label_argument(FunctionCallInfo fcinfo, int argument, LabelReader *reader)
{
	prepare_reader(fcinfo, argument, reader);
	return label_of_datum(reader, PG_GETARG_DATUM(argument), PG_GET_COLLATION());
}

double
target_argument(FunctionCallInfo fcinfo, int argument, LabelReader *reader)
{
	prepare_reader(fcinfo, argument, reader);
	if (reader->type == FLOAT8OID)
		return PG_GETARG_FLOAT8(argument);
	if (reader->type == FLOAT4OID)
		return PG_GETARG_FLOAT4(argument);
	return DatumGetFloat8(
	    DirectFunctionCall1(float8in, CStringGetDatum(label_argument(fcinfo, argument, reader))));
}
