/*
 * value_criterion.c
 *	  How a regressor is scored, and the baselines that it must beat.
 */
#include "validate/promotion.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "learn/options.h"
#include "validate/chance.h"
#include "validate/drift.h"
#include "validate/scores.h"

static const Metric metrics[] = {{"rmse", "RMSE", true}, {"mae", "MAE", true}, {NULL}};

/* Finds the channel whose last reading is nearest to the target.  The mean stands in for none. */
typedef struct Persistence
{
	const Examples *examples;
	double mean;

	/* The model's.  Those of a series are matched to them by name, if both have names. */
	Channels channels;
	double *gains; /* for each, by how much it lowers the mean's sum of squared errors */

	int32_t best;
	double *guesses; /* for each example */
} Persistence;

static Settings
score(const Examples *examples, const bool *chosen, const Predictions *predictions)
{
	Residuals residuals = {0};

	for (int32_t i = 0; i < examples->count; i++)
	{
		check_cancel_at(i);
		if (chosen[i])
			residuals_add(&residuals, examples->items[i].target, predictions->values[i]);
	}
	return residuals_scores(&residuals);
}

static double
last_reading(const Persistence *persistence, const Series *series, int32_t channel)
{
	const char *const *names = persistence->channels.names;

	if (names != NULL && series->channels.names != NULL &&
	    (channel >= series->channels.count ||
	     strcmp(names[channel], series->channels.names[channel]) != 0))
		channel = channel_named(&series->channels, names[channel]);
	if (channel >= 0 && channel < series->channels.count)
		for (int64_t step = series->length - 1; step >= 0; step--)
			if (!isnan(series_value(series, channel, step)))
				return series_value(series, channel, step);
	return persistence->mean;
}

static void
add_gains(int32_t example, const Series *series, void *arg)
{
	const Persistence *persistence = arg;
	const double target = persistence->examples->items[example].target;

	for (int32_t c = 0; c < persistence->channels.count; c++)
	{
		const double error = last_reading(persistence, series, c) - target;

		check_cancel_at(c);
		persistence->gains[c] +=
		    (persistence->mean - target) * (persistence->mean - target) - error * error;
	}
}

static void
guess_last_reading(int32_t example, const Series *series, void *arg)
{
	const Persistence *persistence = arg;

	persistence->guesses[example] = last_reading(persistence, series, persistence->best);
}

static Promotion
judge_against_guesses(const Candidate *candidate, double *guesses, const char *words)
{
	const Examples *examples = candidate->examples;
	const Predictions *predictions = &candidate->predictions;
	const Settings scores = score(examples, predictions->made, &(Predictions){.values = guesses});
	const double baseline = option_real(&scores, "rmse");
	const double rmse = option_real(&candidate->scores, "rmse");
	const double n_rows =
	    drift_effective_rows(examples, predictions->made, predictions->values, guesses);
	const LabelRuns runs = label_runs_of(examples, predictions->made);

	return promotion_against_baseline(
	    candidate,
	    &(Baseline){criterion_metric(&value_criterion, "rmse"), baseline, words,
	                chance_of_rmse(rmse, baseline, (int32_t) lround(n_rows), &(LabelRuns){0}),
	                chance_of_rmse(rmse, baseline, predictions->count, &runs), runs.count});
}

/*
 * The baseline is the held-out rows' own mean, or the last reading of a channel if that is better.
 */
static Promotion
qualify(const Candidate *candidate)
{
	const Examples *examples = candidate->examples;
	const SeriesStore *store = candidate->store;
	const bool *scored = candidate->predictions.made;
	const Channels *channels = candidate->predictions.channels;
	Persistence persistence = {examples, 0, *channels, NEW_ZEROS(channels->count, double),
	                           .guesses = NEW_ARRAY(examples->count, double)};

	for (int32_t i = 0; i < examples->count; i++)
		if (scored[i])
			persistence.mean += examples->items[i].target / candidate->predictions.count;
	store->visit(store->owner, scored, add_gains, &persistence);
	persistence.best = index_of_max(persistence.gains, channels->count);
	if (persistence.gains[persistence.best] > 0)
	{
		store->visit(store->owner, scored, guess_last_reading, &persistence);
		return judge_against_guesses(candidate, persistence.guesses,
		                             format_text(" from the last reading of channel %s",
		                                         channel_label(channels, persistence.best)));
	}
	for (int32_t i = 0; i < examples->count; i++)
		persistence.guesses[i] = persistence.mean;
	return judge_against_guesses(candidate, persistence.guesses, "");
}

const Criterion value_criterion = {metrics, score, qualify};
