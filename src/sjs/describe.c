/*
 * describe.c
 *	  Puts a shapelet's features into words, and finds where it matches.
 */
#include "sjs/describe.h"

#include <float.h>
#include <math.h>

#include "base/text.h"
#include "learn/sample.h"
#include "sjs/workspace.h"

typedef struct Feature
{
	FeatureKind kind;
	int32_t shapelet;
	const Group *group;
	int32_t member;
} Feature;

static Feature
feature_at(const Shapelets *shapelets, int32_t index)
{
	const int32_t shapelet = index % shapelets->count;
	const int32_t width = shapelets->groups[0].bank.width;

	return (Feature){index / shapelets->count, shapelet, &shapelets->groups[shapelet / width],
	                 shapelet % width};
}

/* As in: shapelet 7 (shape over 25 steps, from "walk") */
static const char *
shapelet_in_words(const Feature *feature, const Schema *schema)
{
	static const char *const compared[2][2] = {{"levels", "shape"}, {"slopes", "shape of slopes"}};
	const View *view = &feature->group->view;
	const int32_t class = feature->group->classes[feature->member];

	return format_text("shapelet %d (%s over %d steps%s)", feature->shapelet + 1,
	                   compared[view->differenced][view->normalised], view_span(view),
	                   schema->n_labels > 0 ? format_text(", from \"%s\"", schema->labels[class])
	                                        : "");
}

/* One channel of a shapelet at every step of its span, straight between the taps. */
static void
draw_channel(const View *view, const float *taps, double *values)
{
	const int32_t n_steps = view_span(view) - view->differenced;
	double *drawn = values + view->differenced;

	values[0] = 0;
	for (int32_t step = 0; step < n_steps; step++)
		drawn[step] = step % view->dilation == 0 ? taps[step / view->dilation] : NAN;
	interpolate_missing(drawn, n_steps);
	for (int32_t step = 1; view->differenced && step <= n_steps; step++)
		values[step] += values[step - 1];
}

static Series
pattern_of(const Feature *feature, const Schema *schema)
{
	const View *view = &feature->group->view;
	const float *excerpt = group_excerpt(feature->group, feature->member);
	const size_t span = view_span(view);
	double *values = NEW_ARRAY(double, span * view->n_channels);
	const char **names = NEW_ARRAY(const char *, view->n_channels);
	Series pattern = series_of(values, view->n_channels, span);

	for (int32_t c = 0; c < view->n_channels; c++, values += span, excerpt += view->length)
	{
		const int32_t channel = view->channels[c];

		draw_channel(view, excerpt, values);
		for (size_t step = 0; step < span; step++)
		{
			const double value = unscaled_value(schema, channel, values[step]);

			values[step] = CLAMP(value, -DBL_MAX, DBL_MAX);
		}
		names[c] = channel_label(&schema->channels, channel);
	}
	if (schema->channels.names != NULL)
		pattern.channels.names = names;
	return pattern;
}

FeatureNote
shapelets_describe(const Shapelets *shapelets, const Schema *schema, int32_t feature)
{
	static const char *const measures[] = {"distance to", "position of", "share of windows like"};
	const Feature found = feature_at(shapelets, feature);
	const char *text =
	    format_text("%s %s", measures[found.kind], shapelet_in_words(&found, schema));

	if (schema->channels.count > 1)
		text = format_text("%s in channel%s %s", text, found.group->view.n_channels > 1 ? "s" : "",
		                   channels_text(&schema->channels, found.group->view.channels,
		                                 found.group->view.n_channels));
	return (FeatureNote){text, pattern_of(&found, schema)};
}

/* Whatever the kind of feature, the steps are those of the best match. */
void
shapelets_locate(const Shapelets *shapelets, const Schema *schema, const Sample *sample,
                 Evidence *evidence)
{
	const Feature feature = feature_at(shapelets, evidence->feature);
	const View *view = &feature.group->view;
	const char *name = shapelet_in_words(&feature, schema);
	const Workspace space = workspace_new(shapelets->size, sample->length);
	const int32_t count =
	    workspace_profile(&space, view, group_excerpt(feature.group, feature.member), sample);
	const bool below = evidence->below_usual;
	float least = INFINITY;
	int32_t best = 0;
	int32_t n_within = 0;

	for (int32_t i = 0; i < count; i++)
	{
		if (space.squares[i] + SQUARE_RESOLUTION < space.squares[best])
			best = i;
		least = LESSER(least, space.squares[i]);
		n_within += feature.kind == FEATURE_SHARE &&
		            space.squares[i] < feature.group->limits[feature.member];
	}
	for (int32_t c = 0; c < view->n_channels; c++)
		evidence_add_channel(evidence, view->channels[c]);
	evidence->first = best;
	evidence->last = LESSER(best + view_span(view), sample->length) - 1;
	if (feature.kind == FEATURE_DISTANCE)
		evidence->description =
		    format_text("%s than usual %s %s: distance %.2f", below ? "closer" : "farther",
		                below ? "to" : "from", name, sqrtf(least));
	else if (feature.kind == FEATURE_PLACE)
		evidence->description =
		    format_text("%s than usual: the best match of %s", below ? "earlier" : "later", name);
	else
		evidence->description = format_text("%s windows than usual like %s: %d of %d",
		                                    below ? "fewer" : "more", name, n_within, count);
}
