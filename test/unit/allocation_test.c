/*
 * allocation_test.c
 *	  Fails each allocation of fits, and of what is asked of their models.
 */
#include "failing.h"

#include "methods/clusters/clusters.h"
#include "methods/detector/detector.h"
#include "methods/features/spectrum.h"
#include "methods/features/statistics.h"
#include "methods/features/thresholds.h"
#include "model/episodes.h"
#include "model/judge.h"
#include "model/table.h"
#include "readings/joiner.h"

static const Fleet fleet = {6, 2, 2, 8};

static void
fit(const void *input, Writer *answer)
{
	const FitRequest *request = input;
	RowStore rows = fleet_rows(&fleet, request->task);

	model_check_request(request);
	model_fit(request, &rows, answer);
}

static void
load_and_ask(const void *input, Writer *answer)
{
	const Model *model = load_written(input);
	const Series series = fleet_series(&fleet, fleet.n_rows);

	write_bytes(answer, features_for(model, &series), model->extractor.n_features * sizeof(float));
	if (model->task == &classification_task)
		write_double(answer, probabilities_for(model, &series)[label_for(model, &series)]);

	const Answer given = model_answer(model, &series);

	write_int(answer, answer_anomaly(model, &given) > 1);
	if (model->task == &regression_task)
	{
		const ValueRange range = answer_interval(model, &given, 0.5);

		write_double(answer, answer_value(model, &given));
		write_bytes(answer, &range, sizeof(range));
	}
	if (model->task != &features_task)
		exercise_model(model, &series);
}

/* The smallest that each method takes, since the work grows with the square of the allocations. */
static Settings
tiny_options(const char *option, const char *choice)
{
	Settings options = small_options();

	settings_put(&options, "features", (SettingValue) NUMBER_VALUE(200));
	settings_put(&options, "epochs", (SettingValue) NUMBER_VALUE(2));
	settings_put(&options, "max_dims", (SettingValue) NUMBER_VALUE(2));
	settings_put(&options, "sweeps", (SettingValue) NUMBER_VALUE(1));
	settings_put(&options, "regularization", (SettingValue) NUMBER_VALUE(1));
	settings_put(&options, "shift_range", (SettingValue) NUMBER_VALUE(0.2));
	if (option != NULL)
		settings_put(&options, option, (SettingValue) TEXT_VALUE(choice));
	return options;
}

static void
fail_fit_and_model(const Method *method, const Task *task, Settings options, bool refit)
{
	MemoryScope *scope = scope_enter();
	const FitRequest request = {method, task, options};
	Writer bytes = writer_start();

	fail_each_allocation(fit, &request);
	fit(&request, &bytes);
	fail_each_allocation(load_and_ask, &bytes);
	if (refit)
	{
		const FitRequest again = model_refit_request(load_written(&bytes), &(Settings){0});

		fail_each_allocation(fit, &again);
	}
	scope_leave(scope);
}

static void
each_method_and_task(void **state)
{
	for (const Method *const *method = method_table; *method != NULL; method++)
	{
		fail_fit_and_model(*method, &classification_task, tiny_options(NULL, NULL), true);
		fail_fit_and_model(*method, &regression_task, tiny_options(NULL, NULL), false);
		if ((*method)->unsupervised)
			fail_fit_and_model(*method, &features_task, tiny_options(NULL, NULL), false);
		if ((*method)->paper_preset != NULL)
			fail_fit_and_model(*method, &classification_task, tiny_options("preset", "paper"),
			                   false);
	}
}

static void
each_head(void **state)
{
	const Method *rocket = method_named(method_table, "rocket");

	fail_fit_and_model(rocket, &classification_task, tiny_options("head", "svm"), false);
	fail_fit_and_model(rocket, &classification_task, tiny_options("head", "knn"), false);
	fail_fit_and_model(rocket, &regression_task, tiny_options("head", "knn"), false);
	fail_fit_and_model(rocket, &classification_task, tiny_options("head", "trees"), false);
	fail_fit_and_model(rocket, &regression_task, tiny_options("head", "trees"), false);
}

/* A fit of rows that are enough for a stage which the small fleet does not reach. */
typedef struct LargerFit
{
	FitRequest request;
	Fleet fleet;
	bool switching; /* from row to row, among three operating regimes */
	bool has_holes;
	bool has_rare_label; /* the last label keeps only its first few rows */
} LargerFit;

static Series
larger_series(const LargerFit *larger, int32_t row)
{
	static const char *const names[] = {"w", "x", "y", "z"};
	const int32_t length = larger->fleet.length;
	Series series = fleet_series(&larger->fleet, row);

	channels_set_names(&series.channels, names, series.channels.count);
	series.axis = axis_of_numbers(0, 1);
	for (int32_t at = 0; larger->switching && at < series.channels.count * length; at++)
		((double *) series.values)[at] += 1000.0 * ((row / 3 + at / length) % 3);
	for (int32_t step = 5; larger->has_holes && step < length; step += 17)
		((double *) series.values)[step] = NAN;
	return series;
}

static void
fit_larger(const void *input, Writer *answer)
{
	const LargerFit *larger = input;
	FitRequest request = larger->request;
	RowStore rows = {0};

	for (int32_t row = 0; row < larger->fleet.n_rows; row++)
	{
		const Series series = larger_series(larger, row);
		const int32_t kind = row % larger->fleet.n_classes;

		if (larger->has_rare_label && kind == larger->fleet.n_classes - 1 && row > 12)
			continue;
		row_store_add(&rows, training_row_for(&request.method->input, &series),
		              (RowTags){request.task == &classification_task ? &"abc"[kind] : NULL,
		                        request.task == &regression_task ? kind : 0});
	}

	const TableRecipe recipe = {
	    "t", .channels = larger_series(larger, 0).channels, .axis_kind = AXIS_NUMBER, 1, 12, 12};
	const Durations durations = {&rows.labels, (const double[]){30, 20, 40}};

	request.recipe = &recipe;
	request.durations = request.task == &classification_task ? &durations : NULL;
	model_fit(&request, &rows, answer);
}

typedef struct Applying
{
	const Model *model;
	EpisodeFinder *finder; /* NULL if the model gives no labels */
	Writer *answer;
} Applying;

static void
write_episode(void *answer, const Episode *episode)
{
	write_text(answer, episode->label);
	write_int(answer, (int32_t) episode->n_windows);
}

static void
judge_batch(void *arg, const WindowBatch *batch)
{
	const Applying *applying = arg;
	Judge judge = judge_start(applying->model, batch, 0, batch->count);

	judge_locate_anomalies(&judge);
	for (int32_t w = 0; w < batch->count; w++)
	{
		const Verdict verdict = judge_window(&judge, w);

		assert_null(verdict.problem);
		write_int(applying->answer, verdict.label);
		write_int(applying->answer, verdict.anomaly > 1);
		if (applying->finder != NULL)
			episodes_add(applying->finder, batch, w, &verdict);
	}
}

typedef struct Application
{
	Writer model;
	Series series;
} Application;

/* What mts_apply and mts_episodes do. */
static void
load_and_apply(const void *input, Writer *answer)
{
	const Application *application = input;
	const Model *model = load_written(&application->model);
	Applying applying = {model, NULL, answer};
	Joiner *joiner = joiner_start(model->recipe, model_reach(model), judge_batch, &applying);

	if (model->task != &regression_task)
		applying.finder = episodes_start(model, model->recipe, write_episode, answer);
	cut_series(model->recipe, &application->series, joiner_add, joiner);
	joiner_finish(joiner);
	if (applying.finder != NULL)
		episodes_finish(applying.finder);
	exercise_model(model, &application->series);
}

/* The model is applied to a longer series, which jumps half way. */
static const Model *
fail_larger_fit(LargerFit larger)
{
	Application application = {writer_start()};

	fail_each_allocation(fit_larger, &larger);
	fit_larger(&larger, &application.model);
	larger.fleet.length += 36;
	application.series = larger_series(&larger, 1);
	for (int32_t step = 0; step < 10; step++)
		((double *) application.series.values)[larger.fleet.length / 2 + step] += 50;
	fail_each_allocation(load_and_apply, &application);
	return load_written(&application.model);
}

static void
calibration_and_novelty(void **state)
{
	const FitRequest request = {method_named(method_table, "stem"), &classification_task,
	                            tiny_options(NULL, NULL)};

	assert_non_null(
	    fail_larger_fit((LargerFit){request, {60, 3, 1, 12}, .has_rare_label = true})->novelty);
}

static void
blend_head_and_intervals(void **state)
{
	const FitRequest request = {method_named(method_table, "stem"), &regression_task,
	                            tiny_options("head", "blend")};

	assert_string_equal(fail_larger_fit((LargerFit){request, {100, 3, 1, 12}})->head_type->name,
	                    "blend");
}

static void
operating_regimes(void **state)
{
	FitRequest request = {method_named(method_table, "grucm"), &regression_task,
	                      tiny_options(NULL, NULL)};

	settings_put(&request.given, "hidden", (SettingValue) NUMBER_VALUE(4));
	settings_put(&request.given, "epochs", (SettingValue) NUMBER_VALUE(1));
	assert_non_null(fail_larger_fit((LargerFit){request, {60, 3, 2, 12}, true})->schema.regimes);
}

static void
clusters(void **state)
{
	LargerFit larger = {{&clusters_method, &clustering_task}, {12, 2, 1, 12}};

	larger.request = model_refit_request(fail_larger_fit(larger), &(Settings){0});
	fail_each_allocation(fit_larger, &larger);
}

static void
detector(void **state)
{
	fail_larger_fit(
	    (LargerFit){{&detector_method, &detection_task}, {1, 1, 3, 240}, .has_holes = true});
}

/* Each is fitted alone, since a whole fit of auto on so many rows has too many allocations. */
static void
parts_that_need_more_rows(void **state)
{
	const LargerFit fits[] = {{{&spectrum_method, &classification_task}, {6, 3, 1, 320}},
	                          {{&statistics_method, &regression_task}, {100, 3, 4, 12}},
	                          {{&thresholds_method, &classification_task}, {30, 3, 1, 12}}};

	for (int32_t i = 0; i < COUNT_OF(fits); i++)
		fail_each_allocation(fit_larger, &fits[i]);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(each_method_and_task),
	    cmocka_unit_test(each_head),
	    cmocka_unit_test(calibration_and_novelty),
	    cmocka_unit_test(blend_head_and_intervals),
	    cmocka_unit_test(operating_regimes),
	    cmocka_unit_test(clusters),
	    cmocka_unit_test(detector),
	    cmocka_unit_test(parts_that_need_more_rows),
	};

	return run_failing_tests(__FILE__, tests, COUNT_OF(tests));
}
