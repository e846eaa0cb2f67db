/*
 * predict.c
 *	  Answers and explanations from a loaded model.
 */
#include "model/model.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "learn/calibrate.h"

#define LABELS_IN_HINT 10
#define MAX_LOCATED (10 * MAX_EVIDENCE)

static void
require_task(const Model *model, Task task)
{
	static const struct
	{
		const char *name;
		const char *hint;
	} tasks[] = {
	    [TASK_CLASSIFICATION] = {"a classifier", "Use mts_predict, or fit with mts_fit_regressor."},
	    [TASK_REGRESSION] = {"a regressor", "Use mts_predict_value, or fit with mts_fit."},
	    [TASK_FEATURES] = {"an unsupervised transform", "Use mts_transform, or fit with labels."},
	};

	if (model->schema.task != task)
		raise_error(ERROR_PARAMETER, tasks[model->schema.task].hint, "the model is %s, not %s",
		            tasks[model->schema.task].name, tasks[task].name);
}

static Sample
prepare(const Model *model, const Series *series)
{
	Sample sample;

	raise_if_problem(sample_prepare(model->extractor.method, &model->schema, series, &sample));
	return sample;
}

static const float *
transform(const Model *model, const Sample *sample)
{
	const Extractor *extractor = &model->extractor;
	float *features = NEW_SCRATCH(float, extractor->n_features);

	extractor->method->transform(
	    extractor, sample,
	    NEW_SCRATCH(char, extractor->method->scratch_size(extractor, sample->length)), features);
	return features;
}

static double
require_finite(double value)
{
	if (!isfinite(value))
		raise_error(ERROR_OUT_OF_RANGE, "Check that the series has the units of the training rows.",
		            "the model's answer for this series overflows");
	return value;
}

static double *
decide(const Model *model, const float *features)
{
	const int32_t n_outputs = schema_n_outputs(&model->schema);
	double *outputs = NEW_ARRAY(double, n_outputs);

	if (model->head_type != NULL)
		model->head_type->decide(model->head, features, outputs);
	else
		model->extractor.method->decide(&model->extractor, features, outputs);
	for (int32_t k = 0; k < n_outputs; k++)
		require_finite(outputs[k]);
	return outputs;
}

static double *
outputs_for(const Model *model, const Series *series, Task task)
{
	require_task(model, task);
	return decide(model, model_transform(model, series));
}

Problem
model_check(const Model *model, const Series *series)
{
	Sample sample;

	return sample_prepare(model->extractor.method, &model->schema, series, &sample);
}

const float *
model_transform(const Model *model, const Series *series)
{
	const Sample sample = prepare(model, series);

	return transform(model, &sample);
}

int32_t
model_predict(const Model *model, const Series *series)
{
	return index_of_max(outputs_for(model, series, TASK_CLASSIFICATION), model->schema.n_labels);
}

const double *
model_probabilities(const Model *model, const Series *series)
{
	double *outputs = outputs_for(model, series, TASK_CLASSIFICATION);

	softmax(outputs, model->schema.n_labels);
	return outputs;
}

double
model_predict_value(const Model *model, const Series *series)
{
	const double scaled = outputs_for(model, series, TASK_REGRESSION)[0];

	return require_finite(model->schema.target_center + model->schema.target_spread * scaled);
}

/* What one unit of an output is worth to the user. */
static double
output_unit(const Model *model)
{
	return model->schema.task == TASK_REGRESSION ? model->schema.target_spread : 1;
}

bool
model_weigh(const Model *model, int32_t feature, FeatureWeight *weight)
{
	if (model->head_type == NULL)
		return false;
	*weight = model->head_type->weigh(model->head, feature);
	weight->weight *= output_unit(model);
	return true;
}

static int32_t
find_label(const Schema *schema, const char *label)
{
	const int32_t output = schema_label_index(schema, label);
	const char *known = NULL;

	if (output >= 0)
		return output;
	for (int32_t k = 0; k < LESSER(schema->n_labels, LABELS_IN_HINT); k++)
		known = join_text(known, ", ", format_text("\"%s\"", schema->labels[k]));
	raise_error(ERROR_PARAMETER,
	            format_text("Its labels %s %s.",
	                        schema->n_labels > LABELS_IN_HINT ? "include" : "are", known),
	            "the model has no label \"%s\"", label);
}

/*
 * The strongest evidence of the first kind that there is: readable and with a place in the series,
 * then readable, then any.  For a label only what speaks for it counts; for a value, what moves it
 * either way.
 */
static int32_t
pick_evidence(const Model *model, const Sample *sample, const float *features,
              const double *contributions, Evidence *evidence)
{
	enum
	{
		PLACED,
		READABLE,
		ANY
	};
	const Extractor *extractor = &model->extractor;
	double *strengths = NEW_ARRAY(double, extractor->n_features);
	bool *opaque = NEW_ARRAY(bool, extractor->n_features);
	int32_t count = 0;

	for (int32_t b = 0, j = 0; b < extractor->n_blocks; b++)
		for (const int32_t end = j + extractor->blocks[b].count; j < end; j++)
		{
			const double contribution = require_finite(contributions[j]);

			strengths[j] =
			    model->schema.task == TASK_REGRESSION ? fabs(contribution) : contribution;
			opaque[j] = extractor->blocks[b].opaque;
		}

	const int32_t *order = order_descending(strengths, extractor->n_features);

	for (int32_t kind = PLACED; kind <= ANY && count == 0; kind++)
		for (int32_t i = 0, n_tried = 0; i < extractor->n_features; i++)
		{
			const int32_t j = order[i];

			if (opaque[j] && kind != ANY)
				continue;
			if (strengths[j] <= 0 || count == MAX_EVIDENCE || n_tried++ == MAX_LOCATED)
				break;
			evidence[count] = (Evidence){
			    .feature = j,
			    .first = -1,
			    .last = -1,
			    .contribution = contributions[j],
			    .below_usual = features[j] < model->head_type->weigh(model->head, j).mean};
			extractor->method->locate(extractor, sample, &evidence[count]);
			count += kind != PLACED || evidence[count].first >= 0;
		}
	return count;
}

Explanation
model_explain(const Model *model, const Series *series, const char *label)
{
	const Schema *schema = &model->schema;

	if (label != NULL || schema->task != TASK_REGRESSION)
		require_task(model, TASK_CLASSIFICATION);

	const Sample sample = prepare(model, series);
	const float *features = transform(model, &sample);
	double *outputs = decide(model, features);
	Explanation explanation = {0};
	int32_t output = 0;
	int32_t rival = -1;

	if (schema->task == TASK_CLASSIFICATION)
	{
		output =
		    label != NULL ? find_label(schema, label) : index_of_max(outputs, schema->n_labels);
		outputs[output] = -INFINITY;
		rival = index_of_max(outputs, schema->n_labels);
		explanation.label = schema->labels[output];
	}
	if (model->head_type == NULL)
		explanation.count = model->extractor.method->explain(&model->extractor, &sample, output,
		                                                     explanation.evidence);
	else
	{
		double *contributions = NEW_ARRAY(double, model->extractor.n_features);

		model->head_type->attribute(model->head, features, output, rival, contributions);
		explanation.count =
		    pick_evidence(model, &sample, features, contributions, explanation.evidence);
	}
	for (int32_t i = 0; i < explanation.count; i++)
		explanation.evidence[i].contribution *= output_unit(model);
	return explanation;
}

const char *
model_evidence_channels(const Model *model, const Series *series, const Evidence *evidence)
{
	const Channels *channels = &model->schema.channels;

	return channels_text(channels->names != NULL ? channels : &series->channels, evidence->channels,
	                     evidence->n_channels);
}
