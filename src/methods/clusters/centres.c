/*
 * centres.c
 *	  Assigns a series to the nearest centre.
 *
 * The difference of two squared distances is linear in the features, so each feature has a
 * contribution to an answer, as it has under a ridge.
 */
#include "methods/clusters/centres.h"

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"

/* The fields: the number of components, the means, the deviations, the axes and the centres. */
void
centres_write(Writer *out, const Centres *centres)
{
	const Points *axes = &centres->components.axes;

	write_int(out, axes->count);
	write_floats(out, centres->components.means, axes->dims);
	write_floats(out, centres->components.deviations, axes->dims);
	write_floats(out, axes->values, (int64_t) axes->count * axes->dims);
	write_floats(out, centres->points.values, (int64_t) centres->points.count * axes->count);
}

Centres
centres_read(Reader *in, const Extractor *source, int32_t k)
{
	const int32_t p = source->n_features;
	const int32_t m = read_int(in, 1, MAX_COMPONENTS);
	Centres centres = {0};

	centres.components.means = read_floats(in, p);
	centres.components.deviations = read_floats(in, p);
	centres.components.limits = feature_limits(source, centres.components.deviations);
	centres.components.axes = (Points){m, p, read_floats(in, (int64_t) m * p)};
	centres.points = (Points){k, m, read_floats(in, (int64_t) k * m)};
	return centres;
}

void
centres_score(const Centres *centres, const float *point, double *scores)
{
	const Points *points = &centres->points;
	float squares[MAX_CLUSTERS];

	array_kernels()->distances(points->values, points->count, point, points->dims, squares);
	for (int32_t c = 0; c < points->count; c++)
		scores[c] = -squares[c] / 2;
}

static void
fit_nothing(Fit *fit, const Extractor *extractor, Writer *out)
{
}

static const void *
load_centres(const Extractor *extractor, Reader *in)
{
	return &((const Clusters *) extractor->state)->centres;
}

static void
decide(const void *head, const float *features, double *scores)
{
	const Centres *centres = head;

	centres_score(centres, components_project(&centres->components, features, 1).values, scores);
}

/* How much a cluster's score rises with a feature, less a part that is the same for all. */
static double
slope(const Centres *centres, int32_t cluster, int32_t feature)
{
	double sum = 0;

	for (int32_t d = 0; d < centres->points.dims; d++)
		sum += (double) point_at(&centres->points, cluster)[d] *
		       point_at(&centres->components.axes, d)[feature];
	return sum;
}

static void
attribute(const void *head, const float *features, int32_t output, int32_t rival,
          double *contributions)
{
	const Centres *centres = head;
	const Components *components = &centres->components;
	float *offsets = NEW_ARRAY(components->axes.dims, float);

	array_kernels()->deviate(features, components->means, components->limits, components->axes.dims,
	                         offsets);
	for (int32_t j = 0; j < components->axes.dims; j++)
		contributions[j] =
		    offsets[j] * (slope(centres, output, j) - (rival < 0 ? 0 : slope(centres, rival, j)));
}

static FeatureWeight
weigh(const void *head, int32_t feature)
{
	const Centres *centres = head;
	double slopes[MAX_CLUSTERS];

	for (int32_t c = 0; c < centres->points.count; c++)
		slopes[c] = slope(centres, c, feature);

	const int32_t best = index_of_max(slopes, centres->points.count);

	return (FeatureWeight){best, slopes[best] * centres->components.deviations[feature],
	                       centres->components.means[feature]};
}

const HeadType centres_head = {
    .name = "centres",
    .fit = fit_nothing,
    .load = load_centres,
    .decide = decide,
    .attribute = attribute,
    .weigh = weigh,
    .additive = true,
};
