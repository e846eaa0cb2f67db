/*
 * predict_functions.c
 *	  The functions of a model and a series.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "pg/common/compat.h"
#include "pg/common/json_builder.h"
#include "pg/common/number_array.h"
#include "pg/model/model_cache.h"
#include "pg/type/series_datum.h"

/* jsonb has no exponents, so an unrounded 1e-200 would print with 200 zeros. */
#define PROBABILITY_SCALE 1e9

/* Returns false, for a NULL result, if the series' data are bad.  A wrong call is an error. */
static bool
try_answer(const Model *model, const Series *series, Answer *answer)
{
	*answer = model_answer(model, series);
	raise_if_mistake(answer->problem);
	return answer->problem.message == NULL;
}

PG_FUNCTION_INFO_V1(mts_predict);
Datum
mts_predict(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(1);
	const Model *model = model_of_call(fcinfo);
	Answer answer;

	model_require_labels(model);
	if (!try_answer(model, &series, &answer))
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text(model->schema.labels[answer_label(model, &answer)]));
}

PG_FUNCTION_INFO_V1(mts_predict_proba);
Datum
mts_predict_proba(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(1);
	const Model *model = model_of_call(fcinfo);
	Answer answer;

	model_require_labels(model);
	if (!try_answer(model, &series, &answer))
		PG_RETURN_NULL();

	const double *probabilities = answer_probabilities(model, &answer);
	JsonBuilder json = {0};

	json_open_object(&json, NULL);
	for (int32 k = 0; k < model->schema.n_labels; k++)
		json_add_number(&json, model->schema.labels[k],
		                rint(probabilities[k] * PROBABILITY_SCALE) / PROBABILITY_SCALE);
	json_close_object(&json);
	PG_RETURN_JSONB_P(json_result(&json));
}

PG_FUNCTION_INFO_V1(mts_predict_value);
Datum
mts_predict_value(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(1);
	const Model *model = model_of_call(fcinfo);
	Answer answer;

	model_require_values(model);
	if (!try_answer(model, &series, &answer))
		PG_RETURN_NULL();
	PG_RETURN_FLOAT8(answer_value(model, &answer));
}

PG_FUNCTION_INFO_V1(mts_predict_interval);
Datum
mts_predict_interval(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(1);
	const Model *model = model_of_call(fcinfo);
	const double coverage = PG_GETARG_FLOAT8(2);
	Answer answer;

	if (!(coverage > 0 && coverage < 1))
		raise_error(ERROR_PARAMETER, "For 90%, pass 0.9.",
		            "coverage must lie between 0 and 1, not %g", coverage);
	model_require_values(model);
	if (!try_answer(model, &series, &answer))
		PG_RETURN_NULL();

	const ValueRange range = answer_interval(model, &answer, coverage);
	TupleDesc row_type;

	if (isnan(range.low))
		raise_error(ERROR_UNSUPPORTED, "Fit it afresh, with rows to hold out.",
		            "the model keeps no held-out errors, so it has no intervals");
	get_call_result_type(fcinfo, NULL, &row_type);
	return HeapTupleGetDatum(heap_form_tuple(
	    BlessTupleDesc(row_type), (Datum[]){Float8GetDatum(range.low), Float8GetDatum(range.high)},
	    (bool[]){false, false}));
}

PG_FUNCTION_INFO_V1(mts_anomaly);
Datum
mts_anomaly(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(1);
	const Model *model = model_of_call(fcinfo);
	const Answer answer = model->task->remoteness != NULL ? model_answer(model, &series)
	                                                      : model_prepare(model, &series);

	raise_if_mistake(answer.problem);
	if (answer.problem.message != NULL)
		PG_RETURN_NULL();

	const double anomaly = answer_anomaly(model, &answer);

	if (isnan(anomaly))
		raise_error(ERROR_UNSUPPORTED, "Fit it afresh.",
		            "the model is from mtsmine 0.1.0, and keeps no summary of its training rows");
	PG_RETURN_FLOAT8(anomaly);
}

PG_FUNCTION_INFO_V1(mts_transform);
Datum
mts_transform(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(1);
	const Model *model = model_of_call(fcinfo);
	const int32 count = model->extractor.n_features;
	Answer answer;

	if (!try_answer(model, &series, &answer))
		PG_RETURN_NULL();

	ArrayType *array = number_array_create(FLOAT4OID, 1, &count);

	memcpy(ARR_DATA_PTR(array), answer.features, count * sizeof(float));
	PG_RETURN_ARRAYTYPE_P(array);
}

PG_FUNCTION_INFO_V1(mts_check);
Datum
mts_check(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_TEXT_P(
		    cstring_to_text(PG_ARGISNULL(0) ? "the model is NULL" : "the series is NULL"));

	const Series series = PG_GETARG_SERIES(1);
	const Problem problem = model_prepare(model_of_call(fcinfo), &series).problem;

	if (problem.message == NULL)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text(problem.message));
}
