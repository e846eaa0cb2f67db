/*
 * label_criterion.c
 *	  How a classifier is scored, and the baseline that it must beat.
 */
#include "validate/promotion.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "learn/options.h"
#include "validate/chance.h"
#include "validate/scores.h"

static const Metric metrics[] = {
    {"macro_f1", "macro F1"},
    {"balanced_accuracy", "balanced accuracy"},
    {"accuracy", "accuracy"},
    {NULL},
};

static Settings
score(const Examples *examples, const bool *chosen, const Predictions *predictions)
{
	Confusion confusion = {0};

	for (int32_t i = 0; i < examples->count; i++)
	{
		check_cancel_at(i);
		if (chosen[i])
			confusion_add(&confusion, examples_label(examples, i), predictions->labels[i], 1);
	}
	return confusion_scores(&confusion);
}

/* Any guess that ignores the series has a balanced accuracy of one over the number of labels. */
static Promotion
qualify(const Candidate *candidate)
{
	const Examples *examples = candidate->examples;
	const Predictions *predictions = &candidate->predictions;
	LabelTally *tallies = NEW_ZEROS(examples->labels.count, LabelTally);
	int32_t n_labels = 0;

	for (int32_t i = 0; i < examples->count; i++)
		if (predictions->made[i])
		{
			n_labels += tallies[examples->items[i].label].rows++ == 0;
			tallies[dictionary_find(&examples->labels, predictions->labels[i])].predicted++;
		}
	if (n_labels == 1)
		return (Promotion){false, format_text("all %d held-out rows have the label \"%s\", so no "
		                                      "model can beat the baseline on them",
		                                      predictions->count,
		                                      examples_sole_label(examples, predictions->made))};

	const Metric *metric = criterion_metric(&label_criterion, "balanced_accuracy");
	const double reached = option_real(&candidate->scores, metric->name);
	const LabelRuns runs = label_runs_of(examples, predictions->made);

	return promotion_against_baseline(
	    candidate,
	    &(Baseline){
	        metric, 1.0 / n_labels, "",
	        chance_of_balanced_accuracy(reached, tallies, examples->labels.count, &(LabelRuns){0}),
	        chance_of_balanced_accuracy(reached, tallies, examples->labels.count, &runs),
	        runs.count});
}

const Criterion label_criterion = {metrics, score, qualify};
