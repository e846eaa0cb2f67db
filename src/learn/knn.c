/*
 * knn.c
 *	  The nearest-neighbour head, by Euclidean distance between the features as they are.
 *
 * Each of the nearest rows votes with the inverse of its squared distance.  A class with no vote
 * gets that of its own nearest row, which is less than any voter's, and a class's score is the
 * logarithm of its votes.  For regression, the answer is the voters' weighted mean.
 */
#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "learn/calibrate.h"
#include "learn/design.h"
#include "learn/head.h"
#include "learn/learn_kernels.h"

#define MAX_ROWS_PER_CLASS 500
#define MAX_STORED_FEATURES 8000000
#define MAX_CALIBRATION_ROWS 500

/* Added to squared distances, as a share of their mean, so that rounding cannot decide a tie. */
#define RELATIVE_FLOOR 1e-6

typedef struct Knn
{
	const Schema *schema;
	int32_t n_features;
	int32_t n_rows;
	int32_t n_neighbors;
	double floor;
	double factor;
	const float *features;
	const int32_t *classes;
	const double *targets;
} Knn;

static float *
squared_distances(const Knn *head, const float *features)
{
	float *distances = NEW_ARRAY(float, head->n_rows);

	KERNELS(learn_kernels)
	    ->distances(head->features, head->n_rows, features, head->n_features, distances);
	return distances;
}

/* The nearest rows, the nearest first; a row at an infinite distance is never one. */
static int32_t
find_voters(const Knn *head, const float *distances, int32_t *voters)
{
	int32_t count = 0;
	float bound = INFINITY;

	for (int32_t row = 0; row < head->n_rows; row++)
	{
		if (!(distances[row] < bound))
			continue;

		int32_t at = count < head->n_neighbors ? count++ : count - 1;

		for (; at > 0 && distances[voters[at - 1]] > distances[row]; at--)
			voters[at] = voters[at - 1];
		voters[at] = row;
		if (count == head->n_neighbors)
			bound = distances[voters[count - 1]];
	}
	return count;
}

static void
vote(const Knn *head, const float *distances, double *outputs)
{
	const int32_t n_labels = head->schema->n_labels;
	int32_t voters[MAX_NEIGHBORS];
	const int32_t n_voters = find_voters(head, distances, voters);
	float nearest[MAX_LABELS];
	float farthest = 0;
	double total = 0;

	outputs[0] = 0;
	for (int32_t k = 0; k < n_labels; k++)
	{
		outputs[k] = 0;
		nearest[k] = INFINITY;
	}
	for (int32_t v = 0; v < n_voters; v++)
	{
		const double weight = 1 / (distances[voters[v]] + head->floor);

		total += weight;
		if (n_labels == 0)
			outputs[0] += weight * head->targets[voters[v]];
		else
			outputs[head->classes[voters[v]]] += weight;
	}
	if (n_labels == 0)
	{
		outputs[0] /= total;
		return;
	}

	for (int32_t row = 0; row < head->n_rows; row++)
		if (distances[row] < nearest[head->classes[row]])
			nearest[head->classes[row]] = distances[row];
	for (int32_t k = 0; k < n_labels; k++)
		if (isfinite(nearest[k]))
			farthest = GREATER(farthest, nearest[k]);
	for (int32_t k = 0; k < n_labels; k++)
		outputs[k] =
		    head->factor *
		    (outputs[k] > 0 ? log(outputs[k]) : -log(LESSER(nearest[k], farthest) + head->floor));
}

/* Scores stored rows without themselves or their copies. */
static double
calibrate(const Knn *head, const TrainingSet *set)
{
	const int32_t n_checked = LESSER(head->n_rows, MAX_CALIBRATION_ROWS);
	const int32_t n_labels = head->schema->n_labels;
	double *scores = NEW_ARRAY(double, (size_t) n_checked *n_labels);
	int32_t *classes = NEW_ARRAY(int32_t, n_checked);

	for (int64_t i = 0; i < n_checked; i++)
	{
		const int64_t row = i * head->n_rows / n_checked;
		float *distances = squared_distances(head, head->features + row * head->n_features);

		distances[row] = INFINITY;
		for (int32_t other = 0; set->groups != NULL && other < head->n_rows; other++)
			if (set->groups[other] == set->groups[row])
				distances[other] = INFINITY;
		vote(head, distances, scores + i * n_labels);
		classes[i] = head->classes[row];
		mem_free(distances);
		check_cancel();
	}
	return calibration_factor(scores, classes, n_checked, n_labels);
}

static void
knn_fit(const Fit *request, const Extractor *extractor, Writer *out)
{
	const int32_t affordable =
	    MAX_STORED_FEATURES / extractor->n_features / request->head_rows.n_classes;
	const TrainingSet set = training_set_cap_classes(
	    &request->head_rows, CLAMP(affordable, 1, MAX_ROWS_PER_CLASS), request->seed);
	Knn head = {set.schema,
	            extractor->n_features,
	            set.n_rows,
	            option_int(request->options, "neighbors"),
	            FLT_MIN,
	            1,
	            design_extract(&set, extractor),
	            set.classes,
	            set.targets};
	const float *distances = squared_distances(&head, head.features);

	for (int32_t row = 0; row < set.n_rows; row++)
		head.floor += RELATIVE_FLOOR * LESSER(distances[row], FLT_MAX) / set.n_rows;

	write_int(out, head.n_rows);
	write_int(out, head.n_neighbors);
	write_double(out, head.floor);
	write_double(out, set.targets == NULL ? calibrate(&head, &set) : 1);
	write_floats(out, head.features, (int64_t) head.n_rows * head.n_features);
	if (set.targets == NULL)
		write_ints(out, set.classes, set.n_rows);
	else
		write_doubles(out, set.targets, set.n_rows);
	write_setting(request->facts, "stored_rows", (SettingValue) NUMBER_VALUE(set.n_rows));
}

static const void *
knn_load(const Extractor *extractor, Reader *in)
{
	Knn *head = NEW(Knn);

	head->schema = extractor->schema;
	head->n_features = extractor->n_features;
	head->n_rows = read_int(in, 1, INT32_MAX);
	head->n_neighbors = read_int(in, 1, MAX_NEIGHBORS);
	head->floor = read_double(in);
	head->factor = read_double(in);
	head->features = read_floats(in, (int64_t) head->n_rows * head->n_features);
	if (head->schema->task == TASK_CLASSIFICATION)
		head->classes = read_ints(in, head->n_rows, 0, head->schema->n_labels - 1);
	else
		head->targets = read_doubles(in, head->n_rows);
	return head;
}

static void
knn_decide(const void *state, const float *features, double *outputs)
{
	vote(state, squared_distances(state, features), outputs);
}

/* The nearest row of a class, or of any if that is -1. */
static const float *
nearest_row(const Knn *head, const float *distances, int32_t label)
{
	int64_t best = -1;

	for (int32_t row = 0; row < head->n_rows; row++)
		if ((label < 0 || head->classes[row] == label) &&
		    (best < 0 || distances[row] < distances[best]))
			best = row;
	return head->features + GREATER(best, 0) * head->n_features;
}

static double
feature_mean(const Knn *head, int32_t feature)
{
	double sum = 0;

	for (int64_t row = 0; row < head->n_rows; row++)
		sum += head->features[row * head->n_features + feature];
	return sum / head->n_rows;
}

/* How much nearer each feature is to the output's nearest row than to the rival's, or to the mean.
 */
static void
knn_attribute(const void *state, const float *features, int32_t output, int32_t rival,
              double *contributions)
{
	const Knn *head = state;
	const float *distances = squared_distances(head, features);
	const float *own = nearest_row(head, distances, rival < 0 ? -1 : output);
	const float *other = nearest_row(head, distances, rival);

	for (int32_t j = 0; j < head->n_features; j++)
		contributions[j] = pow(features[j] - (rival < 0 ? feature_mean(head, j) : other[j]), 2) -
		                   pow((double) features[j] - own[j], 2);
}

/* The class whose mean lies most deviations above the overall mean; or the covariance with the
 * target. */
static FeatureWeight
knn_weigh(const void *state, int32_t feature)
{
	const Knn *head = state;
	const int32_t n_outputs = schema_n_outputs(head->schema);
	const double mean = feature_mean(head, feature);
	double sums[MAX_LABELS] = {0};
	int32_t counts[MAX_LABELS] = {0};
	double squares = 0;

	for (int64_t row = 0; row < head->n_rows; row++)
	{
		const double offset = head->features[row * head->n_features + feature] - mean;
		const int32_t output = head->classes != NULL ? head->classes[row] : 0;

		squares += offset * offset;
		sums[output] += head->classes != NULL ? offset : offset * head->targets[row];
		counts[output]++;
	}
	for (int32_t k = 0; k < n_outputs; k++)
		sums[k] /= GREATER(counts[k], 1);

	const int32_t best = index_of_max(sums, n_outputs);

	return (FeatureWeight){best, squares > 0 ? sums[best] / sqrt(squares / head->n_rows) : 0, mean};
}

const HeadType knn_head = {"knn", knn_fit, knn_load, knn_decide, knn_attribute, knn_weigh};
