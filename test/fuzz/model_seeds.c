/*
 * model_seeds.c
 *	  Small models that between them have every section, head and part.
 *
 * Whether a fit writes a section can depend on its rows, so a seed asserts what it is there for.
 */
#include "model_seeds.h"

#include "base/text.h"
#include "methods/clusters/clusters.h"
#include "model/table.h"

typedef enum RowKind
{
	ROWS_PLAIN,
	ROWS_OF_TABLE,  /* with names, a shape, an axis and a glitch; the model gets a recipe */
	ROWS_SWITCHING, /* between two operating regimes */
	ROWS_VIBRATING, /* for so many cycles that auto takes their spectrum */
	ROWS_SLOPED,    /* the target is the level, which a spline follows better than trees */
	ROWS_STEPPED    /* the target jumps with the level, which trees follow better than a ridge */
} RowKind;

typedef struct SeedPlan
{
	const Task *task;
	Setting option; /* which a method that lacks it ignores */
	Fleet fleet;
	RowKind rows;
} SeedPlan;

static const SeedPlan plans[N_AUTO_SEEDS] = {
    {&classification_task, {"head", TEXT_VALUE("ridge")}, {30, 3, 4, 12}, ROWS_OF_TABLE},
    {&classification_task, {"head", TEXT_VALUE("svm")}, {9, 3, 2, 12}},
    {&classification_task, {"head", TEXT_VALUE("knn")}, {6, 3, 1, 12}},
    {&classification_task, {"preset", TEXT_VALUE("paper")}, {9, 3, 2, 12}},
    {&classification_task, {"scale", TEXT_VALUE("series")}, {200, 2, 1, 12}},
    {&regression_task, {"head", TEXT_VALUE("ridge")}, {30, 3, 4, 12}, ROWS_OF_TABLE},
    {&regression_task, {"head", TEXT_VALUE("knn")}, {6, 3, 1, 12}},
    {&classification_task, {"head", TEXT_VALUE("trees")}, {6, 3, 2, 12}},
    {&features_task, {"seed", NUMBER_VALUE(1)}, {9, 3, 2, 12}},
    {&regression_task, {"regimes", BOOLEAN_VALUE(true)}, {60, 3, 4, 12}, ROWS_SWITCHING},
    [N_MODEL_SEEDS] = {&classification_task,
                       {"seed", NUMBER_VALUE(1)},
                       {6, 3, 2, 320},
                       ROWS_VIBRATING},
    {&regression_task, {"head", TEXT_VALUE("trees")}, {100, 1, 1, 12}, ROWS_SLOPED},
    {&regression_task, {"features", NUMBER_VALUE(1100)}, {100, 1, 4, 64}, ROWS_STEPPED},
};

Settings
tiny_options(void)
{
	Settings options = {0};

	settings_put(&options, "features", (SettingValue) NUMBER_VALUE(336));
	settings_put(&options, "shapelets", (SettingValue) NUMBER_VALUE(6));
	settings_put(&options, "epochs", (SettingValue) NUMBER_VALUE(1));
	return options;
}

static Series
seed_series(const SeedPlan *plan, int32_t row)
{
	static const char *const names[] = {"w", "x", "y", "z"};
	Series series = fleet_series(&plan->fleet, row);
	double *values = (double *) series.values;
	Random random = random_start(1, row);

	for (int64_t at = 0; at < series.channels.count * series.length; at++)
	{
		/* The target moves every level a little, and the regime so far that it hides this. */
		if (plan->rows == ROWS_SWITCHING)
			values[at] = 1000 * (row % 2) + row % 3 + random_normal(&random);
		else if (plan->rows == ROWS_SLOPED || plan->rows == ROWS_STEPPED)
			values[at] += row;
	}
	if (plan->rows != ROWS_OF_TABLE)
		return series;
	series.channels = channels_of_shape((const int32_t[]){2, 2}, 2);
	channels_set_names(&series.channels, names, COUNT_OF(names));
	series.axis = axis_of_numbers(0, 0.5);
	if (row == 0)
		values[5] = 1e30;
	return series;
}

static RowTags
seed_tags(const SeedPlan *plan, const Task *task, int32_t row)
{
	const int32_t kind = row % plan->fleet.n_classes;

	if (task == &classification_task)
		return (RowTags){format_text("%c", 'a' + kind)};
	if (task != &regression_task)
		return (RowTags){0};
	return (RowTags){.target = plan->rows == ROWS_SLOPED    ? row
	                           : plan->rows == ROWS_STEPPED ? row / 10 % 2
	                                                        : kind};
}

/* A classifier's table is wide.  A regressor's is narrow, with a slow channel and one of each kind.
 */
static const TableRecipe *
seed_recipe(const SeedPlan *plan)
{
	static const char *const keys[] = {"device"};
	static const ChannelKind kinds[] = {KIND_LINEAR, KIND_HELD, KIND_COUNTER, KIND_ANGLE};
	static const double spacings[] = {1.5, 4, 0.5, 0.5};
	TableRecipe recipe = {
	    "t", 1, keys, .channels = seed_series(plan, 0).channels, .axis_kind = AXIS_NUMBER,
	    0.5, 6, 3};

	if (plan->task == &regression_task)
	{
		recipe.sensor = "sensor";
		recipe.value = "value";
		recipe.kinds = kinds;
		recipe.spacings = spacings;
	}
	return mem_copy(&recipe, 1, sizeof(recipe));
}

static void
check_seed(const SeedPlan *plan, const Model *model)
{
	const Extractor *extractor = &model->extractor;

	if (plan->rows == ROWS_SWITCHING && settings_find(&model->options, "regimes") != NULL)
		assert_non_null(model->schema.regimes);
	if (plan->rows == ROWS_VIBRATING)
		assert_string_equal(extractor->blocks[0].name, "spectrum");
	if (plan->rows == ROWS_SLOPED || plan->rows == ROWS_STEPPED)
	{
		assert_non_null(extractor->tabular);
		assert_non_null(settings_find(&model->facts, "trees"));
	}
	if (plan->rows == ROWS_SLOPED)
	{
		/* Only a spline goes beyond the greatest target. */
		const Series beyond = seed_series(plan, plan->fleet.n_rows + 10);

		assert_true(value_for(model, &beyond) > plan->fleet.n_rows + 5);
	}
}

Writer
model_seed(const char *name, int32_t number)
{
	const Method *method = method_named(method_table, name);
	const SeedPlan *plan = &plans[number];
	const Task *task =
	    plan->task == &features_task && !method->unsupervised ? &regression_task : plan->task;
	RowStore rows = {0};
	const Durations durations = {&rows.labels, (const double[]){1, 20, 0}};
	FitRequest request = {method, task, tiny_options()};
	Writer bytes = writer_start();

	settings_put(&request.given, "hidden", (SettingValue) NUMBER_VALUE(4));
	settings_put(&request.given, plan->option.name, plan->option.value);
	for (int32_t row = 0; row < plan->fleet.n_rows; row++)
	{
		const Series series = seed_series(plan, row);

		row_store_add(&rows, training_row_of(&series), seed_tags(plan, task, row));
	}
	if (plan->rows == ROWS_OF_TABLE)
	{
		request.recipe = seed_recipe(plan);
		request.durations = &durations;
	}
	model_fit(&request, &rows, &bytes);
	check_seed(plan, load_written(&bytes));
	return bytes;
}

/* Six rows make a model that is also refitted. */
Writer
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
