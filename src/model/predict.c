/*
 * predict.c
 *	  Answers from a loaded model.
 */
#include "model/predict.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "heads/calibrate.h"

void
model_require_task(const Model *model, Task task)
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

Sample
model_prepare(const Model *model, const Series *series)
{
	Sample sample;

	raise_if_problem(
	    sample_prepare(&model->extractor.method->input, &model->schema, series, &sample));
	return sample;
}

const float *
model_features(const Model *model, const Sample *sample)
{
	const Extractor *extractor = &model->extractor;
	float *features = NEW_SCRATCH(extractor->n_features, float);

	extractor->method->transform(
	    extractor, sample,
	    NEW_SCRATCH(extractor->method->scratch_size(extractor, sample->length), char), features);
	return features;
}

void
refuse_overflow(void)
{
	raise_error(ERROR_OUT_OF_RANGE, "Check that the series has the units of the training rows.",
	            "the model's answer for this series overflows");
}

double *
model_outputs(const Model *model, const float *features)
{
	const int32_t n_outputs = schema_n_outputs(&model->schema);
	double *outputs = NEW_ARRAY(n_outputs, double);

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
	model_require_task(model, task);
	return model_outputs(model, model_transform(model, series));
}

Problem
model_check(const Model *model, const Series *series)
{
	Sample sample;

	return sample_prepare(&model->extractor.method->input, &model->schema, series, &sample);
}

const float *
model_transform(const Model *model, const Series *series)
{
	const Sample sample = model_prepare(model, series);

	return model_features(model, &sample);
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
