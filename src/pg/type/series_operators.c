/*
 * series_operators.c
 *	  Comparison and hashing of the type mts.
 */
#include "postgres.h"

#include "base/host.h"
#include "pg/type/series_datum.h"
#include "series/order.h"

/* Sorts and indexes do not free what their support functions allocate, hence the scopes. */
static int
compare_arguments(FunctionCallInfo fcinfo)
{
	MemoryScope *scope = scope_enter();
	const Series a = PG_GETARG_SERIES(0);
	const Series b = PG_GETARG_SERIES(1);
	const int result = series_compare(&a, &b);

	scope_leave(scope);
	return result;
}

static uint64
hash_datum(Datum datum, uint64 seed)
{
	MemoryScope *scope = scope_enter();
	const Series series = series_from_datum(datum);
	const uint64 hash = series_hash(&series, seed);

	scope_leave(scope);
	return hash;
}

PG_FUNCTION_INFO_V1(mts_eq);
Datum
mts_eq(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) == 0);
}

PG_FUNCTION_INFO_V1(mts_ne);
Datum
mts_ne(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) != 0);
}

PG_FUNCTION_INFO_V1(mts_lt);
Datum
mts_lt(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) < 0);
}

PG_FUNCTION_INFO_V1(mts_le);
Datum
mts_le(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) <= 0);
}

PG_FUNCTION_INFO_V1(mts_gt);
Datum
mts_gt(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) > 0);
}

PG_FUNCTION_INFO_V1(mts_ge);
Datum
mts_ge(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) >= 0);
}

PG_FUNCTION_INFO_V1(mts_cmp);
Datum
mts_cmp(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT32(compare_arguments(fcinfo));
}

PG_FUNCTION_INFO_V1(mts_hash);
Datum
mts_hash(PG_FUNCTION_ARGS)
{
	PG_RETURN_UINT32((uint32) hash_datum(PG_GETARG_DATUM(0), 0));
}

PG_FUNCTION_INFO_V1(mts_hash_extended);
Datum
mts_hash_extended(PG_FUNCTION_ARGS)
{
	PG_RETURN_UINT64(hash_datum(PG_GETARG_DATUM(0), PG_GETARG_INT64(1)));
}
