/*
 * scan_bounds.c
 *	  Turns the positions between which a table is read into a condition of the query.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "pg/readings/scan.h"

/* The bound has a type that the column's index can be searched by. */
static void
add_bound(StringInfo clause, ParamListInfo parameters, Form_pg_attribute time, const char *operator,
          double position)
{
	const Oid type = getBaseType(time->atttypid);
	ParamExternData bound = {Float8GetDatum(position), false, PARAM_FLAG_CONST, FLOAT8OID};

	if (!(fabs(position) < 0x1p62))
		return;
	if (axis_is_time(scan_axis_kind(time)))
	{
		bound.value = TimestampGetDatum(place_of_position(AXIS_TIMESTAMP, position).time);
		bound.ptype = type == DATEOID ? TIMESTAMPOID : type;
	}
	else if (type == NUMERICOID)
	{
		bound.value = DirectFunctionCall1(float8_numeric, bound.value);
		bound.ptype = NUMERICOID;
	}
	else if (type != FLOAT4OID && type != FLOAT8OID)
	{
		bound.value = Int64GetDatum(llrint(position));
		bound.ptype = INT8OID;
	}
	parameters->params[parameters->numParams++] = bound;
	appendStringInfo(clause, " %s %s OPERATOR(pg_catalog.%s) $%d",
	                 parameters->numParams == 1 ? "WHERE" : "AND",
	                 quote_identifier(NameStr(time->attname)), operator, parameters->numParams);
}

char *
scan_bounds_sql(ParamListInfo parameters, Form_pg_attribute time, double from, double to)
{
	StringInfo clause = makeStringInfo();

	parameters->numParams = 0;
	add_bound(clause, parameters, time, ">=", from);
	add_bound(clause, parameters, time, "<=", to);
	return clause->data;
}
