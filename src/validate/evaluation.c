/*
 * evaluation.c
 *	  Measures a way of fitting: chooses the folds, pools their predictions, and scores them.
 *
 * One held-out fifth is usually enough.  The other folds follow, at the cost of a fit each, if the
 * groups are few, while the score rests on a handful of runs, or if one of them has a label that
 * has not been tested yet.
 */
#include "validate/evaluation.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "learn/options.h"
#include "validate/label_runs.h"
#include "validate/recordings.h"
#include "validate/scores.h"

/* Groups differ so much that a score on a fifth of fewer mostly tells which of them were drawn. */
#define MANY_GROUPS 75

/* On fewer runs, even a nearly perfect score could well be luck. */
#define MIN_TESTED_RUNS 10

/* The jackknife scores all rows once for each part. */
#define MAX_JACKKNIFE_PARTS 20
#define STANDARD_ERRORS 2

Evaluation *
evaluation_start(const Examples *examples, const SeriesStore *store, const Criterion *criterion,
                 const Metric *metric)
{
	Evaluation *evaluation = NEW(Evaluation);

	*evaluation = (Evaluation){examples, criterion, recordings_place(examples, store)};
	evaluation->candidate =
	    (Candidate){.examples = &evaluation->placed, .store = store, .metric = metric};
	return evaluation;
}

static bool
tests_another_label(const Evaluation *evaluation, const Split *split)
{
	const Examples *examples = &evaluation->placed;
	const int32_t *tested = examples_count_labels(examples, evaluation->candidate.predictions.made);
	const int32_t *trained = examples_count_labels(examples, split->trained);
	const int32_t *held_out = examples_count_labels(examples, split->held_out);

	for (int32_t k = 0; k < examples->labels.count; k++)
		if (tested[k] == 0 && trained[k] > 0 && held_out[k] > 0)
			return true;
	return false;
}

static bool
can_be_fitted(const Examples *examples, const Split *split)
{
	return split->n_held_out > 0 && split->n_trained > 0 &&
	       examples_sole_label(examples, split->trained) == NULL;
}

static bool
rests_on_too_little(const Examples *examples, SplitKind kind, const bool *scored)
{
	MemoryScope *scope = scope_enter();
	const bool too_little = kind == SPLIT_BY_GROUP
	                            ? !examples_have_groups(examples, NULL, MANY_GROUPS)
	                            : label_runs_of(examples, scored).count < MIN_TESTED_RUNS;

	scope_leave(scope);
	return too_little;
}

/* Fold 0, unless the other rows have only one label: then the next that leaves several. */
static Split
first_split(Evaluation *evaluation)
{
	const Examples *examples = &evaluation->placed;
	const Split usual = split_for_fold(examples, evaluation->folds, 0);

	split_require_training_rows(examples, &usual);
	for (; evaluation->first_fold < HELD_OUT_PART; evaluation->first_fold++)
	{
		const Split split =
		    evaluation->first_fold == 0
		        ? usual
		        : split_for_fold(examples, evaluation->folds, evaluation->first_fold);

		if (can_be_fitted(examples, &split))
			return split;
	}
	raise_error(ERROR_DATA,
	            "Collect more rows of the other labels, or choose group_by or order_by so that "
	            "they fall on both sides.",
	            "after the split by %s, all %d training rows have the label \"%s\"",
	            split_kind_name(usual.kind), usual.n_trained,
	            examples_sole_label(examples, usual.trained));
}

bool
evaluation_next_split(Evaluation *evaluation, Split *split)
{
	const Examples *examples = &evaluation->placed;

	if (evaluation->n_tried == 0)
	{
		evaluation->folds = split_into_fifths(examples);
		evaluation->candidate.predictions = predictions_start(examples->count);
		evaluation->n_tried = 1;
		*split = first_split(evaluation);
		return true;
	}
	while (evaluation->n_tried < HELD_OUT_PART)
	{
		*split = split_for_fold(examples, evaluation->folds,
		                        (evaluation->first_fold + evaluation->n_tried++) % HELD_OUT_PART);
		if (can_be_fitted(examples, split) &&
		    (evaluation->needs_more || tests_another_label(evaluation, split)))
			return true;
		mem_free(split->trained);
		mem_free(split->held_out);
	}
	return false;
}

static bool
knows_label_of(const Predictions *predictions, const Examples *examples, int32_t example)
{
	const char *label = examples_label(examples, example);

	return label == NULL || dictionary_find(&predictions->known_labels, label) >= 0;
}

/* Rows of a label that the fold's model never saw say nothing of a model that has seen it. */
void
evaluation_add(Evaluation *evaluation, const Split *split, const Predictions *predictions)
{
	const Examples *examples = &evaluation->placed;
	Predictions *pooled = &evaluation->candidate.predictions;
	const bool is_first = evaluation->n_fits++ == 0;

	if (is_first)
	{
		evaluation->hold_out = *split;
		evaluation->hold_out_predictions = *predictions;
		evaluation->lacks_label = predictions->known_labels.count < examples->labels.count;
		evaluation->comparable = NEW_ZEROS(examples->count, bool);
		pooled->problem = predictions->problem;
		pooled->channels = predictions->channels;
		pooled->false_alarms = predictions->false_alarms;
	}
	pooled->n_unscored += predictions->n_unscored;
	for (int32_t i = 0; i < examples->count; i++)
	{
		check_cancel_at(i);
		if (!split->held_out[i] || !knows_label_of(predictions, examples, i))
			continue;
		evaluation->comparable[i] = is_first;
		if (!predictions->made[i])
			continue;
		pooled->made[i] = true;
		pooled->labels[i] = predictions->labels[i];
		pooled->values[i] = predictions->values[i];
		pooled->count++;
	}
	evaluation->needs_more = rests_on_too_little(examples, split->kind, pooled->made);
}

/* Deals the groups of the scored rows into parts, and returns the number of groups. */
static int32_t
deal_groups(const Examples *examples, const bool *scored, int32_t *parts)
{
	const Timeline timeline = examples_timeline(examples, scored);
	int32_t n_groups = 0;

	for (int32_t i = 0; i < timeline.count; i++)
	{
		check_cancel_at(i);
		n_groups += i == 0 || examples->items[timeline.order[i]].group !=
		                          examples->items[timeline.order[i - 1]].group;
		parts[timeline.order[i]] = (n_groups - 1) % MAX_JACKKNIFE_PARTS;
	}
	return n_groups;
}

/* The standard error of the metric, from its values with each part left out in turn. */
static double
jackknife_error(const Evaluation *evaluation, const Predictions *predictions, const int32_t *parts,
                int32_t n_parts)
{
	Residuals spread = {0};

	for (int32_t part = 0; part < n_parts; part++)
	{
		MemoryScope *scope = scope_enter();
		bool *kept = NEW_ARRAY(evaluation->source->count, bool);

		for (int32_t i = 0; i < evaluation->source->count; i++)
			kept[i] = predictions->made[i] && parts[i] != part;

		const Settings scores = evaluation->criterion->score(evaluation->source, kept, predictions);

		residuals_add(&spread, option_real(&scores, evaluation->candidate.metric->name), 0);
		scope_leave(scope);
	}
	return sqrt(spread.squares_about_mean * (n_parts - 1) / n_parts);
}

/* Where the metric might lie if other groups had been drawn. */
static void
put_range(const Evaluation *evaluation, const Predictions *predictions, Settings *scores)
{
	const Metric *metric = evaluation->candidate.metric;
	int32_t *parts = NEW_ARRAY(evaluation->source->count, int32_t);
	const int32_t n_groups = deal_groups(evaluation->source, predictions->made, parts);

	if (n_groups > 1)
	{
		const double score = option_real(scores, metric->name);
		const double margin =
		    STANDARD_ERRORS *
		    jackknife_error(evaluation, predictions, parts, LESSER(n_groups, MAX_JACKKNIFE_PARTS));
		Settings range = {0};

		settings_put(&range, "metric", (SettingValue) TEXT_VALUE(metric->name));
		settings_put_number(&range, "groups", n_groups);
		settings_put_number(&range, "low", fmax(score - margin, 0));
		settings_put_number(&range, "high", fmin(score + margin, metric->is_error ? INFINITY : 1));
		settings_put(scores, "range", (SettingValue) OBJECT_VALUE(range));
	}
	mem_free(parts);
}

Settings
evaluation_scores(const Evaluation *evaluation, const Split *split, const Predictions *predictions)
{
	const Examples *examples = evaluation->source;

	if (predictions->count == 0)
		raise_error(predictions->problem.code, predictions->problem.hint,
		            "none of the %d held-out rows can be scored: %s", split->n_held_out,
		            predictions->problem.message);

	Settings scores = evaluation->criterion->score(examples, predictions->made, predictions);

	settings_put(&scores, "split", (SettingValue) TEXT_VALUE(split_kind_name(split->kind)));
	settings_put_number(&scores, "training_rows", split->n_trained);
	settings_put_number(&scores, "overlapping_rows",
	                    examples->count - split->n_trained - split->n_held_out);
	settings_put_number(&scores, "unscored_rows", predictions->n_unscored);
	if (examples->grouping != 0)
		put_range(evaluation, predictions, &scores);
	return scores;
}

/* The labels that no scored row has, each with its number of rows in the source. */
static Settings
unvalidated_labels(const Examples *examples, const bool *scored)
{
	const int32_t *tested = examples_count_labels(examples, scored);
	const int32_t *totals = examples_count_labels(examples, NULL);
	Settings labels = {0};

	for (int32_t k = 0; k < examples->labels.count; k++)
		if (tested[k] == 0)
			settings_put_number(&labels, examples->labels.words[k], totals[k]);
	return labels;
}

void
evaluation_finish(Evaluation *evaluation, const Dictionary *labels)
{
	Candidate *candidate = &evaluation->candidate;

	/* If every held-out row had a label that was new to its model, the misses are all there is. */
	if (candidate->predictions.count == 0)
		candidate->predictions = evaluation->hold_out_predictions;
	candidate->predictions.known_labels = *labels;
	candidate->unvalidated_labels =
	    unvalidated_labels(evaluation->source, candidate->predictions.made);
	candidate->n_conflicting = examples_count_conflicts(evaluation->source);
	candidate->scores =
	    evaluation_scores(evaluation, &evaluation->hold_out, &candidate->predictions);
	settings_put_number(&candidate->scores, "folds", evaluation->n_fits);
	if (candidate->unvalidated_labels.count > 0)
		settings_put(&candidate->scores, "unvalidated_labels",
		             (SettingValue) OBJECT_VALUE(candidate->unvalidated_labels));
	if (candidate->n_conflicting > 0)
		settings_put_number(&candidate->scores, "conflicting_rows", candidate->n_conflicting);
}
