/*
 * model_target.c
 *	  Loads bytes as a model, past the checksum, and asks whatever loads for all that a model does.
 */
#include "target.h"

#include "base/text.h"
#include "methods/clusters/clusters.h"
#include "model/episodes.h"
#include "model/table.h"
#include "readings/cutter.h"

#define MAX_TRIED_VALUES 4096
#define MAX_TRIED_WINDOWS 3
#define N_DESCRIBED_FEATURES 8

/* A model's options may rightly ask for a long refit, so it is cancelled after so many checks. */
#define REFIT_CHECKS 300

typedef struct Recipe
{
	const Task *task;
	Setting option; /* which a method that lacks it ignores */
	int32_t n_rows;
	bool dressed;   /* with names, a shape, an axis and a glitch */
	bool switching; /* between two operating regimes */
	bool vibrating; /* auto gets rows of so many cycles that it takes their spectrum */
} Recipe;

static const Recipe recipes[] = {
    {&classification_task, {"head", TEXT_VALUE("ridge")}, 30, true},
    {&classification_task, {"head", TEXT_VALUE("svm")}, 9},
    {&classification_task, {"head", TEXT_VALUE("knn")}, 6},
    {&classification_task, {"preset", TEXT_VALUE("paper")}, 9},
    {&classification_task, {"scale", TEXT_VALUE("series")}, 200},
    {&regression_task, {"head", TEXT_VALUE("ridge")}, 30, true},
    {&regression_task, {"head", TEXT_VALUE("knn")}, 6},
    {&classification_task, {"head", TEXT_VALUE("trees")}, 6},
    {&regression_task, {"head", TEXT_VALUE("blend")}, 100},
    {&features_task, {"seed", NUMBER_VALUE(1)}, 9},
    {&regression_task, {"regimes", BOOLEAN_VALUE(true)}, 60, .switching = true},
    {&classification_task, {"seed", NUMBER_VALUE(1)}, 6, .vibrating = true},
};

/* The smaller a model, the more of its bytes are counts and indexes, and the faster it runs. */
static Settings
tiny_options(void)
{
	Settings options = {0};

	settings_put(&options, "features", (SettingValue) NUMBER_VALUE(336));
	settings_put(&options, "shapelets", (SettingValue) NUMBER_VALUE(6));
	settings_put(&options, "epochs", (SettingValue) NUMBER_VALUE(1));
	return options;
}

static void
dress(Series *series, bool with_glitch)
{
	static const char *const names[] = {"w", "x", "y", "z"};

	series->channels = channels_of_shape((const int32_t[]){2, 2}, 2);
	channels_set_names(&series->channels, names, COUNT_OF(names));
	series->axis = axis_of_numbers(0, 0.5);
	if (with_glitch)
		((double *) series->values)[5] = 1e30;
}

/* The target moves every level a little, and the regime so far that it hides this. */
static void
put_in_regime(Series *series, int32_t row)
{
	Random random = random_start(1, row);

	for (int64_t at = 0; at < series->channels.count * series->length; at++)
		((double *) series->values)[at] = 1000 * (row % 2) + row % 3 + random_normal(&random);
}

static Writer
model_seed(const char *name, int32_t number)
{
	const Method *method = method_named(method_table, name);
	const Recipe *recipe = &recipes[number];
	const Task *task =
	    recipe->task == &features_task && !method->unsupervised ? &regression_task : recipe->task;
	const bool vibrating = recipe->vibrating && strcmp(name, "auto") == 0;
	const Fleet fleet = {recipe->n_rows, 3,
	                     recipe->dressed || recipe->switching ? 4 : 1 + number % 2,
	                     vibrating ? 320 : 12};
	Settings options = tiny_options();
	RowStore rows = {0};

	settings_put(&options, "hidden", (SettingValue) NUMBER_VALUE(4));
	settings_put(&options, recipe->option.name, recipe->option.value);
	for (int32_t row = 0; row < fleet.n_rows; row++)
	{
		Series series = fleet_series(&fleet, row);

		if (recipe->dressed)
			dress(&series, row == 0);
		if (recipe->switching)
			put_in_regime(&series, row);
		row_store_add(
		    &rows, training_row_of(&series),
		    (RowTags){task == &classification_task ? format_text("%c", 'a' + row % 3) : NULL,
		              task == &regression_task ? row % 3 : 0});
	}
	if (!recipe->dressed)
	{
		const Writer fitted = fit_rows(method, task, options, rows);
		const Settings resolved = method_resolve_options(method, &options);

		if (recipe->switching && settings_find(&resolved, "regimes") != NULL)
			assert_non_null(load_written(&fitted)->schema.regimes);
		if (vibrating)
			assert_string_equal(load_written(&fitted)->extractor.blocks[0].name, "spectrum");
		return fitted;
	}

	Series series = fleet_series(&fleet, 0);
	Writer bytes = writer_start();

	dress(&series, false);

	const TableRecipe table = {"t",
	                           1,
	                           (const char *[]){"device"},
	                           .channels = series.channels,
	                           .axis_kind = AXIS_NUMBER,
	                           0.5,
	                           6,
	                           3};
	const Durations durations = {&rows.labels, (const double[]){1, 20, 0}};

	model_fit(&(FitRequest){method, task, options, .recipe = &table, .durations = &durations},
	          &rows, &bytes);
	return bytes;
}

/* Six rows make a model that is also refitted. */
static Writer
clusters_seed(const char *name, int32_t number)
{
	const Fleet fleet = {6, 3, 1 + number, 12};
	Settings options = {0};
	RowStore rows = {0};

	settings_put(&options, "k", (SettingValue) NUMBER_VALUE(2 + number));
	settings_put(&options, "scale", (SettingValue) TEXT_VALUE(number == 0 ? "series" : "channel"));
	for (int32_t row = 0; row < fleet.n_rows; row++)
	{
		const Series series = fleet_series(&fleet, row);

		row_store_add(&rows, training_row_of(&series), (RowTags){0});
	}
	return fit_rows(&clusters_method, &clustering_task, options, rows);
}

typedef struct Question
{
	const Model *model;
	Series series;
} Question;

static Series
series_for(const Model *model, int32_t length, int32_t row)
{
	Series series = fleet_series(&(Fleet){1, 3, model->schema.channels.count, length}, row);

	series.channels = model->schema.channels;
	return series;
}

/* What mts_transform, mts_predict and its kin, and mts_explain do. */
static void
answer(void *arg)
{
	const Question *question = arg;
	const Model *model = question->model;
	const Series *series = &question->series;

	if (model->task == &features_task)
	{
		features_for(model, series);
		return;
	}
	if (model->task == &regression_task)
	{
		const Answer given = model_answer(model, series);

		assert_true(isfinite(value_for(model, series)));
		answer_interval(model, &given, 0.9);
	}
	else
		assert_close(probabilities_for(model, series)[0], 0.5, 0.5);

	const Explanation explanation = explanation_for(model, series);

	for (int32_t i = 0; i < explanation.count; i++)
	{
		const Evidence *evidence = &explanation.evidence[i];

		assert_non_null(evidence->description);
		assert_true(evidence->feature >= -1 && evidence->feature < model->extractor.n_features);
		assert_true(evidence->first >= -1 && evidence->first <= evidence->last &&
		            evidence->last < series->length);
		model_evidence_channels(model, series, evidence);
	}
}

static void
check_episode(void *arg, const Episode *episode)
{
	assert_non_null(episode->label);
	assert_true(episode->n_windows > 0 && episode->span.first_step <= episode->span.last_step);
}

typedef struct Smoothing
{
	const Model *model;
	EpisodeFinder *finder;
} Smoothing;

static void
add_windows(void *arg, const WindowBatch *batch)
{
	const Smoothing *smoothing = arg;

	for (int32_t i = 0; i < LESSER(batch->count, MAX_TRIED_WINDOWS); i++)
	{
		const Verdict verdict = verdict_of(smoothing->model, batch, i);

		if (verdict.problem == NULL)
			episodes_add(smoothing->finder, batch, i, &verdict);
	}
}

/* What mts_apply and mts_episodes do. */
static void
find_episodes(void *arg)
{
	const Question *question = arg;
	const TableRecipe table = verdict_recipe(question->model, &question->series);
	Smoothing smoothing = {question->model,
	                       episodes_start(question->model, &table, check_episode, NULL)};

	if (recipe_fault(&table) != NULL)
		return;
	cut_series(&table, &question->series, add_windows, &smoothing);
	episodes_finish(smoothing.finder);
}

/* What mts_features does. */
static void
describe(void *arg)
{
	const Model *model = arg;
	const Extractor *extractor = &model->extractor;

	for (int32_t feature = extractor->n_features - 1; feature >= 0;
	     feature -= 1 + extractor->n_features / N_DESCRIBED_FEATURES)
	{
		const FeatureNote note = extractor->method->describe_feature(extractor, feature);
		FeatureWeight weight;

		assert_non_null(note.description);
		if (note.pattern.length > 0)
			check_round_trip(&note.pattern);
		model_weigh(model, feature, &weight);
	}
	for (int32_t k = 0; extractor->method->describe_label != NULL && k < model->schema.n_labels;
	     k++)
	{
		double share;
		const FeatureNote note = extractor->method->describe_label(extractor, k, &share);

		check_round_trip(&note.pattern);
	}
}

static void
refit(void *arg)
{
	const Question *question = arg;
	const Schema *schema = &question->model->schema;
	const Settings options = tiny_options();
	const FitRequest request = model_refit_request(question->model, &options);
	RowStore rows = {0};
	Writer bytes = writer_start();

	model_check_request(&request);
	for (int32_t row = 0; row < 4; row++)
	{
		const Series series = series_for(question->model, (int32_t) question->series.length, row);
		const char *label = NULL;

		if (question->model->task == &classification_task)
			label = row % 2 == 0 ? schema->labels[0] : "new";
		row_store_add(&rows, training_row_of(&series),
		              (RowTags){label, question->model->task == &regression_task ? row : 0});
	}
	test_host.checks_until_cancel = REFIT_CHECKS;
	model_fit(&request, &rows, &bytes);
	load_written(&bytes);
}

static void
check_windows(void *arg, const WindowBatch *batch)
{
	for (int32_t w = 0; w < batch->count && batch->windows[w].fault == WINDOW_SOUND; w++)
		assert_in_range(batch->windows[w].offset, 0, batch->stretch.length - batch->window_steps);
}

/* Cuts a few windows by the model's recipe. */
static void
cut_by_recipe(void *arg)
{
	const Model *model = arg;
	const int64_t length = 2 * recipe_window_steps(model->recipe);

	if (length * model->schema.channels.count > MAX_TRIED_VALUES)
		return;

	const Series series = series_for(model, (int32_t) length, 0);

	cut_series(model->recipe, &series, check_windows, NULL);
}

/* A model that loads may still refuse a question, which must not keep it from the others. */
static void
use_model(void *input)
{
	const Model *model = load_written(input);
	const Schema *schema = &model->schema;
	const int64_t lengths[] = {((int64_t) schema->min_length + 1) / 2,
	                           (int64_t) schema->max_length + 21};

	raises(describe, (void *) model);
	if (model->recipe != NULL)
		raises(cut_by_recipe, (void *) model);
	for (int32_t i = 0; i < COUNT_OF(lengths); i++)
	{
		if (schema->channels.count * lengths[i] > MAX_TRIED_VALUES)
			continue;

		Question question = {model, series_for(model, (int32_t) lengths[i], i)};

		/* The short series lacks a channel if it may, and the long one has an axis. */
		for (int64_t step = 0; i == 0 && step < lengths[i]; step++)
			if (model->extractor.method->input.accepts_absent_channels &&
			    schema->channels.count > 1)
				((double *) question.series.values)[step] = NAN;
		if (i == 1 && schema->axis_kind == AXIS_NUMBER)
			question.series.axis = axis_of_numbers(0, 0.5);
		raises(answer, &question);
		if (i == 1 && model->recipe != NULL)
			raises(find_episodes, &question);

		/* Where only the options carry over, a refit is slow for what it can find. */
		if (i == 0 && (model->extractor.method->refit != REFIT_AFRESH || model->n_rows % 16 == 6))
		{
			raises(refit, &question);
			test_host.checks_until_cancel = 0;
		}
	}
}

const Target model_target = {COUNT_OF(recipes), model_seed, use_model};
const Target clusters_target = {2, clusters_seed, use_model};
