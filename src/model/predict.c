/*
 * predict.c
 *	  Answers from a loaded model.
 */
#include "model/predict.h"

#include "base/memory.h"
#include "dataset/regimes.h"

static void
require_answer(const Model *model, bool given, const Task *usual)
{
	if (!given)
		raise_error(ERROR_PARAMETER, model->task->hint, "the model is %s, not %s",
		            model->task->noun, usual->noun);
}

void
model_require_labels(const Model *model)
{
	require_answer(model, model->task->label != NULL, &classification_task);
}

void
model_require_values(const Model *model)
{
	require_answer(model, model->task->value != NULL, &regression_task);
}

void
refuse_overflow(void)
{
	raise_error(ERROR_OUT_OF_RANGE, "Check that the series has the units of the training rows.",
	            "the model's answer for this series overflows");
}

Answer
model_prepare(const Model *model, const Series *series)
{
	Answer answer = {0};

	answer.problem = sample_prepare(&model->extractor.method->input, &model->schema, series,
	                                &answer.sample, &answer.grid);
	if (answer.problem.message == NULL && model->schema.regimes != NULL)
		regimes_scale(model->schema.regimes, &answer.sample, (float *) answer.sample.values);
	return answer;
}

Answer
answer_of_anomaly(const Model *model, double anomaly)
{
	float *feature = NEW(float);
	double *scores = NEW_ARRAY(model->schema.n_labels, double);

	*feature = (float) anomaly;
	model->task->decide(*feature, scores);
	return (Answer){.features = feature, .scores = scores};
}

/* An anomaly below least may be given as least, which is quicker to find. */
static double
anomaly_from(const Model *model, const Answer *answer, double least)
{
	const Extractor *extractor = &model->extractor;

	if (extractor->method->anomaly != NULL)
		return answer->features != NULL ? answer->features[0]
		                                : extractor->method->anomaly(extractor, &answer->sample);

	const double novelty =
	    model->novelty != NULL ? novelty_score(model->novelty, &answer->sample, least) : NAN;

	if (model->task->remoteness == NULL)
		return novelty;
	ASSERT(answer->scores != NULL);
	return fmax(novelty, model->task->remoteness(model->calibration, answer->scores));
}

Answer
model_answer(const Model *model, const Series *series)
{
	const Extractor *extractor = &model->extractor;
	const Method *method = extractor->method;
	Answer answer = model_prepare(model, series);

	if (answer.problem.message != NULL)
		return answer;
	if (method->anomaly != NULL)
	{
		const Answer decided = answer_of_anomaly(model, answer_anomaly(model, &answer));

		answer.features = decided.features;
		answer.scores = decided.scores;
		return answer;
	}

	float *features = NEW_SCRATCH(extractor->n_features, float);

	method->transform(extractor, &answer.sample,
	                  NEW_SCRATCH(method->scratch_size(extractor, answer.sample.length), char),
	                  features);
	answer.features = features;
	if (model->head_type == NULL)
		return answer;

	const int32_t n_outputs = schema_n_outputs(&model->schema);
	double *scores = NEW_ARRAY(n_outputs, double);
	const double unit = model->task->score_unit(model->calibration);

	model->head_type->decide(model->head, features, scores);
	for (int32_t k = 0; k < n_outputs; k++)
		require_finite(scores[k] * unit);
	answer.scores = scores;
	return answer;
}

int32_t
answer_label(const Model *model, const Answer *answer)
{
	ASSERT(answer->scores != NULL && model->task->label != NULL);
	return model->task->label(model->calibration, answer->scores);
}

const double *
answer_probabilities(const Model *model, const Answer *answer)
{
	double *probabilities = NEW_ARRAY(model->schema.n_labels, double);

	ASSERT(answer->scores != NULL && model->task->probabilities != NULL);
	model->task->probabilities(model->calibration, answer->scores, anomaly_from(model, answer, 1),
	                           probabilities);
	return probabilities;
}

double
answer_value(const Model *model, const Answer *answer)
{
	ASSERT(answer->scores != NULL && model->task->value != NULL);
	return require_finite(model->task->value(model->calibration, answer->scores));
}

ValueRange
answer_interval(const Model *model, const Answer *answer, double coverage)
{
	ASSERT(answer->scores != NULL && model->task->interval != NULL && coverage > 0 && coverage < 1);
	return model->task->interval(model->calibration, answer->scores, anomaly_from(model, answer, 1),
	                             coverage);
}

double
answer_anomaly(const Model *model, const Answer *answer)
{
	return anomaly_from(model, answer, 0);
}
