/*
 * detector_target.c
 *	  Detectors, which need longer rows than other models do, and score windows with their context.
 */
#include "target.h"

#include "base/numbers.h"
#include "methods/detector/detector.h"
#include "model/judge.h"
#include "readings/joiner.h"

#define N_SEEDS 3
#define SCORED_STEPS 150
#define MAX_TRIED_VALUES 4096

/* One to three channels, and a recipe if their number is odd.  The first has long windows too. */
static Writer
detector_seed(const char *name, int32_t number)
{
	static const char *const names[N_SEEDS] = {"x", "y", "z"};
	Series series = fleet_series(&(Fleet){1, 3, number + 1, number == 0 ? 520 : 120}, 0);
	RowStore rows = {0};
	Writer bytes = writer_start();

	channels_set_names(&series.channels, names, number + 1);
	series.axis = axis_of_numbers(0, 0.5);
	row_store_add(&rows, training_row_for(&detector_method.input, &series), (RowTags){0});

	const TableRecipe table = {"t", .channels = series.channels, .axis_kind = AXIS_NUMBER, 0.5, 6,
	                           3};

	model_fit(
	    &(FitRequest){&detector_method, &detection_task, .recipe = number % 2 == 0 ? &table : NULL},
	    &rows, &bytes);
	return bytes;
}

static void
judge_windows(void *model, const WindowBatch *batch)
{
	Judge judge = judge_start(model, batch, 0, batch->count);

	judge_locate_anomalies(&judge);
	for (int32_t w = 0; w < batch->count; w++)
	{
		const Verdict verdict = judge_window(&judge, w);

		if (verdict.problem == NULL && judge.steps.scores != NULL)
			assert_true(verdict.anomaly >= 0);
	}
}

/* A series with a shift, a frozen run and lost readings, as mts_episodes would take it. */
static void
score_faults(void *arg)
{
	const Model *model = arg;
	Series series = fleet_series(&(Fleet){1, 3, model->schema.channels.count, SCORED_STEPS}, 0);
	double *values = (double *) series.values;

	series.channels = model->schema.channels;
	for (int32_t step = 0; step < SCORED_STEPS / 6; step++)
	{
		values[step] += 100;
		values[SCORED_STEPS / 3 + step] = 1;
		values[SCORED_STEPS - 1 - 2 * step] = NAN;
	}

	const TableRecipe table = verdict_recipe(model, &series);
	const double own_step = model->schema.sampling_step;
	const double step = own_step > 0 ? LESSER(own_step, table.step) : table.step;

	/* A much finer step than the series has only multiplies the windows, and so the time. */
	if (recipe_fault(&table) != NULL || SCORED_STEPS / step > MAX_TRIED_VALUES)
		return;

	Joiner *joiner = joiner_start(&table, model_reach(model), judge_windows, arg);

	cut_series(&table, &series, joiner_add, joiner);
	joiner_finish(joiner);
}

static void
use_detector(void *input)
{
	const Model *model = load_written(input);

	if ((int64_t) model->schema.channels.count * SCORED_STEPS <= MAX_TRIED_VALUES)
		raises(score_faults, (void *) model);
	model_target.use(input);
}

const Target detector_target = {N_SEEDS, detector_seed, use_detector, .has_sections = true};
