/*
 * classification.c
 *	  The task of giving a series one of the training labels.
 *
 * Probabilities are a softmax of the scaled scores.  The answer is the label whose probability,
 * times its weight, is greatest.  By default only rare labels have a weight other than 1.
 */
#include "tasks/task.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "heads/calibrate.h"
#include "heads/rare_labels.h"

/* Each rare label is fitted with the others fixed, so a second round lets them settle. */
#define CALIBRATION_ROUNDS 2

typedef struct LabelCalibration
{
	const Schema *schema;
	int32_t n_labels;
	LabelScaling scaling;
	const double *log_weights;
} LabelCalibration;

/*
 * Samples favour rare labels, so each class is weighted back to its share of the training rows. The
 * weights add up to the number of held-out rows.
 */
static HeldOutLogits
scale_by_temperature(const Fit *fit, const int32_t *starts, int32_t *n_held_out)
{
	const HeldOut *held_out = &fit->held_out;
	const int32_t n_labels = fit->set->n_classes;
	int32_t *classes = NEW_ARRAY(held_out->count, int32_t);
	double *weights = NEW_ARRAY(n_labels, double);
	const HeldOutLogits logits = {held_out,
	                              classes,
	                              weights,
	                              {NEW_ARRAY(n_labels, double), NEW_ZEROS(n_labels, double)},
	                              NEW_ARRAY(held_out->count, double)};

	for (int32_t i = 0; i < held_out->count; i++)
		n_held_out[classes[i] = held_out->set.classes[held_out->rows[i]]]++;
	for (int32_t k = 0; k < n_labels; k++)
		weights[k] = (double) (starts[k + 1] - starts[k]) / fit->set->n_rows * held_out->count /
		             GREATER(n_held_out[k], 1);

	const double best =
	    calibration_factor(held_out->scores, classes, held_out->count, n_labels, weights);
	const double factor =
	    held_out->set.groups_given ? calibration_factor_for_groups(held_out, weights, best) : best;
	double row[MAX_LABELS];

	for (int32_t k = 0; k < n_labels; k++)
		logits.scaling.gains[k] = factor;
	for (int64_t i = 0; i < held_out->count; i++)
	{
		for (int32_t k = 0; k < n_labels; k++)
			row[k] = factor * held_out->scores[i * n_labels + k];
		logits.log_totals[i] = log_sum_exp(row, n_labels);
		check_cancel();
	}
	return logits;
}

/* The weights that the option class_weight names.  A label may be absent from one night's rows. */
static void
take_named_weights(const Schema *schema, const Settings *named, double *log_weights)
{
	for (int32_t i = 0; i < named->count; i++)
	{
		const Setting *item = &named->items[i];
		const int32_t label = schema_label_index(schema, item->name);

		if (label >= 0)
			log_weights[label] = log(item->value.number);
		else
			host_notice(format_text("option \"class_weight\" names \"%s\", but no training row has "
			                        "that label",
			                        item->name));
	}
}

/*
 * A fine-tuning starts from the earlier model's scores.  If it has no held-out rows to calibrate
 * by, that model's labels keep their gains, biases and thresholds.
 */
static void
inherit_calibration(const LabelCalibration *prior, const Schema *schema,
                    const LabelScaling *scaling, double *thresholds)
{
	for (int32_t before = 0; before < prior->n_labels; before++)
	{
		const int32_t k = schema_label_index(schema, prior->schema->labels[before]);

		ASSERT(k >= 0);
		scaling->gains[k] = prior->scaling.gains[before];
		scaling->biases[k] = prior->scaling.biases[before];
		if (prior->log_weights[before] > 0)
			thresholds[k] = 1 / (1 + exp(prior->log_weights[before]));
	}
}

/* Stored: the gains, the biases and the logarithms of the weights. */
static void
calibrate(const Fit *fit, const void *prior, Writer *out)
{
	const TrainingSet *set = fit->set;
	const int32_t *starts = training_set_class_starts(set);
	int32_t *n_held_out = NEW_ZEROS(set->n_classes, int32_t);
	double *log_weights = NEW_ZEROS(set->n_classes, double);
	HeldOutLogits logits = scale_by_temperature(fit, starts, n_held_out);
	bool *rare = NEW_ARRAY(set->n_classes, bool);
	double *thresholds = NEW_ZEROS(set->n_classes, double); /* 0 for a label that has none */
	Settings listed = {0};

	for (int32_t k = 0; k < set->n_classes; k++)
		rare[k] = class_is_rare(starts[k + 1] - starts[k], set->n_rows, set->n_classes) &&
		          n_held_out[k] >= MIN_HELD_OUT_OF_LABEL && n_held_out[k] < fit->held_out.count;
	for (int32_t round = 0; round < CALIBRATION_ROUNDS; round++)
		for (int32_t k = 0; k < set->n_classes; k++)
			if (rare[k])
				rare_label_calibrate(&logits, k);
	for (int32_t k = 0; k < set->n_classes; k++)
		if (rare[k])
			thresholds[k] = rare_label_threshold(&logits, k);
	if (prior != NULL && fit->held_out.count == 0)
		inherit_calibration(prior, set->schema, &logits.scaling, thresholds);
	for (int32_t k = 0; k < set->n_classes; k++)
		if (option_equals(fit->options, "class_weight", "balanced"))
			log_weights[k] = -log(GREATER(starts[k + 1] - starts[k], 1));
		else if (option_is_auto(fit->options, "class_weight") && thresholds[k] > 0)
		{
			log_weights[k] = log((1 - thresholds[k]) / thresholds[k]);
			settings_put_number(&listed, set->schema->labels[k], thresholds[k]);
		}
	take_named_weights(set->schema, &option_value(fit->options, "class_weight")->members,
	                   log_weights);
	if (listed.count > 0)
		write_setting(fit->facts, "thresholds", (SettingValue) OBJECT_VALUE(listed));
	write_doubles(out, logits.scaling.gains, set->n_classes);
	write_doubles(out, logits.scaling.biases, set->n_classes);
	write_doubles(out, log_weights, set->n_classes);
}

static const void *
load(const Schema *schema, Reader *in)
{
	LabelCalibration *calibration = NEW(LabelCalibration);

	calibration->schema = schema;
	calibration->n_labels = schema->n_labels;
	calibration->scaling.gains = read_doubles(in, schema->n_labels);
	calibration->scaling.biases = read_doubles(in, schema->n_labels);
	calibration->log_weights = read_doubles(in, schema->n_labels);
	for (int32_t k = 0; k < schema->n_labels; k++)
		if (calibration->scaling.gains[k] < 0 ||
		    calibration->scaling.gains[k] > 2 * MAX_CALIBRATION_FACTOR ||
		    fabs(calibration->scaling.biases[k]) > FLT_MAX)
			reader_fail(in, "its calibration is out of range");
	return calibration;
}

/* The mean gain is exact for two labels, and where none is rare. */
static double
score_unit(const void *state)
{
	const LabelCalibration *calibration = state;
	double sum = 0;

	for (int32_t k = 0; k < calibration->n_labels; k++)
		sum += calibration->scaling.gains[k];
	return sum / calibration->n_labels;
}

static void
compute_logits(const LabelCalibration *calibration, const double *scores, double *logits)
{
	for (int32_t k = 0; k < calibration->n_labels; k++)
		logits[k] = calibration->scaling.gains[k] * scores[k] + calibration->scaling.biases[k];
}

static int32_t
best_label(const void *state, const double *scores)
{
	const LabelCalibration *calibration = state;
	double logits[MAX_LABELS];

	compute_logits(calibration, scores, logits);
	for (int32_t k = 0; k < calibration->n_labels; k++)
		logits[k] += calibration->log_weights[k];
	return index_of_max(logits, calibration->n_labels);
}

static void
label_probabilities(const void *state, const double *scores, double anomaly, double *probabilities)
{
	const LabelCalibration *calibration = state;

	compute_logits(calibration, scores, probabilities);
	softmax_with_doubt(probabilities, calibration->n_labels, anomaly);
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
