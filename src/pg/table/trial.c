/*
 * trial.c
 *	  Fits a model to some rows of a source, and measures models on others.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/memory.h"
#include "pg/common/call.h"
#include "pg/common/host.h"
#include "pg/model/model_datum.h"
#include "pg/registry/model_table.h"
#include "pg/table/trial.h"

typedef struct Fitting
{
	const Source *source;
	const FitRequest *request;
	MemoryContext context;
	RowStore rows;
	Writer model;
} Fitting;

typedef struct Predicting
{
	const Model *model;
	MemoryContext context;
	Predictions predictions;
} Predicting;

static const char *
label_of(const Source *source, int32 example)
{
	return source->task == TASK_CLASSIFICATION
	           ? source->labels.words[source->examples.items[example].label]
	           : NULL;
}

static void
add_row(int32 example, const Series *series, void *arg)
{
	Fitting *fitting = arg;

	MemoryContextSwitchTo(fitting->context);
	row_store_add(&fitting->rows, series, label_of(fitting->source, example),
	              fitting->source->examples.items[example].target);
}

static void
fit_rows(void *arg)
{
	Fitting *fitting = arg;

	fitting->model = writer_start();
	model_fit(fitting->request, &fitting->rows, &fitting->model);
}

bytea *
trial_fit(const Source *source, const bool *chosen, const FitRequest *request)
{
	Fitting fitting = {source, request, fit_context_create(CurrentMemoryContext)};

	source_visit(source, chosen, add_row, &fitting);

	MemoryContext caller = MemoryContextSwitchTo(fitting.context);

	run_with_progress(fit_rows, &fitting);
	MemoryContextSwitchTo(caller);

	bytea *model = model_to_bytea(&fitting.model);

	MemoryContextDelete(fitting.context);
	return model;
}

static void
predict_row(int32 example, const Series *series, void *arg)
{
	Predicting *predicting = arg;
	Predictions *predictions = &predicting->predictions;
	const Model *model = predicting->model;
	const Problem problem = model_check(model, series);

	if (problem.message != NULL)
	{
		if (predictions->problem.message == NULL)
			predictions->problem =
			    (Problem){problem.code, MemoryContextStrdup(predicting->context, problem.message),
			              MemoryContextStrdup(predicting->context, problem.hint)};
		return;
	}
	if (model->schema.task == TASK_REGRESSION)
		predictions->values[example] = model_predict_value(model, series);
	else
		predictions->labels[example] = model->schema.labels[model_predict(model, series)];
	predictions->made[example] = true;
	predictions->count++;
}

Predictions
trial_predict(const Source *source, const bool *chosen, const Model *model)
{
	const int32 count = source->examples.count;
	Predicting predicting = {
	    model,
	    CurrentMemoryContext,
	    {NEW_ZEROS(count, bool), 0, NEW_ARRAY(count, const char *), NEW_ARRAY(count, double)},
	};

	source_visit(source, chosen, predict_row, &predicting);
	return predicting.predictions;
}

const char *
trial_sole_label(const Source *source, const bool *chosen)
{
	const char *sole = NULL;

	for (int32 i = 0; i < source->examples.count; i++)
	{
		if (!chosen[i])
			continue;
		if (sole != NULL && sole != label_of(source, i))
			return NULL;
		sole = label_of(source, i);
	}
	return sole;
}

Jsonb *
trial_score(FunctionCallInfo fcinfo, const Source *source, const bool *chosen,
            const Predictions *predictions)
{
	const bool regression = source->task == TASK_REGRESSION;
	const Oid type = regression ? FLOAT8OID : TEXTOID;
	ArrayBuildState *truths = initArrayResult(type, CurrentMemoryContext, false);
	ArrayBuildState *answers = initArrayResult(type, CurrentMemoryContext, false);

	for (int32 i = 0; i < source->examples.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!chosen[i])
			continue;
		accumArrayResult(truths,
		                 regression ? Float8GetDatum(source->examples.items[i].target)
		                            : CStringGetTextDatum(label_of(source, i)),
		                 false, type, CurrentMemoryContext);
		accumArrayResult(answers,
		                 regression ? Float8GetDatum(predictions->values[i])
		                            : CStringGetTextDatum(predictions->labels[i]),
		                 false, type, CurrentMemoryContext);
	}

	const char *query =
	    psprintf("SELECT %s(truth, answer) "
	             "FROM (SELECT pg_catalog.unnest($1), pg_catalog.unnest($2)) pairs(truth, answer)",
	             extension_object(fcinfo, regression ? "mts_score_values" : "mts_score"));
	Oid types[] = {get_array_type(type), get_array_type(type)};
	Datum values[] = {makeArrayResult(truths, CurrentMemoryContext),
	                  makeArrayResult(answers, CurrentMemoryContext)};
	MemoryContext caller = CurrentMemoryContext;
	const int result = SPI_execute_with_args(query, lengthof(values), types, values, NULL, true, 0);

	if (result != SPI_OK_SELECT)
		elog(ERROR, "scoring failed: %s", SPI_result_code_string(result));
	MemoryContextSwitchTo(caller);
	return DatumGetJsonbP(first_row_column(1).value);
}
