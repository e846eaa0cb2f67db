/*
 * window_source.c
 *	  Samples the windows of a table as examples, and reports what was used and what was left out.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/memory.h"
#include "base/text.h"
#include "dataset/row_store.h"
#include "pg/common/host.h"
#include "pg/common/json_builder.h"
#include "pg/common/notice.h"
#include "pg/table/part_windows.h"
#include "pg/table/window_source.h"
#include "readings/dead_sensors.h"
#include "readings/joiner.h"
#include "readings/survey.h"

/*
 * The windows take at most one in so many parts of mtsmine.fit_memory, since the fit copies them
 * and has its own needs.  Each is also charged for its labels, scores and places in folds.
 */
#define PARTS_OF_FIT_MEMORY 4
#define BYTES_BESIDE_WINDOW 1024

/* Windows that will be joined are sampled in runs of so many steps, or less to get enough runs. */
#define STEPS_IN_RUN 16384
#define LEAST_RUNS 64

/* The reasons to leave out a sound window are counted after the faults. */
#define NO_ANSWER N_WINDOW_FAULTS
#define DEAD_SENSOR (N_WINDOW_FAULTS + 1)
#define N_OMISSIONS (N_WINDOW_FAULTS + 2)

typedef struct Sampling
{
	const Task *task;
	const ReadingPlan *plan;
	MemoryContext context;
	WindowSample *sample;
	int64 n_usable;
	int64 n_omitted[N_OMISSIONS];
	const char *first_omitted[N_OMISSIONS]; /* its key and its time */
	const char *dead_channel;               /* of the first with DEAD_SENSOR */

	/* Windows that stick out of the ends of a usable key lose no reading, and need no notice. */
	int64 n_harmless;
	int32 key_number;
	bool key_is_usable;
	int64 n_before_usable;
} Sampling;

static void
count_harmless(Sampling *sampling, int32 key_number, WindowFault fault)
{
	if (key_number != sampling->key_number)
	{
		sampling->key_number = key_number;
		sampling->key_is_usable = false;
		sampling->n_before_usable = 0;
	}
	if (sampling->key_is_usable)
		sampling->n_harmless += fault == WINDOW_UNFINISHED;
	else if (fault == WINDOW_SOUND)
	{
		sampling->key_is_usable = true;
		sampling->n_harmless += sampling->n_before_usable;
	}
	else
		sampling->n_before_usable = fault == WINDOW_EARLY ? sampling->n_before_usable + 1 : 0;
}

static void
sample_batch(void *arg, const WindowBatch *batch)
{
	Sampling *sampling = arg;
	const uint64 group = key_hash(batch->key);
	const bool needs_answer = sampling->task->supervision != SUPERVISION_NONE;

	for (int32 w = 0; w < batch->count; w++)
	{
		const CutWindow *window = &batch->windows[w];
		const int omission = window->fault != WINDOW_SOUND ? (int) window->fault : NO_ANSWER;

		count_harmless(sampling, batch->key_number, window->fault);
		if (window->fault == WINDOW_SOUND && !(needs_answer && isnan(window->answer)))
		{
			sampling->n_usable++;
			window_sample_offer(sampling->sample, batch, w, group);
		}
		else if (sampling->n_omitted[omission]++ == 0)
			sampling->first_omitted[omission] = MemoryContextStrdup(
			    sampling->context,
			    key_and_place_text(batch->key, sampling->plan->recipe.axis_kind, window->start));
	}
}

/* This needs values, which only the sample has.  It keeps keys as hashes, so none can be named. */
static void
omit_dead_sensors(Sampling *sampling)
{
	const TableRecipe *recipe = &sampling->plan->recipe;
	const bool *dead =
	    windows_of_dead_sensors(sampling->sample, sampling->plan->scan->labels.count);

	if (dead == NULL)
		return;
	for (int32 i = 0; i < window_sample_count(sampling->sample); i++)
		if (dead[i] && sampling->n_omitted[DEAD_SENSOR]++ == 0)
		{
			const SampledWindow window = window_sample_get(sampling->sample, i);

			sampling->dead_channel = recipe->channels.names[window_dead_channel(&window)];
			sampling->first_omitted[DEAD_SENSOR] =
			    key_and_place_text(NULL, recipe->axis_kind, window.series.axis.start);
		}
	sampling->n_usable -= sampling->n_omitted[DEAD_SENSOR];
	window_sample_drop(sampling->sample, dead);
}

static int32
sample_capacity(const TableRecipe *recipe)
{
	const double window_bytes =
	    (double) recipe_window_steps(recipe) * recipe->channels.count * sizeof(double);
	const double capacity =
	    1024.0 * fit_memory_kb / PARTS_OF_FIT_MEMORY / (window_bytes + BYTES_BESIDE_WINDOW);

	return (int32) Min(Max(capacity, 2), MAX_TRAINING_ROWS);
}

static int32
windows_in_run(const TableRecipe *recipe)
{
	return (int32) ceil(Min(STEPS_IN_RUN * recipe->step / recipe->stride,
	                        (double) sample_capacity(recipe) / LEAST_RUNS));
}

static const char *
omission_text(const Sampling *sampling, int omission)
{
	if (omission == DEAD_SENSOR)
		return psprintf("has no values in channel \"%s\" (mts_apply shows the key)",
		                sampling->dead_channel);
	if (omission != NO_ANSWER)
		return window_fault_text((WindowFault) omission);
	return sampling->task->supervision == SUPERVISION_TARGET ? "has no target at its last reading"
	                                                         : "has no label at its last reading";
}

/* Says how many windows were left out for each reason, with the first of each; NULL if none. */
static const char *
omissions_text(const Sampling *sampling)
{
	const char *text = NULL;

	for (int omission = 0; omission < N_OMISSIONS; omission++)
		if (sampling->n_omitted[omission] > 0)
			text = join_text(
			    text, "; ",
			    psprintf("%lld like %s, which %s", (long long) sampling->n_omitted[omission],
			             sampling->first_omitted[omission], omission_text(sampling, omission)));
	return text;
}

static int64
count_omitted(const Sampling *sampling)
{
	int64 count = 0;

	for (int omission = 0; omission < N_OMISSIONS; omission++)
		count += sampling->n_omitted[omission];
	return count;
}

static Jsonb *
describe_windows(const Sampling *sampling)
{
	const TableRecipe *recipe = &sampling->plan->recipe;
	const ReadingCounts *counts = &sampling->plan->scan->counts;
	JsonBuilder json = {0};

	json_open_object(&json, NULL);
	json_open_object(&json, "readings");
	json_add_texts(&json, "channels", recipe->channels.names, recipe->channels.count);
	json_add_texts(&json, "ignored_columns", sampling->plan->ignored, sampling->plan->n_ignored);
	json_add_text(&json, "step", step_text(recipe->axis_kind, recipe->step));
	json_add_text(&json, "length", step_text(recipe->axis_kind, recipe->length));
	json_add_text(&json, "stride", step_text(recipe->axis_kind, recipe->stride));
	json_add_number(&json, "keys", (double) counts->keys);
	json_add_number(&json, "rows", (double) counts->rows);
	json_add_number(&json, "rows_without_time", (double) counts->rows_without_time);
	json_add_number(&json, "repeated_rows", (double) counts->repeated_rows);
	json_add_number(&json, "infinite_values", (double) counts->infinite_values);
	json_add_number(&json, "windows", (double) sampling->n_usable);
	json_add_number(&json, "windows_used", window_sample_count(sampling->sample));
	json_add_number(&json, "windows_skipped", (double) count_omitted(sampling));
	json_add_text(&json, "skipped_because", omissions_text(sampling));
	json_close_object(&json);
	json_close_object(&json);
	return json_result(&json);
}

static void
notice_omissions(const Sampling *sampling)
{
	const ReadingCounts *counts = &sampling->plan->scan->counts;
	const int64 n_omitted = count_omitted(sampling), n_all = sampling->n_usable + n_omitted;
	const int32 n_used = window_sample_count(sampling->sample);
	const char *text = NULL;

	if (is_much_of_input(counts->rows_without_time, counts->rows))
		text = psprintf("%lld of the %lld rows have no usable time",
		                (long long) counts->rows_without_time, (long long) counts->rows);
	if (is_much_of_input(n_omitted - sampling->n_harmless, n_all - sampling->n_harmless))
		text = join_text(text, "; ",
		                 psprintf("%lld of the %lld windows are skipped: %s", (long long) n_omitted,
		                          (long long) n_all, omissions_text(sampling)));
	if (n_used < sampling->n_usable)
		text = join_text(text, "; ",
		                 psprintf("using an even sample of %d of the %lld windows, to stay within "
		                          "mtsmine.fit_memory",
		                          n_used, (long long) sampling->n_usable));
	if (text != NULL)
		host_notice(text);
}

static _Noreturn void
refuse_no_windows(const Sampling *sampling)
{
	const TableRecipe *recipe = &sampling->plan->recipe;
	const ReadingScan *scan = sampling->plan->scan;
	const char *step = step_text(recipe->axis_kind, recipe->step);

	if (scan->counts.rows_without_time == scan->counts.rows)
		raise_error(ERROR_OUT_OF_RANGE, "Subtract an offset from them in a query.",
		            "the times of %s are too large for a step of %s", scan->relation->short_name,
		            step);
	raise_error(ERROR_DATA, "Check length and step against how the readings are spaced.",
	            "%s has no usable window of %s at a step of %s: %s", scan->relation->short_name,
	            step_text(recipe->axis_kind, recipe->length), step,
	            count_omitted(sampling) > 0 ? omissions_text(sampling) : "none has a reading");
}

static Examples
examples_of_sample(const WindowSample *sample, const ReadingPlan *plan, Supervision supervision)
{
	Examples examples = {window_sample_count(sample), .ordered = true};

	examples.items = NEW_ARRAY(examples.count, Example);
	for (int32 k = 0; k < plan->recipe.n_keys; k++)
		examples.grouping = source_add_to_grouping(examples.grouping, plan->recipe.keys[k]);
	for (int32 i = 0; i < examples.count; i++)
	{
		const SampledWindow window = window_sample_get(sample, i);
		Example *example = &examples.items[i];

		CHECK_FOR_INTERRUPTS();
		*example = example_of(&window.series);
		example->group = plan->recipe.n_keys > 0 ? window.group : 0;
		example->order = example->last;
		if (supervision == SUPERVISION_TARGET)
			example->target = window.answer;
		else if (supervision == SUPERVISION_LABEL)
			example->label =
			    dictionary_add(&examples.labels, plan->scan->labels.words[(int32) window.answer]);
	}
	return examples;
}

/* Cuts the planned table, and keeps a sample of its usable windows in that context. */
static Sampling
sample_windows(const ReadingPlan *plan, const Task *task, const Method *method,
               MemoryContext sample_context)
{
	Sampling sampling = {task, plan, MemoryContextSwitchTo(sample_context)};

	sampling.sample = window_sample_start(&plan->recipe, sample_capacity(&plan->recipe),
	                                      plan->scan->labels.count);
	MemoryContextSwitchTo(sampling.context);
	if (method->steps != NULL)
	{
		joiner_check_recipe(&plan->recipe);
		window_sample_keep_runs(sampling.sample, windows_in_run(&plan->recipe));
	}
	if (plan->distributed != NULL)
		parts_sample_windows(plan, &sampling.sample, sample_batch, &sampling);
	else
		scan_cut(plan->scan, &plan->recipe, (WindowRange){0}, sample_batch, &sampling);
	if (!method->input.accepts_absent_channels)
		omit_dead_sensors(&sampling);
	return sampling;
}

Source
source_of_windows(const SourceRelation *relation, const Task *task, const Method *method,
                  const ReadingArguments *given)
{
	ReadingArguments arguments = *given;
	ReadingPlan *plan = NEW(ReadingPlan);
	MemoryContext examples_context = fit_context_create(CurrentMemoryContext);

	/*
	 * Windows that overlap would add no step to a stretch.  And those of a cycle, such as a day,
	 * would be clustered by where in it they start.
	 */
	if ((method->steps != NULL || task->invent_labels != NULL) && given->stride == NULL)
		arguments.stride = given->length;
	*plan = plan_readings(relation, &arguments);

	const Sampling sampling = sample_windows(plan, task, method, examples_context);

	if (sampling.n_usable == 0)
		refuse_no_windows(&sampling);
	notice_omissions(&sampling);

	Source source = {relation->name,
	                 task,
	                 .windows = sampling.sample,
	                 .recipe = &plan->kept,
	                 .relation = *relation,
	                 .report = describe_windows(&sampling)};

	MemoryContextSwitchTo(examples_context);
	source.examples = examples_of_sample(sampling.sample, plan, task->supervision);
	MemoryContextSwitchTo(sampling.context);
	source_settle_labels(&source);
	return source;
}
