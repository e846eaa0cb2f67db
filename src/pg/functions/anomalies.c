/*
 * anomalies.c
 *	  mts_anomaly_profile and mts_anomalies, against a detector or against the series itself.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "anomaly/anomalies.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "pg/common/call.h"
#include "pg/common/number_array.h"
#include "pg/functions/grid_columns.h"
#include "pg/type/series_datum.h"
#include "search/alignment.h"
#include "methods/detector/detector.h"
#include "pg/model/model_cache.h"

/* The series of a call, and what judges it. */
typedef struct Subject
{
	Series series;
	EvenGrid grid;
	Inspection inspection;
} Subject;

/* The series is the first argument, or follows a model.  Returns false if its data are bad. */
static bool
read_subject(FunctionCallInfo fcinfo, bool has_model, Subject *subject)
{
	subject->series = PG_GETARG_SERIES(has_model);
	if (!has_model)
	{
		subject->grid = grid_of(&subject->series);
		subject->inspection = inspection_of_itself(&subject->grid);
		return true;
	}

	const Model *model = model_of_call(fcinfo);

	if (model->extractor.method != &detector_method)
		raise_error(ERROR_PARAMETER, "Use mts_fit_detector, or mts_anomaly for a whole series.",
		            "the model is %s, not %s", model->task->noun, detection_task.noun);

	const Answer answer = model_prepare(model, &subject->series);

	raise_if_mistake(answer.problem);
	if (answer.problem.message != NULL)
		return false;
	subject->grid = answer.grid;
	subject->inspection = detector_inspection(&model->extractor, &answer.sample);
	return true;
}

PG_FUNCTION_INFO_V1(mts_anomaly_profile);
Datum
mts_anomaly_profile(PG_FUNCTION_ARGS)
{
	Subject subject;

	if (!read_subject(fcinfo, PG_NARGS() > 1, &subject))
		PG_RETURN_NULL();

	const int64 n_steps = subject.grid.series.length;
	const int count = (int) subject.series.length;
	const float *scores =
	    detector_profile(subject.inspection.detector, &subject.inspection.recording);
	ArrayType *array = number_array_create(FLOAT8OID, 1, &count);
	double *elements = (double *) ARR_DATA_PTR(array);
	double *on_grid = subject.grid.steps_before == NULL ? elements : NEW_ARRAY(n_steps, double);
	bool any_missing = false;

	for (int64 step = 0; step < n_steps; step++)
	{
		on_grid[step] = scores[step];
		any_missing |= isnan(scores[step]);
		check_cancel_at(step);
	}
	if (on_grid != elements)
		grid_spread_to_steps(&subject.grid, on_grid, n_steps, elements);
	if (any_missing)
		number_array_drop_nans(array);
	PG_RETURN_ARRAYTYPE_P(array);
}

PG_FUNCTION_INFO_V1(mts_anomalies);
Datum
mts_anomalies(PG_FUNCTION_ARGS)
{
	enum
	{
		RANK,
		SPAN,
		SCORE = SPAN + SPAN_COLUMNS,
		CHANNEL,
		DESCRIPTION,
		N_COLUMNS
	};

	const int64 k = count_argument(fcinfo, PG_NARGS() - 1);
	Subject subject;

	start_result_rows(fcinfo);
	if (!read_subject(fcinfo, PG_NARGS() > 2, &subject))
		return (Datum) 0;

	const Anomalies anomalies = anomalies_find(&subject.inspection, k);

	for (int32 i = 0; i < anomalies.count; i++)
	{
		const Anomaly *anomaly = &anomalies.items[i];
		Datum values[N_COLUMNS] = {
		    [RANK] = Int32GetDatum(i + 1),
		    [SCORE] = Float8GetDatum(anomaly->score),
		    [CHANNEL] = CStringGetTextDatum(
		        channel_label(&subject.inspection.schema->channels, anomaly->channel)),
		    [DESCRIPTION] = CStringGetTextDatum(anomaly->description),
		};
		bool nulls[N_COLUMNS] = {0};

		grid_span_columns(&subject.series, &subject.grid, anomaly->first, anomaly->last,
		                  values + SPAN, nulls + SPAN);
		put_result_row(fcinfo, values, nulls);
	}
	return (Datum) 0;
}
