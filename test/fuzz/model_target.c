/*
 * model_target.c
 *	  Loads bytes as a model, past the checksum, and asks whatever loads for all that a model does.
 */
#include "target.h"

#include "dataset/regimes.h"
#include "model/episodes.h"
#include "model_seeds.h"
#include "readings/cutter.h"

#define MAX_TRIED_VALUES 4096
#define MAX_TRIED_WINDOWS 3

/* A model's options may rightly ask for a long refit, so it is cancelled after so many checks. */
#define REFIT_CHECKS 300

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

static void
check_evidence(const Question *question, const Explanation explanation)
{
	for (int32_t i = 0; i < explanation.count; i++)
	{
		const Evidence *evidence = &explanation.evidence[i];

		assert_non_null(evidence->description);
		assert_true(evidence->feature >= -1 &&
		            evidence->feature < question->model->extractor.n_features);
		assert_true(evidence->first >= -1 && evidence->first <= evidence->last &&
		            evidence->last < question->series.length);
		model_evidence_channels(question->model, &question->series, evidence);
	}
}

/* What mts_transform, mts_predict and its kin, and mts_explain do. */
static void
answer(void *arg)
{
	const Question *question = arg;
	const Model *model = question->model;
	const Answer given = model_answer(model, &question->series);

	raise_if_problem(given.problem);
	assert_false(answer_anomaly(model, &given) < 0);
	if (model->task == &features_task)
		return;
	if (model->task == &regression_task)
	{
		assert_true(isfinite(answer_value(model, &given)));
		answer_interval(model, &given, 0.9);
	}
	else
		assert_close(answer_probabilities(model, &given)[0], 0.5, 0.5);
	if (model->task->clarity != NULL)
		model->task->clarity(model->calibration, given.scores);
	check_evidence(question, model_explain(model, &given, NULL, true));
	check_evidence(question, model_explain(model, &given, NULL, false));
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

static void
describe_feature(const Model *model, int32_t feature)
{
	const FeatureNote note = model->extractor.method->describe_feature(&model->extractor, feature);
	FeatureWeight weight;

	assert_non_null(note.description);
	if (note.pattern.length > 0)
		check_round_trip(&note.pattern);
	model_weigh(model, feature, &weight);
}

/* What mts_describe and mts_features do, for the ends and the middle of each block. */
static void
describe(void *arg)
{
	const Model *model = arg;
	const Extractor *extractor = &model->extractor;
	const Regimes *regimes = model->schema.regimes;

	if (regimes != NULL)
		regime_level(&model->schema, regimes->count - 1, regimes->n_channels - 1);
	for (int32_t b = 0, first = 0; b < extractor->n_blocks; first += extractor->blocks[b++].count)
		for (int32_t half = 0; half <= 2 && extractor->blocks[b].count > 0; half++)
			describe_feature(model, first + half * (extractor->blocks[b].count - 1) / 2);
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

		/* The long one also changes its regime for one step. */
		for (int32_t c = 0; i == 1 && schema->regimes != NULL && c < schema->channels.count; c++)
			((double *) question.series.values)[c * lengths[i] + 2] += c > 0 ? 1000 : NAN;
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

const Target model_target = {N_MODEL_SEEDS, model_seed, use_model, .has_sections = true};
const Target auto_target = {N_AUTO_SEEDS, model_seed, use_model, .has_sections = true};
const Target clusters_target = {N_CLUSTERS_SEEDS, clusters_seed, use_model, .has_sections = true};
