/*
 * fleet.c
 *	  Generated training rows, and fits to them.
 */
#include "fleet.h"

Series
fleet_series(const Fleet *fleet, int32_t row)
{
	const int32_t kind = row % fleet->n_classes;
	const int64_t count = (int64_t) fleet->n_channels * fleet->length;
	double *values = NEW_ARRAY(count, double);
	Random random = random_start(7, row);

	for (int64_t at = 0; at < count; at++)
	{
		const double x = kind + sin(0.4 * (kind + 1) * (double) (at % fleet->length)) +
		                 0.1 * random_normal(&random);

		values[at] = fleet->offset + (fleet->unit == 0 ? 1 : fleet->unit) * x;
	}
	return series_of(values, fleet->n_channels, fleet->length);
}

RowStore
fleet_rows(const Fleet *fleet, const Task *task)
{
	RowStore rows = {0};

	for (int32_t i = 0; i < fleet->n_rows; i++)
	{
		const int32_t row = fleet->reversed ? fleet->n_rows - 1 - i : i;
		const Series series = fleet_series(fleet, row);
		const char label[] = {(char) ('a' + row % fleet->n_classes), '\0'};

		row_store_add(&rows, training_row_of(&series),
		              (RowTags){task == &classification_task ? label : NULL,
		                        task == &regression_task ? row % fleet->n_classes : 0});
	}
	return rows;
}

Writer
fit_rows(const Method *method, const Task *task, Settings options, RowStore rows)
{
	const FitRequest request = {method, task, options};
	Writer bytes = writer_start();
	MemoryScope *scope = scope_enter();

	model_check_request(&request);
	model_fit(&request, &rows, &bytes);
	scope_leave(scope);
	return bytes;
}

const Model *
load_written(const Writer *bytes)
{
	Reader in = reader_of(bytes);

	return model_load(&in);
}

Settings
small_options(void)
{
	Settings options = {0};

	settings_put(&options, "features", (SettingValue) NUMBER_VALUE(336));
	settings_put(&options, "shapelets", (SettingValue) NUMBER_VALUE(32));
	settings_put(&options, "hidden", (SettingValue) NUMBER_VALUE(16));
	return options;
}

static const Answer *
required_answer(const Model *model, const Series *series)
{
	Answer *answer = NEW(Answer);

	*answer = model_answer(model, series);
	raise_if_problem(answer->problem);
	return answer;
}

const float *
features_for(const Model *model, const Series *series)
{
	return required_answer(model, series)->features;
}

int32_t
label_for(const Model *model, const Series *series)
{
	return answer_label(model, required_answer(model, series));
}

const double *
probabilities_for(const Model *model, const Series *series)
{
	return answer_probabilities(model, required_answer(model, series));
}

double
value_for(const Model *model, const Series *series)
{
	return answer_value(model, required_answer(model, series));
}

Explanation
explanation_for(const Model *model, const Series *series)
{
	return model_explain(model, required_answer(model, series), NULL, true);
}

void
exercise_model(const Model *model, const Series *series)
{
	const int32_t n_features = model->extractor.n_features;
	const Explanation explanation = explanation_for(model, series);

	for (int32_t i = 0; i < explanation.count; i++)
	{
		const Evidence *evidence = &explanation.evidence[i];

		assert_non_null(evidence->description);
		assert_true(evidence->feature >= -1 && evidence->feature < n_features);
		assert_true(evidence->first >= -1 && evidence->first <= evidence->last &&
		            evidence->last < series->length);
	}
	for (int32_t feature = 0; feature < n_features; feature += 1 + n_features / 16)
	{
		FeatureWeight weight;

		assert_non_null(
		    model->extractor.method->describe_feature(&model->extractor, feature).description);
		model_weigh(model, feature, &weight);
	}
}

static void
write_to_memory(void *file, int64_t offset, const void *data, size_t size)
{
	memcpy((char *) file + offset, data, size);
}

static void
read_from_memory(void *file, int64_t offset, void *data, size_t size)
{
	memcpy(data, (const char *) file + offset, size);
}

SpillFile
spill_to_memory(size_t size)
{
	return (SpillFile){write_to_memory, read_from_memory, NEW_ARRAY(size, char)};
}
