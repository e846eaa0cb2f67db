/*
 * score_values.c
 *	  mts_score_values: how near predicted values are to their targets.
 */
#include "postgres.h"

#include <math.h>

#include "base/error.h"
#include "pg/common/aggregate.h"
#include "pg/common/compat.h"
#include "pg/common/json_builder.h"
#include "validate/scores.h"

/* The aggregate's state, which is created if need be. */
static Residuals *
residuals_state(FunctionCallInfo fcinfo)
{
	return PG_ARGISNULL(0) ? MemoryContextAllocZero(state_context(fcinfo), sizeof(Residuals))
	                       : (void *) PG_GETARG_POINTER(0);
}

static Datum
unchanged_state(FunctionCallInfo fcinfo)
{
	fcinfo->isnull = PG_ARGISNULL(0);
	return PG_GETARG_DATUM(0);
}

PG_FUNCTION_INFO_V1(mts_score_values_transition);
Datum
mts_score_values_transition(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1) || PG_ARGISNULL(2) || isnan(PG_GETARG_FLOAT8(1)) ||
	    isnan(PG_GETARG_FLOAT8(2)))
		return unchanged_state(fcinfo);

	Residuals *total = residuals_state(fcinfo);

	residuals_add(total, PG_GETARG_FLOAT8(1), PG_GETARG_FLOAT8(2));
	PG_RETURN_POINTER(total);
}

PG_FUNCTION_INFO_V1(mts_score_values_serialize);
Datum
mts_score_values_serialize(PG_FUNCTION_ARGS)
{
	Writer out = state_writer_start();

	write_bytes(&out, PG_GETARG_POINTER(0), sizeof(Residuals));
	PG_RETURN_BYTEA_P(state_writer_finish(&out));
}

PG_FUNCTION_INFO_V1(mts_score_values_combine);
Datum
mts_score_values_combine(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);

	Reader *in = (Reader *) PG_GETARG_POINTER(1);
	const Residuals *more =
	    (const Residuals *) read_doubles(in, sizeof(Residuals) / sizeof(double));

	read_end(in);
	if (more->count < 1 || more->squares_about_mean < 0 || more->squared_errors < 0 ||
	    more->absolute_errors < 0)
		reader_fail(in, "a sum is out of range");

	Residuals *total = residuals_state(fcinfo);

	residuals_merge(total, more);
	PG_RETURN_POINTER(total);
}

PG_FUNCTION_INFO_V1(mts_score_values_final);
Datum
mts_score_values_final(PG_FUNCTION_ARGS)
{
	const Settings scores = residuals_scores((const Residuals *) PG_GETARG_POINTER(0));

	PG_RETURN_JSONB_P(json_from_settings(&scores));
}
