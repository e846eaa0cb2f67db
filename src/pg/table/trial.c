/*
 * trial.c
 *	  Fits a model to some rows of a source, and measures models on others.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/memory.h"
#include "pg/common/aggregate.h"
#include "pg/common/compat.h"
#include "pg/common/host.h"
#include "pg/model/model_cache.h"
#include "pg/model/model_datum.h"
#include "pg/table/trial.h"
#include "validate/seen.h"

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

static void
add_row(int32 example, const Series *series, void *arg)
{
	Fitting *fitting = arg;
	const Examples *examples = &fitting->source->examples;
	const TrainingRow row = training_row_of(series);

	MemoryContextSwitchTo(fitting->context);
	row_store_add(&fitting->rows, row,
	              (RowTags){examples_label(examples, example), examples->items[example].target,
	                        examples->items[example].group});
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
	const Answer answer = model_answer(model, series);
	const Problem problem = answer.problem;

	if (problem.message != NULL)
	{
		if (predictions->problem.message == NULL)
			predictions->problem =
			    (Problem){problem.code, MemoryContextStrdup(predicting->context, problem.message),
			              MemoryContextStrdup(predicting->context, problem.hint)};
		return;
	}
	if (model->task->value != NULL)
		predictions->values[example] = answer_value(model, &answer);
	else
		predictions->labels[example] = model->schema.labels[answer_label(model, &answer)];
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

/* Without a record of what the live version saw, all held-out rows are used, in its favour. */
static const bool *
rows_new_to_live(const Examples *examples, const bool *held_out, NullableDatum seen)
{
	if (seen.isnull)
		return held_out;

	Reader record = reader_of_bytea(DatumGetByteaPP(seen.value));
	bool *flags = seen_flags(&record, examples);

	for (int32 i = 0; i < examples->count; i++)
		flags[i] = held_out[i] && !flags[i];
	return flags;
}

/* Damage to either column reads as damage to a model, which would be taken for the new one. */
static void
blame_live_version(void *arg)
{
	errcontext("reading the columns \"model\" and \"seen\" of live version %d in mts_models",
	           *(const int32 *) arg);
}

const Incumbent *
trial_of_live_version(const Source *source, const bool *held_out, const NamedModel *named)
{
	if (run_on_name(named, "SELECT version, model, seen FROM %s WHERE" OF_NAME "AND live", 0) == 0)
		return NULL;

	Incumbent *live = NEW(Incumbent);
	const NullableDatum seen = first_row_column(3);
	ErrorContextCallback blame = {error_context_stack, blame_live_version, &live->version};

	live->version = DatumGetInt32(first_row_column(1).value);
	error_context_stack = &blame;

	const Model *model = model_of_value(first_row_column(2).value);
	const bool *new_rows = rows_new_to_live(&source->examples, held_out, seen);

	error_context_stack = blame.previous;
	live->has_record = !seen.isnull;
	live->has_other_task = model->task != source->task;
	if (!live->has_other_task)
		live->predictions = trial_predict(source, new_rows, model);
	return live;
}
