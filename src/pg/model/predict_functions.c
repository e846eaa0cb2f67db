/*
 * predict_functions.c
 *	  The functions of a model and a series.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "pg/common/call.h"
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
	const Problem problem = model_check(model_of_call(fcinfo), &series);

	if (problem.message == NULL)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text(problem.message));
}
