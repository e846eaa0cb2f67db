/*
 * knn.c
 *	  The nearest-neighbour head, by Euclidean distance between features.
 *
 * Features of one kind are compared as they are.  Several blocks have unlike units, so they are
 * standardised as for a linear head, and weighted by their priors.
 *
 * Each of the nearest rows votes with the inverse of its squared distance.  A class with no vote
 * gets that of its own nearest row, which is less than any voter's, and a class's score is the
 * logarithm of its votes.  For regression, the answer is the voters' weighted mean.
 */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "heads/design.h"
#include "heads/head.h"
#include "heads/knn/knn_search.h"

#define MAX_ROWS_PER_CLASS 500
#define MAX_STORED_FEATURES 8000000
#define MAX_HELD_OUT_ROWS 500

/* Added to squared distances, as a share of their mean, so that rounding cannot decide a tie. */
#define RELATIVE_FLOOR 1e-6

typedef struct Knn
{
	KnnIndex index; /* a regression has one class */
	int32_t n_neighbors;
	double floor;
	const float *means; /* with limits and gains, as in a Design; NULL if nothing is scaled */
	const float *limits;
	const float *gains;
	const double *targets; /* NULL unless it is a regression */
	const FeatureWeight *weights;
} Knn;

static void
vote(const Knn *head, const float *features, const bool *ignored, double *outputs)
{
	const int32_t n_classes = head->index.n_classes;
	Neighbors found;
	float farthest = 0;
	double total = 0;

	knn_search(&head->index, features, head->n_neighbors, ignored, &found);
	memset(outputs, 0, n_classes * sizeof(double));
	for (const Neighbor *voter = found.voters; voter < found.voters + found.n_voters; voter++)
	{
		const double weight = 1 / (voter->distance + head->floor);

		total += weight;
		outputs[voter->label] +=
		    head->targets != NULL ? weight * head->targets[voter->row] : weight;
	}
	if (head->targets != NULL)
	{
		outputs[0] /= GREATER(total, DBL_MIN);
		return;
	}

	for (int32_t k = 0; k < n_classes; k++)
		if (isfinite(found.nearest[k].distance))
			farthest = GREATER(farthest, found.nearest[k].distance);
	for (int32_t k = 0; k < n_classes; k++)
	{
		const double distance = LESSER(found.nearest[k].distance, farthest) + head->floor;

		outputs[k] = outputs[k] > 0 ? log(outputs[k]) : -log(distance);
	}
}

/* Scores some of the stored rows, each without itself and the rest of its group. */
static HeldOut
score_held_out(const Knn *head, const TrainingSet *set)
{
	const int64_t n_outputs = head->index.n_classes;
	HeldOut held_out = {.count = set->n_rows, .set = *set};
	bool *ignored = NEW_ZEROS(set->n_rows, bool);

	held_out.rows = training_set_spaced_rows(set, NULL, &held_out.count, MAX_HELD_OUT_ROWS);
	held_out.scores = NEW_ARRAY(held_out.count * n_outputs, double);
	for (int64_t i = 0; i < held_out.count; i++)
	{
		const int32_t row = held_out.rows[i];

		for (int32_t other = 0; other < set->n_rows; other++)
			ignored[other] = training_set_group(set, other) == training_set_group(set, row);
		vote(head, knn_row(&head->index, row), ignored, held_out.scores + i * n_outputs);
		check_cancel();
	}
	return held_out;
}

/* Standardises the features where they lie, and writes how. */
static void
scale_blocks(const TrainingSet *set, const Extractor *extractor, float *features, Writer *out)
{
	const int32_t p = extractor->n_features;
	const Design design = design_create(set, extractor, features);
	float *raw = NEW_ARRAY(p, float);

	for (int32_t b = 0, j = 0; b < extractor->n_blocks; b++)
		for (const int32_t end = j + extractor->blocks[b].count; j < end; j++)
			design.gains[j] *= (float) sqrt(ldexp(1, -extractor->blocks[b].halvings));
	for (float *row = features; row < features + (int64_t) set->n_rows * p; row += p)
	{
		array_kernels()->standardize_floats(memcpy(raw, row, p * sizeof(float)), design.means,
		                                    design.limits, design.gains, p, row);
		check_cancel();
	}
	write_floats(out, design.means, p);
	write_floats(out, design.limits, p);
	write_floats(out, design.gains, p);
}

static double
distance_floor(const float *features, int32_t n_rows, int32_t n_features)
{
	float *distances = NEW_ARRAY(n_rows, float);
	double floor = FLT_MIN;

	array_kernels()->distances(features, n_rows, features, n_features, distances);
	for (int32_t row = 0; row < n_rows; row++)
		floor += RELATIVE_FLOOR * LESSER(distances[row], FLT_MAX) / n_rows;
	return floor;
}

/*
 * A feature speaks for the class whose mean lies most deviations above the overall mean.  In a
 * regression, its weight is its covariance with the target.
 */
static const FeatureWeight *
weigh_features(const Knn *head)
{
	const KnnIndex *index = &head->index;
	FeatureWeight *weights = NEW_ARRAY(index->n_features, FeatureWeight);
	double *sums = NEW_ARRAY(index->n_features, double);
	double *squares = NEW_ZEROS(index->n_features, double);

	for (int32_t k = 0; k < index->n_classes; k++)
	{
		const int32_t count = index->starts[k + 1] - index->starts[k];

		memset(sums, 0, index->n_features * sizeof(double));
		for (int32_t row = index->starts[k]; row < index->starts[k + 1]; row++)
			knn_kernels()->add_offsets(knn_row(index, row), index->means,
			                           (head->targets != NULL ? head->targets[row] : 1) / count,
			                           index->n_features, sums, squares);
		for (int32_t j = 0; j < index->n_features; j++)
			if (k == 0 || sums[j] > weights[j].weight)
				weights[j] = (FeatureWeight){
				    k, sums[j], head->means != NULL ? head->means[j] : index->means[j]};
		check_cancel();
	}
	for (int32_t j = 0; j < index->n_features; j++)
		weights[j].weight =
		    squares[j] > 0 ? weights[j].weight / sqrt(squares[j] / index->n_rows) : 0;
	mem_free(sums);
	mem_free(squares);
	return weights;
}

/*
 * Stored: a flag, and if it is set the scaling; the number of rows of each label, or of all rows in
 * a regression; the number of voters; the floor; the features, class after class; a regression's
 * targets.
 */
static void
knn_fit(Fit *request, const Extractor *extractor, Writer *out)
{
	const int32_t n_features = extractor->n_features;
	const int32_t affordable = MAX_STORED_FEATURES / n_features / request->head_rows.n_classes;
	const TrainingSet set = training_set_cap_classes(
	    &request->head_rows, CLAMP(affordable, 1, MAX_ROWS_PER_CLASS), request->seed);
	float *features = design_extract(&set, extractor);
	const int32_t n_classes = set.targets != NULL ? 1 : set.n_classes;
	const int32_t *starts =
	    set.targets != NULL ? (const int32_t[]){0, set.n_rows} : training_set_class_starts(&set);

	write_int(out, extractor->n_blocks > 1);
	if (extractor->n_blocks > 1)
		scale_blocks(&set, extractor, features, out);

	const Knn head = {.index = knn_index(features, n_features, starts, n_classes),
	                  .n_neighbors = option_int(request->options, "neighbors"),
	                  .floor = distance_floor(features, set.n_rows, n_features),
	                  .targets = set.targets};

	request->held_out = score_held_out(&head, &set);
	for (int32_t k = 0; k < n_classes; k++)
		write_int(out, starts[k + 1] - starts[k]);
	write_int(out, head.n_neighbors);
	write_double(out, head.floor);
	write_floats(out, features, (int64_t) set.n_rows * n_features);
	if (set.targets != NULL)
		write_doubles(out, set.targets, set.n_rows);
	write_setting_number(request->facts, "stored_rows", set.n_rows);
}

static const void *
knn_load(const Extractor *extractor, Reader *in)
{
	const int32_t n_classes = schema_n_outputs(extractor->schema);
	int32_t *starts = NEW_ZEROS(n_classes + 1, int32_t);
	Knn *head = NEW(Knn);

	if (read_int(in, 0, 1))
	{
		head->means = read_floats(in, extractor->n_features);
		head->limits = read_floats(in, extractor->n_features);
		head->gains = read_floats(in, extractor->n_features);
	}
	for (int32_t k = 0; k < n_classes; k++)
		starts[k + 1] = starts[k] + read_int(in, 0, INT32_MAX / MAX_LABELS);
	if (starts[n_classes] == 0)
		reader_fail(in, "it has no neighbours");
	head->n_neighbors = read_int(in, 1, MAX_NEIGHBORS);
	head->floor = read_double(in);
	head->index = knn_index(read_floats(in, (int64_t) starts[n_classes] * extractor->n_features),
	                        extractor->n_features, starts, n_classes);
	if (extractor->schema->supervision == SUPERVISION_TARGET)
		head->targets = read_doubles(in, starts[n_classes]);
	head->weights = weigh_features(head);
	return head;
}

static const float *
scaled_features(const Knn *head, const float *features)
{
	if (head->gains == NULL)
		return features;

	float *scaled = NEW_SCRATCH(head->index.n_features, float);

	array_kernels()->standardize_floats(features, head->means, head->limits, head->gains,
	                                    head->index.n_features, scaled);
	return scaled;
}

static void
knn_decide(const void *state, const float *features, double *outputs)
{
	vote(state, scaled_features(state, features), NULL, outputs);
}

/* The nearest row of an output, and that of its rival or else the centre of all. */
static void
find_compared_rows(const KnnIndex *index, const float *scaled, int32_t output, int32_t rival,
                   const float **own, const float **other)
{
	Neighbors found;

	knn_search(index, scaled, 1, NULL, &found);
	*own = knn_row(index, found.nearest[output].row);
	*other = rival < 0 ? index->centre : knn_row(index, found.nearest[rival].row);
}

/* How much nearer each feature is to the first of those than to the second. */
static void
knn_attribute(const void *state, const float *features, int32_t output, int32_t rival,
              double *contributions)
{
	const Knn *head = state;
	const float *scaled = scaled_features(head, features);
	const float *own;
	const float *other;

	find_compared_rows(&head->index, scaled, output, rival, &own, &other);
	for (int32_t j = 0; j < head->index.n_features; j++)
		contributions[j] =
		    pow((double) scaled[j] - other[j], 2) - pow((double) scaled[j] - own[j], 2);
}

static void
knn_slopes(const void *state, const float *features, int32_t output, int32_t rival, float *slopes)
{
	const Knn *head = state;
	const float *own;
	const float *other;

	find_compared_rows(&head->index, scaled_features(head, features), output, rival, &own, &other);
	for (int32_t j = 0; j < head->index.n_features; j++)
		slopes[j] = 2 * (own[j] - other[j]) * (head->gains != NULL ? head->gains[j] : 1);
}

static FeatureWeight
knn_weigh(const void *state, int32_t feature)
{
	return ((const Knn *) state)->weights[feature];
}

const HeadType knn_head = {
    .name = "knn",
    .fit = knn_fit,
    .load = knn_load,
    .decide = knn_decide,
    .attribute = knn_attribute,
    .weigh = knn_weigh,
    .slopes = knn_slopes,
};
