/*
 * trial.c
 *	  Fits a model to some rows of a source, and measures models on others.
 */
#include "postgres.h"

#include "portability/instr_time.h"
#include "utils/memutils.h"

#include "base/memory.h"
#include "dataset/assemble.h"
#include "model/judge.h"
#include "pg/common/aggregate.h"
#include "pg/common/compat.h"
#include "pg/common/host.h"
#include "pg/model/model_cache.h"
#include "pg/model/model_datum.h"
#include "pg/table/live_windows.h"
#include "pg/table/trial.h"
#include "validate/fit_groups.h"
#include "validate/seen.h"

typedef struct Fitting
{
	const Source *source;
	const FitRequest *request;
	uint64 *groups;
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
	const TrainingRow row = training_row_for(&fitting->request->method->input, series);
	MemoryContext caller = MemoryContextSwitchTo(fitting->context);

	row_store_add(&fitting->rows, row,
	              (RowTags){examples_label(examples, example), examples->items[example].target,
	                        fitting->groups[example]});
	MemoryContextSwitchTo(caller);
}

static void
add_stretch(const int32 *examples, const WindowBatch *batch, void *arg)
{
	add_row(examples[0], &batch->stretch, arg);
}

static void
fit_rows(void *arg)
{
	Fitting *fitting = arg;

	fitting->model = writer_start();
	model_fit(fitting->request, &fitting->rows, &fitting->model);
}

Fitted
trial_fit(const Source *source, const bool *chosen, const FitRequest *request)
{
	FitRequest timed = *request;
	Fitting fitting = {source, &timed, fit_groups_of(&source->examples, chosen),
	                   fit_context_create(CurrentMemoryContext)};
	instr_time start;
	instr_time elapsed;

	INSTR_TIME_SET_CURRENT(start);
	timed.durations = durations_of(&source->examples);
	if (request->method->steps != NULL)
		source_visit_stretches(source, chosen, 0, add_stretch, &fitting);
	else
		source_visit(source, chosen, add_row, &fitting);

	MemoryContext caller = MemoryContextSwitchTo(fitting.context);

	run_with_progress(fit_rows, &fitting);
	MemoryContextSwitchTo(caller);

	Fitted fitted = {model_to_bytea(&fitting.model), .n_skipped = fitting.rows.n_skipped,
	                 .skipped_because = skipped_rows_text(&fitting.rows)};

	MemoryContextDelete(fitting.context);
	mem_free(fitting.groups);
	INSTR_TIME_SET_CURRENT(elapsed);
	INSTR_TIME_SUBTRACT(elapsed, start);
	fitted.seconds = INSTR_TIME_GET_DOUBLE(elapsed);
	fitted.model = model_from_bytea(fitted.bytes);
	return fitted;
}

Dictionary
trial_known_labels(const Model *model)
{
	Dictionary labels = {0};

	for (int32 k = 0; k < model->schema.n_labels; k++)
		dictionary_add(&labels, model->schema.labels[k]);
	return labels;
}

static void
count_unscored(Predicting *predicting, Problem problem)
{
	Predictions *predictions = &predicting->predictions;

	if (predictions->n_unscored++ == 0 ||
	    (predictions->problem.is_bad_data && !problem.is_bad_data))
		predictions->problem =
		    (Problem){problem.code, MemoryContextStrdup(predicting->context, problem.message),
		              MemoryContextStrdup(predicting->context, problem.hint), problem.is_bad_data};
}

/* A row may have been put on another grid, and so may the windows, by a live version. */
static void
predict_stretch(const int32 *examples, const WindowBatch *batch, void *arg)
{
	Predicting *predicting = arg;
	Predictions *predictions = &predicting->predictions;
	const StepScores steps = model_score_steps(predicting->model, &batch->stretch);

	for (int32 w = 0; w < batch->count; w++)
	{
		if (steps.problem.message != NULL)
		{
			count_unscored(predicting, steps.problem);
			continue;
		}

		const int64 offset = batch->windows[w].offset;
		const int64 first = offset * steps.sample.length / batch->stretch.length;
		const int64 end =
		    (offset + batch->window_steps) * steps.sample.length / batch->stretch.length;
		const StepTally tally = steps_tally(&steps, first, end - first);

		predictions->values[examples[w]] = (double) tally.n_alarms / Max(tally.n_scored, 1);
		predictions->made[examples[w]] = true;
		predictions->count++;
	}
}

static void
predict_row(int32 example, const Series *series, void *arg)
{
	Predicting *predicting = arg;
	Predictions *predictions = &predicting->predictions;
	const Model *model = predicting->model;
	const Answer answer = model_answer(model, series);

	if (answer.problem.message != NULL)
	{
		count_unscored(predicting, answer.problem);
		return;
	}
	if (model->task->value != NULL)
		predictions->values[example] = answer_value(model, &answer);
	else
		predictions->labels[example] = model->schema.labels[answer_label(model, &answer)];
	if (model->task->clarity != NULL)
		predictions->values[example] = model->task->clarity(model->calibration, answer.scores);
	predictions->made[example] = true;
	predictions->count++;
}

static Predicting
start_predicting(const Source *source, const Model *model)
{
	Predicting predicting = {model, CurrentMemoryContext,
	                         predictions_start(source->examples.count)};

	predicting.predictions.channels = &model->schema.channels;
	predicting.predictions.known_labels = trial_known_labels(model);
	return predicting;
}

Predictions
trial_predict(const Source *source, const bool *chosen, const Model *model)
{
	const StepScorer *scorer = model->extractor.method->steps;
	Predicting predicting = start_predicting(source, model);

	if (scorer == NULL)
		source_visit(source, chosen, predict_row, &predicting);
	else
	{
		predicting.predictions.false_alarms = option_real(&model->options, scorer->rate_option);
		source_visit_stretches(source, chosen, model_reach(model), predict_stretch, &predicting);
	}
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

/* As trial_predict(), on the windows that the model itself would cut. */
static Predictions
predict_own_windows(const Source *source, const bool *chosen, const Model *model)
{
	Predicting predicting = start_predicting(source, model);
	Predictions *predictions = &predicting.predictions;

	if (memchr(chosen, true, source->examples.count) == NULL)
		return *predictions;
	source_visit_other_windows(source, model->recipe, chosen, predict_row, &predicting);
	if (predictions->count + predictions->n_unscored == 0)
		predictions->problem.message = "none of its own windows that end with them is whole";
	return *predictions;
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

	if (source->task->criterion->consult_live != NULL)
		held_out = memset(NEW_ARRAY(source->examples.count, bool), true, source->examples.count);

	const Model *model = model_of_value(first_row_column(2).value);
	const bool *new_rows = rows_new_to_live(&source->examples, held_out, seen);

	error_context_stack = blame.previous;
	live->has_record = !seen.isnull;
	live->has_other_task = model->task != source->task;
	if (!live->has_other_task)
		live->predictions = source_has_other_windows(source, model->recipe)
		                        ? predict_own_windows(source, new_rows, model)
		                        : trial_predict(source, new_rows, model);
	return live;
}

const Model *
trial_predecessor(const Task *task, const NamedModel *named)
{
	if (task->invent_labels == NULL ||
	    run_on_name(named, "SELECT version, model FROM %s WHERE" OF_NAME "AND live", 0) == 0)
		return NULL;

	int32 version = DatumGetInt32(first_row_column(1).value);
	ErrorContextCallback blame = {error_context_stack, blame_live_version, &version};

	error_context_stack = &blame;

	const Model *model = model_of_value(first_row_column(2).value);

	error_context_stack = blame.previous;
	return model->task == task ? model : NULL;
}
