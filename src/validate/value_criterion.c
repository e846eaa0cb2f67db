/*
 * value_criterion.c
 *	  How a regressor is scored, and the baselines that it must beat.
 */
#include "validate/promotion.h"

#include "base/parallel.h"
#include "learn/options.h"
#include "validate/chance.h"
#include "validate/scores.h"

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

/* The best constant is the held-out rows' own mean. */
static Baseline
baseline(const Candidate *candidate, const LabelRuns *runs)
{
	const double rmse_of_mean = option_real(&candidate->scores, "baseline");

	return (Baseline){rmse_of_mean,
	                  chance_of_rmse(option_real(&candidate->scores, "rmse"), rmse_of_mean,
	                                 candidate->predictions.count, runs)};
}

static const Metric metrics[] = {{"rmse", "RMSE", true}, {"mae", "MAE", true}, {NULL}};

const Criterion value_criterion = {metrics, &metrics[0], score, baseline};
