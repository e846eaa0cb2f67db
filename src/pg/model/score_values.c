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

typedef struct Errors
{
	double count;
	double mean; /* of the targets */
	double squares_about_mean;
	double squared_errors;
	double absolute_errors;
} Errors;

/* Pools the targets' squares by Chan's formula, which no offset can cancel. */
static Datum
add_errors(FunctionCallInfo fcinfo, const Errors *more)
{
	Errors *total = PG_ARGISNULL(0) ? NULL : (Errors *) PG_GETARG_POINTER(0);

	if (more != NULL && total == NULL)
		total =
		    memcpy(MemoryContextAlloc(state_context(fcinfo), sizeof(Errors)), more, sizeof(Errors));
	else if (more != NULL)
	{
		const double shift = more->mean - total->mean;
		const double share = more->count / (total->count + more->count);

		total->squares_about_mean +=
		    more->squares_about_mean + shift * shift * total->count * share;
		total->mean += shift * share;
		total->count += more->count;
		total->squared_errors += more->squared_errors;
		total->absolute_errors += more->absolute_errors;
	}
	if (total != NULL && !isfinite(total->squares_about_mean + total->squared_errors))
		raise_error(ERROR_OUT_OF_RANGE, "Filter out infinite values, or scale the targets down.",
		            "the squares of the targets or of their errors overflow");
	fcinfo->isnull = total == NULL;
	PG_RETURN_POINTER(total);
}

PG_FUNCTION_INFO_V1(mts_score_values_transition);
Datum
mts_score_values_transition(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1) || PG_ARGISNULL(2) || isnan(PG_GETARG_FLOAT8(1)) ||
	    isnan(PG_GETARG_FLOAT8(2)))
		return add_errors(fcinfo, NULL);

	const double error = PG_GETARG_FLOAT8(2) - PG_GETARG_FLOAT8(1);

	return add_errors(fcinfo, &(Errors){1, PG_GETARG_FLOAT8(1), 0, error * error, fabs(error)});
}

PG_FUNCTION_INFO_V1(mts_score_values_serialize);
Datum
mts_score_values_serialize(PG_FUNCTION_ARGS)
{
	Writer out = state_writer_start();

	write_bytes(&out, PG_GETARG_POINTER(0), sizeof(Errors));
	PG_RETURN_BYTEA_P(state_writer_finish(&out));
}

PG_FUNCTION_INFO_V1(mts_score_values_combine);
Datum
mts_score_values_combine(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1))
		return add_errors(fcinfo, NULL);

	Reader *in = (Reader *) PG_GETARG_POINTER(1);
	const Errors *more = (const Errors *) read_doubles(in, sizeof(Errors) / sizeof(double));

	read_end(in);
	if (more->count < 1 || more->squares_about_mean < 0 || more->squared_errors < 0 ||
	    more->absolute_errors < 0)
		reader_fail(in, "a sum is out of range");
	return add_errors(fcinfo, more);
}

PG_FUNCTION_INFO_V1(mts_score_values_final);
Datum
mts_score_values_final(PG_FUNCTION_ARGS)
{
	const Errors *errors = (const Errors *) PG_GETARG_POINTER(0);
	JsonBuilder json = {0};

	json_open_object(&json, NULL);
	json_add_number(&json, "rows", errors->count);
	json_add_number(&json, "rmse", sqrt(errors->squared_errors / errors->count));
	json_add_number(&json, "mae", errors->absolute_errors / errors->count);
	json_add_number(&json, "r2",
	                errors->squares_about_mean > 0
	                    ? 1 - errors->squared_errors / errors->squares_about_mean
	                    : NAN);
	json_add_number(&json, "baseline", sqrt(errors->squares_about_mean / errors->count));
	json_close_object(&json);
	PG_RETURN_JSONB_P(json_result(&json));
}
