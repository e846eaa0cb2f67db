/*
 * describe.c
 *	  Puts a shapelet's features into words, and finds where it matches.
 */
#include "methods/sjs/shapelets.h"

#include <float.h>
#include <math.h>

#include "base/parallel.h"
#include "base/text.h"
#include "dataset/sample.h"
#include "methods/sjs/scan_kernels.h"

typedef struct ShapeletFeature
{
	FeatureKind kind;
	int32_t shapelet;
	const ShapeletGroup *group;
	int32_t member;
} ShapeletFeature;

/* How one shapelet matches a series. */
typedef struct ShapeletMatch
{
	int32_t position;
	float least; /* of the squared distances */
	int32_t n_within;
	int32_t n_windows;
} ShapeletMatch;

static ShapeletFeature
feature_at(const Shapelets *shapelets, int32_t index)
{
	const int32_t shapelet = index % shapelets->count;
	const int32_t width = shapelets->groups[0].bank.width;

	return (ShapeletFeature){index / shapelets->count, shapelet,
	                         &shapelets->groups[shapelet / width], shapelet % width};
}

/* As in: shapelet 7 (shape over 25 steps, from "walk") */
static const char *
shapelet_in_words(const ShapeletFeature *feature, const Schema *schema)
{
	static const char *const compared[2][2] = {{"levels", "shape"}, {"slopes", "shape of slopes"}};
	const ShapeletView *view = &feature->group->view;
	const int32_t class = feature->group->classes[feature->member];
	const char *what = compared[view->differenced][view->normalised];

	if (schema->n_labels == 0)
		return format_text("shapelet %d (%s over %d steps)", feature->shapelet + 1, what,
		                   view_span(view));
	return format_text("shapelet %d (%s over %d steps, from \"%s\")", feature->shapelet + 1, what,
	                   view_span(view), schema->labels[class]);
}

/* One channel of a shapelet at every step of its span, straight between the taps. */
static void
draw_channel(const ShapeletView *view, const float *taps, double *values)
{
	const int32_t n_steps = view_span(view) - view->differenced;
	double *drawn = values + view->differenced;

	values[0] = 0;
	for (int32_t step = 0; step < n_steps; step++)
		drawn[step] = NAN;
	for (int64_t i = 0; i < view->length; i++)
		drawn[i * view->dilation] = taps[i];
	interpolate_missing(drawn, n_steps);
	for (int32_t step = 1; view->differenced && step <= n_steps; step++)
		values[step] += values[step - 1];
}

static Series
pattern_of(const ShapeletFeature *feature, const Schema *schema)
{
	const ShapeletView *view = &feature->group->view;
	const float *excerpt = group_excerpt(feature->group, feature->member);
	const size_t span = view_span(view);
	double *values = NEW_ARRAY(span * view->n_channels, double);
	const char **names = NEW_ARRAY(view->n_channels, const char *);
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
		if (schema->channels.names != NULL)
			names[c] = schema->channels.names[channel];
	}
	if (schema->channels.names != NULL)
		pattern.channels.names = names;
	return pattern;
}

FeatureNote
shapelets_describe(const Shapelets *shapelets, const Schema *schema, int32_t feature)
{
	static const char *const measures[] = {"distance to", "position of", "share of windows like"};
	const ShapeletFeature found = feature_at(shapelets, feature);
	const ShapeletView *view = &found.group->view;
	const char *name = shapelet_in_words(&found, schema);
	const char *text =
	    schema->channels.count == 1
	        ? format_text("%s %s", measures[found.kind], name)
	        : format_text("%s %s in channel%s %s", measures[found.kind], name,
	                      view->n_channels > 1 ? "s" : "",
	                      channels_text(&schema->channels, view->channels, view->n_channels));

	return (FeatureNote){text, pattern_of(&found, schema)};
}

static ShapeletMatch
find_match(const ShapeletFeature *feature, const Sample *sample)
{
	const ShapeletGroup *group = feature->group;
	const float limit = feature->kind == FEATURE_SHARE ? group->limits[feature->member] : 0;
	MemoryScope *scope = scope_enter();
	const ScanWorkspace space =
	    workspace_new(view_size_with((ViewSize){0}, &group->view), sample->length);
	const float *squares = space.squares;
	ShapeletMatch match = {.least = INFINITY};

	match.n_windows = workspace_profile(&space, &group->view, group_excerpt(group, feature->member),
	                                    sample, ALL_WINDOWS);
	for (int32_t i = 0; i < match.n_windows; i++)
	{
		if (squares[i] + SQUARE_RESOLUTION < squares[match.position])
			match.position = i;
		match.least = LESSER(match.least, squares[i]);
		match.n_within += squares[i] < limit;
		check_cancel_at(i);
	}
	scope_leave(scope);
	return match;
}

/* Whatever the kind of feature, the steps are those of the best match. */
void
shapelets_locate(const Shapelets *shapelets, const Schema *schema, const Sample *sample,
                 Evidence *evidence)
{
	const ShapeletFeature feature = feature_at(shapelets, evidence->feature);
	const ShapeletView *view = &feature.group->view;
	const ShapeletMatch match = find_match(&feature, sample);
	const bool below = evidence->below_usual;

	for (int32_t c = 0; c < view->n_channels; c++)
		evidence_add_channel(evidence, view->channels[c]);
	evidence->first = match.position * view->stride;
	evidence->last = LESSER(evidence->first + view_span(view), sample->length) - 1;
	if (evidence->place_only)
		return;

	const char *name = shapelet_in_words(&feature, schema);

	if (feature.kind == FEATURE_DISTANCE)
		evidence->description =
		    format_text("%s than usual %s %s: distance %.2f", below ? "closer" : "farther",
		                below ? "to" : "from", name, sqrtf(match.least));
	else if (feature.kind == FEATURE_POSITION)
		evidence->description =
		    format_text("%s than usual: the best match of %s", below ? "earlier" : "later", name);
	else
		evidence->description =
		    format_text("%s windows than usual like %s: %d of %d", below ? "fewer" : "more", name,
		                match.n_within, match.n_windows);
}
