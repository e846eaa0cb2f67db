/*
 * regression.c
 *	  The task of predicting a number from a series.
 */
#include "tasks/task.h"

#include "base/parallel.h"
#include "validate/chance.h"
#include "validate/scores.h"

static void
calibrate(const Fit *fit, Writer *out)
{
}

static const void *
load(const Schema *schema, Reader *in)
{
	return schema;
}

static double
score_unit(const void *schema)
{
	return ((const Schema *) schema)->target_spread;
}

static double
predicted_value(const void *state, const double *scores)
{
	const Schema *schema = state;

	return schema->target_center + schema->target_spread * scores[0];
}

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

const Task regression_task = {
    .name = "regression",
    .noun = "a regressor",
    .hint = "Use mts_predict_value, or fit with mts_fit.",
    .supervision = SUPERVISION_TARGET,
    .calibrate = calibrate,
    .load = load,
    .score_unit = score_unit,
    .value = predicted_value,
    .criterion = {"rmse", "RMSE", true, score, baseline},
};
