/*
 * svg_function.c
 *	  mts_svg: chooses the channels and the evidence that a picture shows.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "pg/common/call.h"
#include "pg/model/model_cache.h"
#include "pg/pictures/caption.h"
#include "pg/pictures/svg.h"
#include "pg/type/channel_choice.h"
#include "pg/type/series_datum.h"

enum
{
	SERIES_ARGUMENT,
	MODEL_ARGUMENT,
	CHANNELS_ARGUMENT
};

/* Evidence without a span, such as the absence of a pattern, is listed only down to this rank. */
#define LEADING_RANKS 3

#define LABEL_WIDTH 30

static const char *
answer_text(const Model *model, const Answer *answer, const char *label)
{
	if (label == NULL)
		return psprintf("Predicted: %.6g", answer_value(model, answer));

	const double probability =
	    answer_probabilities(model, answer)[schema_label_index(&model->schema, label)];

	return psprintf("Predicted: %s (probability %s)", caption_of(label, LABEL_WIDTH).text,
	                probability > 0.99 ? "over 0.99" : psprintf("%.2f", probability));
}

static void
add_evidence(Figure *figure, const Model *model)
{
	const Answer answer = model_answer(model, figure->series);

	raise_if_mistake(answer.problem);
	if (answer.problem.message != NULL)
	{
		figure->title = "No prediction: mts_check says why";
		return;
	}

	const Explanation explanation = model_explain(model, &answer, NULL, true);

	figure->title = answer_text(model, &answer, explanation.label);
	for (int32 i = 0; i < explanation.count && figure->n_marks < MAX_MARKS; i++)
		if (i < LEADING_RANKS || explanation.evidence[i].first >= 0)
			figure->marks[figure->n_marks++] =
			    (Mark){i + 1, explanation.evidence[i], explanation.shares[i],
			           model_evidence_channels(model, figure->series, &explanation.evidence[i])};
}

/* Evidence counts channels as the model does, and one that has none concerns them all. */
static Panel
panel_of(const Figure *figure, const Schema *schema, int32 channel)
{
	const Channels *own = &figure->series->channels;
	Panel panel = {channel};

	if (figure->n_marks > 0 && schema->channels.names != NULL && own->names != NULL)
		channel = dictionary_find(&schema->channel_positions, own->names[channel]);
	for (int32 m = 0; m < figure->n_marks; m++)
	{
		const Evidence *evidence = &figure->marks[m].evidence;
		bool concerned = evidence->n_channels == 0;

		for (int32 c = 0; c < evidence->n_channels; c++)
			concerned |= evidence->channels[c] == channel;
		if (concerned && evidence->first >= 0)
			panel.marks |= 1U << m;
	}
	return panel;
}

/* All channels, or if they are too many, those with evidence and then the first of the others. */
static void
add_default_panels(Figure *figure, const Schema *schema)
{
	const int32 n_channels = figure->series->channels.count;
	Panel *panels = NEW_ARRAY(n_channels, Panel);
	int32 n_plain = MAX_PANELS;

	for (int32 c = 0; c < n_channels; c++)
	{
		check_cancel_at(c);
		panels[c] = panel_of(figure, schema, c);
		n_plain -= panels[c].marks != 0;
	}
	for (int32 c = 0; c < n_channels && figure->n_panels < MAX_PANELS; c++)
		if (panels[c].marks != 0 || n_plain-- > 0)
			figure->panels[figure->n_panels++] = panels[c];
}

static void
add_selected_panels(Figure *figure, const Schema *schema, FunctionCallInfo fcinfo)
{
	const ChannelChoice choice =
	    channel_choice_argument(fcinfo, CHANNELS_ARGUMENT, &figure->series->channels);

	if (choice.count > MAX_PANELS)
		raise_error(ERROR_LIMIT, "Draw them in several pictures.",
		            "a picture shows at most %d channels, but %d were selected", MAX_PANELS,
		            choice.count);
	for (int32 c = 0; c < choice.count; c++)
		figure->panels[figure->n_panels++] = panel_of(figure, schema, choice.positions[c]);
}

PG_FUNCTION_INFO_V1(mts_svg);
Datum
mts_svg(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(SERIES_ARGUMENT))
		PG_RETURN_NULL();

	const Series series = PG_GETARG_SERIES(SERIES_ARGUMENT);
	Figure figure = {.series = &series};
	const Schema *schema = NULL;

	if (!PG_ARGISNULL(MODEL_ARGUMENT))
	{
		ModelSlot *slot = call_site_cache(fcinfo, sizeof(ModelSlot));
		const Model *model = model_argument(fcinfo, MODEL_ARGUMENT, slot)->model;

		add_evidence(&figure, model);
		schema = &model->schema;
	}
	if (PG_ARGISNULL(CHANNELS_ARGUMENT))
		add_default_panels(&figure, schema);
	else
		add_selected_panels(&figure, schema, fcinfo);
	PG_RETURN_TEXT_P(cstring_to_text(figure_to_svg(&figure)));
}

/* The arguments are series and spans. */
PG_FUNCTION_INFO_V1(mts_svg_spans);
Datum
mts_svg_spans(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(SERIES_ARGUMENT))
		PG_RETURN_NULL();

	const Series series = PG_GETARG_SERIES(SERIES_ARGUMENT);
	Figure figure = {.series = &series};

	if (!PG_ARGISNULL(1))
		figure.bands = bands_from_jsonb(PG_GETARG_JSONB_P(1), &series);
	add_default_panels(&figure, NULL);
	PG_RETURN_TEXT_P(cstring_to_text(figure_to_svg(&figure)));
}
