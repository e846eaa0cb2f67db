/*
 * regression.c
 *	  The task of predicting a number from a series.
 */
#include "tasks/task.h"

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

const Task regression_task = {
    .name = "regression",
    .noun = "a regressor",
    .hint = "Use mts_predict_value, or fit with mts_fit.",
    .supervision = SUPERVISION_TARGET,
    .calibrate = calibrate,
    .load = load,
    .score_unit = score_unit,
    .value = predicted_value,
    .criterion = &value_criterion,
};
