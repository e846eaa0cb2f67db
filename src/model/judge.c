/*
 * judge.c
 *	  The verdicts on a batch of windows.  A method that scores steps does so once for all of them.
 */
#include "model/judge.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

StepScores
model_score_steps(const Model *model, const Series *series)
{
	const Extractor *extractor = &model->extractor;
	const Answer answer = model_prepare(model, series);
	StepScores steps = {answer.problem, answer.sample};

	if (steps.problem.message == NULL)
		steps.scores = extractor->method->steps->profile(extractor, &steps.sample);
	return steps;
}

StepTally
steps_tally(const StepScores *steps, int64_t first, int64_t count)
{
	StepTally tally = {NAN};

	ASSERT(first >= 0 && first + count <= steps->sample.length);
	for (int64_t step = first; step < first + count; step++)
	{
		const float score = steps->scores[step];

		check_cancel_at(step);
		if (isnan(score))
			continue;
		tally.highest = tally.n_scored++ == 0 ? score : GREATER(tally.highest, score);
		tally.n_alarms += score > 1;
	}
	return tally;
}

int32_t
model_reach(const Model *model)
{
	const StepScorer *scorer = model->extractor.method->steps;

	return scorer != NULL ? scorer->reach(&model->extractor) : 0;
}

Judge
judge_start(const Model *model, const WindowBatch *batch, int32_t first, int32_t count)
{
	Judge judge = {model, batch};

	if (model->extractor.method->steps == NULL || batch->windows[first].fault != WINDOW_SOUND)
		return judge;

	const int64_t reach = model_reach(model);
	const int64_t end = batch->windows[first + count - 1].offset + batch->window_steps + reach;

	judge.origin = GREATER(batch->windows[first].offset - reach, 0);

	const Series stretch = series_slice(&batch->stretch, judge.origin,
	                                    LESSER(end, batch->stretch.length) - judge.origin);

	judge.steps = model_score_steps(model, &stretch);
	raise_if_mistake(judge.steps.problem);
	if (judge.steps.scores != NULL && judge.steps.sample.length != stretch.length)
		raise_error(ERROR_BAD_BYTES, "Train the model again.",
		            "the model's windows have another step than the model");
	return judge;
}

void
judge_locate_anomalies(Judge *judge)
{
	const Extractor *extractor = &judge->model->extractor;
	const Sample *sample = &judge->steps.sample;

	if (judge->steps.scores == NULL || steps_tally(&judge->steps, 0, sample->length).n_alarms == 0)
		return;

	const Evidence **anomalies = NEW_ZEROS(sample->length, const Evidence *);
	int32_t count = 0;
	const Evidence *found =
	    extractor->method->steps->anomalies(extractor, sample, INT32_MAX, &count);

	for (int32_t i = count - 1; i >= 0; i--)
		for (int32_t step = found[i].first; step <= found[i].last; step++)
		{
			check_cancel_at(step);
			anomalies[step] = &found[i];
		}
	judge->anomalies = anomalies;
}

/* The one with the highest score among count steps from first, or NULL. */
static const Evidence *
worst_anomaly(const Judge *judge, int64_t first, int64_t count)
{
	const Evidence *worst = NULL;

	for (int64_t step = first; step < first + count; step++)
	{
		const Evidence *anomaly = judge->anomalies[step];

		if (anomaly != NULL && (worst == NULL || anomaly->contribution > worst->contribution))
			worst = anomaly;
	}
	return worst;
}

Verdict
judge_window(const Judge *judge, int32_t window)
{
	const Model *model = judge->model;
	const WindowBatch *batch = judge->batch;

	if (judge->steps.scores == NULL)
		return verdict_of(model, batch, window);

	const int64_t first = batch->windows[window].offset - judge->origin;
	Verdict verdict = NO_VERDICT;

	verdict.anomaly = steps_tally(&judge->steps, first, batch->window_steps).highest;
	if (isnan(verdict.anomaly))
	{
		verdict.problem = "the window has no reading in any of the model's channels";
		return verdict;
	}
	if (judge->anomalies != NULL)
	{
		const Evidence *worst = worst_anomaly(judge, first, batch->window_steps);

		verdict.anomaly = worst != NULL ? worst->contribution : fmin(verdict.anomaly, 1);
		verdict.description = worst != NULL ? worst->description : NULL;
	}
	verdict.answer = answer_of_anomaly(model, verdict.anomaly);
	verdict.label = answer_label(model, &verdict.answer);
	verdict.probabilities = answer_probabilities(model, &verdict.answer);
	return verdict;
}
