/*
 * promotion.c
 *	  Decides whether a new version deserves to replace the live one.
 *
 * It must beat the baseline by more than luck would, and must not be worse than the live version on
 * the held-out rows that are new to both.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

#include "base/memory.h"
#include "pg/common/aggregate.h"
#include "pg/common/compat.h"
#include "pg/model/model_cache.h"
#include "pg/table/promotion.h"
#include "validate/chance.h"
#include "validate/seen.h"

/*
 * A model that has learned nothing passes at most this often: if rows are independent, and if each
 * run is a single guess.  The second is the worst case, and a day of a log has only a few runs.
 */
#define MAX_CHANCE_BY_ROW 0.01
#define MAX_CHANCE_BY_RUN 0.05

static double
metric(Jsonb *metrics, const char *key)
{
	JsonbValue value;

	getKeyJsonValueFromContainer(&metrics->root, key, (int) strlen(key), &value);
	return DatumGetFloat8(DirectFunctionCall1(numeric_float8, NumericGetDatum(value.val.numeric)));
}

static double
score_of(Jsonb *metrics, Task task)
{
	return metric(metrics, task == TASK_REGRESSION ? "rmse" : "balanced_accuracy");
}

static const char *
score_name(Task task)
{
	return task == TASK_REGRESSION ? "RMSE" : "balanced accuracy";
}

static bool
is_better(double score, double other, Task task)
{
	return task == TASK_REGRESSION ? score < other : score > other;
}

static LabelTally *
tally_labels(const Candidate *candidate)
{
	const Source *source = candidate->source;
	LabelTally *tallies = NEW_ZEROS(source->labels.count, LabelTally);

	for (int32 i = 0; i < source->examples.count; i++)
		if (candidate->predictions.made[i])
		{
			tallies[source->examples.items[i].label].rows++;
			tallies[dictionary_find(&source->labels, candidate->predictions.labels[i])].predicted++;
		}
	return tallies;
}

static Verdict
judge_against_baseline(const Candidate *candidate)
{
	const Source *source = candidate->source;
	const double score = score_of(candidate->metrics, source->task);
	const int32 n_rows = candidate->predictions.count;
	const LabelRuns runs = label_runs_of(&source->examples, candidate->predictions.made);
	const LabelRuns no_runs = {0};
	double baseline;
	double by_row;
	double by_run;

	if (source->task == TASK_REGRESSION)
	{
		baseline = metric(candidate->metrics, "baseline");
		by_row = chance_of_rmse(score, baseline, n_rows, &no_runs);
		by_run = chance_of_rmse(score, baseline, n_rows, &runs);
	}
	else
	{
		const LabelTally *tallies = tally_labels(candidate);
		int32 n_held_out_labels = 0;

		for (int32 k = 0; k < source->labels.count; k++)
			n_held_out_labels += tallies[k].rows > 0;
		if (n_held_out_labels == 1)
			return (Verdict){
			    false, psprintf("all %d held-out rows have the label \"%s\", so no "
			                    "model can beat the baseline on them",
			                    n_rows, trial_sole_label(source, candidate->predictions.made))};
		baseline = 1.0 / n_held_out_labels;
		by_row = chance_of_balanced_accuracy(score, tallies, source->labels.count, &no_runs);
		by_run = chance_of_balanced_accuracy(score, tallies, source->labels.count, &runs);
	}

	const bool better = is_better(score, baseline, source->task);
	const bool deserved = better && by_row <= MAX_CHANCE_BY_ROW && by_run <= MAX_CHANCE_BY_RUN;
	const bool few_runs = better && by_row <= MAX_CHANCE_BY_ROW && !deserved;

	return (Verdict){
	    deserved,
	    psprintf("%s %.4g on %d held-out rows %s the baseline of %.4g%s", score_name(source->task),
	             score, n_rows,
	             deserved ? "beats"
	             : better ? "is within luck of"
	                      : "does not beat",
	             baseline,
	             few_runs ? psprintf(", since they come from only %d runs", runs.count) : "")};
}

/* Without a record of what the live version saw, all held-out rows are used, in its favour. */
static bool *
rows_new_to_live(const Candidate *candidate, NullableDatum seen)
{
	const Examples *examples = &candidate->source->examples;

	if (seen.isnull)
		return mem_copy(candidate->held_out, examples->count, sizeof(bool));

	Reader record = reader_of_bytea(DatumGetByteaPP(seen.value));
	bool *flags = seen_flags(&record, examples);

	for (int32 i = 0; i < examples->count; i++)
		flags[i] = candidate->held_out[i] && !flags[i];
	return flags;
}

/* Damage to either column reads as damage to a model, which would be taken for the new one. */
static void
blame_live_version(void *arg)
{
	errcontext("reading the columns \"model\" and \"seen\" of live version %d in mts_models",
	           *(const int32 *) arg);
}

static Verdict
judge_against_live(FunctionCallInfo fcinfo, const NamedModel *named, const Candidate *candidate)
{
	const Source *source = candidate->source;

	if (run_on_name(named, "SELECT version, model, seen FROM %s WHERE" OF_NAME "AND live", 0) == 0)
		return (Verdict){true, "no version was live"};

	int32 version = DatumGetInt32(first_row_column(1).value);
	const NullableDatum seen = first_row_column(3);
	ErrorContextCallback blame = {error_context_stack, blame_live_version, &version};

	error_context_stack = &blame;

	const Model *model = model_of_value(first_row_column(2).value);
	const bool *new_rows = rows_new_to_live(candidate, seen);

	error_context_stack = blame.previous;
	if (model->schema.task != source->task)
		return (Verdict){false, psprintf("version %d has another task, so replacing it would break "
		                                 "its callers",
		                                 version)};

	const Predictions live = trial_predict(source, new_rows, model);
	int32 n_lost = 0;

	if (live.count == 0 && live.problem.message != NULL)
		return (Verdict){true, psprintf("version %d cannot score the held-out rows: %s", version,
		                                live.problem.message)};
	if (live.count == 0)
		return (Verdict){true,
		                 psprintf("version %d was trained on all held-out rows, so it was not "
		                          "compared",
		                          version)};

	Jsonb *live_metrics = trial_score(fcinfo, source, live.made, &live);

	for (int32 i = 0; i < source->examples.count; i++)
		n_lost += live.made[i] && !candidate->predictions.made[i];
	if (n_lost > 0)
		return (Verdict){false,
		                 psprintf("it cannot score %d held-out rows that version %d can: %s",
		                          n_lost, version, candidate->predictions.problem.message),
		                 live_metrics};

	const double live_score = score_of(live_metrics, source->task);
	const double score =
	    score_of(trial_score(fcinfo, source, live.made, &candidate->predictions), source->task);
	const bool worse = is_better(live_score, score, source->task);

	return (Verdict){
	    !worse,
	    psprintf("it is %s than version %d (%.4g against %.4g on %d rows %s)",
	             worse ? "worse" : "not worse", version, score, live_score, live.count,
	             seen.isnull ? "that the saved version may have been trained on" : "new to both"),
	    live_metrics};
}

Verdict
judge_candidate(FunctionCallInfo fcinfo, const NamedModel *named, const Candidate *candidate)
{
	const Verdict baseline = judge_against_baseline(candidate);
	const Verdict live = judge_against_live(fcinfo, named, candidate);

	return (Verdict){baseline.deserved && live.deserved,
	                 psprintf("%s; %s", baseline.reason, live.reason), live.live_metrics};
}
