/*
 * classification.c
 *	  The task of giving a series one of the training labels.
 */
#include "tasks/task.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "heads/calibrate.h"

typedef struct LabelCalibration
{
	int32_t n_labels;
	double factor; /* from scores to logits */
} LabelCalibration;

static void
calibrate(const Fit *fit, Writer *out)
{
	const HeldOut *held_out = &fit->held_out;
	int32_t *classes = NEW_ARRAY(held_out->count, int32_t);

	for (int32_t i = 0; i < held_out->count; i++)
		classes[i] = held_out->set.classes[held_out->rows[i]];
	write_double(out, calibration_factor(held_out->scores, classes, held_out->count,
	                                     fit->set->schema->n_labels));
}

static const void *
load(const Schema *schema, Reader *in)
{
	LabelCalibration *calibration = NEW(LabelCalibration);

	*calibration = (LabelCalibration){schema->n_labels, read_double(in)};
	if (calibration->factor < 0 || calibration->factor > MAX_CALIBRATION_FACTOR)
		reader_fail(in, "its calibration is out of range");
	return calibration;
}

static double
score_unit(const void *state)
{
	return ((const LabelCalibration *) state)->factor;
}

static int32_t
best_label(const void *state, const double *scores)
{
	return index_of_max(scores, ((const LabelCalibration *) state)->n_labels);
}

static void
label_probabilities(const void *state, const double *scores, double *probabilities)
{
	const LabelCalibration *calibration = state;

	for (int32_t k = 0; k < calibration->n_labels; k++)
		probabilities[k] = calibration->factor * scores[k];
	softmax(probabilities, calibration->n_labels);
}

const Task classification_task = {
    .name = "classification",
    .noun = "a classifier",
    .hint = "Use mts_predict, or fit with mts_fit_regressor.",
    .supervision = SUPERVISION_LABEL,
    .calibrate = calibrate,
    .load = load,
    .score_unit = score_unit,
    .label = best_label,
    .probabilities = label_probabilities,
    .criterion = &label_criterion,
};
