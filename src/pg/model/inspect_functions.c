/*
 * inspect_functions.c
 *	  The functions that show what a model is and what it has learned.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"

#include "base/host.h"
#include "dataset/regimes.h"
#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/common/json_builder.h"
#include "pg/model/model_cache.h"
#include "pg/type/series_datum.h"

static void
add_input(JsonBuilder *json, const Schema *schema)
{
	json_add_texts(json, "channels", schema->channels.names, schema->channels.count);
	json_open_array(json, "shape");
	for (int32 mode = 0; mode < schema->channels.rank; mode++)
		json_add_number(json, NULL, schema->channels.shape[mode]);
	json_close_array(json);
	json_add_number(json, "min_length", schema->min_length);
	json_add_number(json, "max_length", schema->max_length);
	if (axis_is_time(schema->axis_kind))
		json_add_text(json, "sampling_step", step_text(schema->axis_kind, schema->sampling_step));
	else
		json_add_number(json, "sampling_step",
		                schema->axis_kind == AXIS_NUMBER ? schema->sampling_step : NAN);
}

/* For each regime, its share of the training readings and each channel's level in it. */
static void
add_regimes(JsonBuilder *json, const Schema *schema)
{
	const Regimes *regimes = schema->regimes;

	json_open_array(json, "regimes");
	for (int32 r = 0; r < regimes->count; r++)
	{
		json_open_object(json, NULL);
		json_add_number(json, "share", regimes->shares[r]);
		json_open_object(json, "levels");
		for (int32 c = 0; c < regimes->n_channels; c++)
			json_add_number(json, channel_label(&schema->channels, c), regime_level(schema, r, c));
		json_close_object(json);
		json_close_object(json);
	}
	json_close_array(json);
}

PG_FUNCTION_INFO_V1(mts_describe);
Datum
mts_describe(PG_FUNCTION_ARGS)
{
	const Model *model = model_of_call(fcinfo);
	JsonBuilder json = {0};

	json_open_object(&json, NULL);
	json_add_text(&json, "method", model->requested->name);
	if (model->extractor.method != model->requested)
		json_add_text(&json, "fitted_by", model->extractor.method->name);
	json_add_text(&json, "task", model->task->name);
	json_add_texts(&json, "labels", model->schema.labels, model->schema.n_labels);
	json_add_number(&json, "rows", model->n_rows);
	json_add_number(&json, "features", model->extractor.n_features);
	add_input(&json, &model->schema);
	if (model->schema.regimes != NULL)
		add_regimes(&json, &model->schema);
	json_add_settings(&json, "options", &model->options);
	json_add_settings(&json, "details", &model->facts);
	json_close_object(&json);
	PG_RETURN_JSONB_P(json_result(&json));
}

PG_FUNCTION_INFO_V1(mts_features);
Datum
mts_features(PG_FUNCTION_ARGS)
{
	start_result_rows(fcinfo);

	const Model *model = model_of_call(fcinfo);
	const Extractor *extractor = &model->extractor;
	const bool by_label = extractor->method->describe_label != NULL;
	const int32 count = by_label ? model->schema.n_labels : extractor->n_features;

	for (int32 feature = 0; feature < count; feature++)
	{
		MemoryScope *scope = scope_enter();
		FeatureWeight weight = {feature};
		const FeatureNote note =
		    by_label ? extractor->method->describe_label(extractor, feature, &weight.weight)
		             : extractor->method->describe_feature(extractor, feature);
		const bool has_weight = by_label || model_weigh(model, feature, &weight);
		const bool has_label = has_weight && model->schema.n_labels > 0;
		const bool has_pattern = note.pattern.length > 0;
		Datum values[] = {
		    Int32GetDatum(feature + 1),
		    CStringGetTextDatum(note.description),
		    has_label ? CStringGetTextDatum(model->schema.labels[weight.output]) : (Datum) 0,
		    Float8GetDatum(weight.weight),
		    has_pattern ? series_to_datum(&note.pattern) : (Datum) 0,
		};
		bool nulls[] = {false, false, !has_label, !has_weight, !has_pattern};

		put_result_row(fcinfo, values, nulls);
		scope_leave(scope);
	}
	return (Datum) 0;
}
