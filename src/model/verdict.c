/*
 * verdict.c
 *	  All that a model of any kind says of one window of readings.
 */
#include "model/verdict.h"

#include "base/text.h"

#define COVERAGE 0.9

/* A method that scores steps looks beyond its windows, which only say how finely it reports. */
#define WINDOW_OF_SCORED_STEPS 32

Verdict
verdict_of(const Model *model, const WindowBatch *batch, int32_t window)
{
	const Task *task = model->task;
	const WindowFault fault = batch->windows[window].fault;
	Verdict verdict = NO_VERDICT;

	if (fault != WINDOW_SOUND)
	{
		verdict.problem = format_text("the window %s", window_fault_text(fault));
		return verdict;
	}

	const Series series = batch_window(batch, window);
	const Answer *answer = &verdict.answer;

	verdict.answer = task->label != NULL || task->value != NULL ? model_answer(model, &series)
	                                                            : model_prepare(model, &series);
	raise_if_mistake(answer->problem);
	verdict.problem = answer->problem.message;
	if (verdict.problem != NULL)
		return verdict;
	if (task->label != NULL)
		verdict.label = answer_label(model, answer);
	if (task->probabilities != NULL)
		verdict.probabilities = answer_probabilities(model, answer);
	if (task->value != NULL)
		verdict.value = answer_value(model, answer);
	if (task->interval != NULL)
		verdict.range = answer_interval(model, answer, COVERAGE);
	verdict.anomaly = answer_anomaly(model, answer);
	return verdict;
}

/* The model's own step if it has one for such an axis, and otherwise that of the series. */
static double
step_for(const Schema *schema, const Series *series, AxisKind kind)
{
	const double own = rhythm_of(series, NO_HINTS).step;
	const bool keeps_own = !schema_has_step(schema, kind) ||
	                       (series->axis.places == NULL && schema_takes_step(schema, own));
	const double step = keeps_own ? own : schema->sampling_step;

	return axis_is_time(kind) ? fmax(rint(step), 1) : step > 0 ? step : 1;
}

TableRecipe
verdict_recipe(const Model *model, const Series *series)
{
	const AxisKind kind = series->axis.kind;
	TableRecipe recipe = {.channels = series->channels, .axis_kind = AXIS_NUMBER};

	if (model->recipe != NULL)
		recipe = *model->recipe;
	if (model->recipe != NULL && kind != AXIS_NONE &&
	    axis_is_time(kind) != axis_is_time(recipe.axis_kind))
		raise_error(ERROR_PARAMETER, "Give the series such an axis, or none.",
		            "the model was trained on an axis of %s, but the series has one of %s",
		            axis_is_time(kind) ? "numbers" : "times",
		            axis_is_time(kind) ? "times" : "numbers");
	if (kind != AXIS_NONE)
		recipe.axis_kind = kind;
	if (model->recipe == NULL)
	{
		recipe.step = step_for(&model->schema, series, recipe.axis_kind);

		const int32_t longest =
		    model->extractor.method->steps != NULL ? WINDOW_OF_SCORED_STEPS : INT32_MAX;

		recipe.length = recipe.stride = recipe.step * fmin(model->schema.max_length, longest);
	}
	return recipe;
}
