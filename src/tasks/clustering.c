/*
 * clustering.c
 *	  The task of sorting series into kinds that the model finds for itself.
 *
 * A score is minus half the squared distance from a cluster's centre, and probabilities are a
 * softmax of the scaled scores.  The labels are numbers.  A cluster that persists from an earlier
 * model keeps its number, and any other gets one that no earlier model has used.
 */
#include "tasks/task.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "heads/calibrate.h"
#include "validate/silhouette.h"

/*
 * An earlier model gives every series to some cluster, but one of a new kind is about as far from
 * all.  So a cluster persists if its members, as that model sees them, have at least this share of
 * the silhouette that the earlier members had.
 */
#define PERSISTING_SHARE 0.4

/* A cluster reaches this many times as far as all but a few of its members lie from its centre. */
#define REACH_MARGIN 1.5
#define REACH_QUANTILE 0.98

/* So far below the greatest integer that no count of clusters can pass that. */
#define MAX_LAST_NUMBER (INT32_MAX - MAX_LABELS)

typedef struct ClusterCalibration
{
	const Schema *schema;
	int32_t last_number; /* the greatest that this model or an earlier one has given out */
	double factor;
	const double *silhouettes; /* the mean of each cluster's members */
	const double *reaches;
} ClusterCalibration;

/*
 * For each of the members' clusters and each of n_columns clusters that scores are for, the mean
 * silhouette of the former's members in the latter.  A row of scores that is NaN counts as 0.
 */
static double *
mean_silhouettes(const HeldOut *members, const double *scores, int32_t n_columns)
{
	const int32_t k = members->set.n_classes;
	double *means = NEW_ZEROS((size_t) k * n_columns, double);
	int32_t *sizes = NEW_ZEROS(k, int32_t);

	for (int32_t i = 0; i < members->count; i++)
		sizes[members->set.classes[i]]++;
	for (int32_t i = 0; i < members->count; i++, scores += n_columns)
	{
		const int32_t own = members->set.classes[i];

		for (int32_t c = 0; c < n_columns && !isnan(scores[0]); c++)
			means[own * n_columns + c] += silhouette_of(scores, n_columns, c) / sizes[own];
	}
	return means;
}

/* The clearest pairs of a new and an earlier cluster are matched first. */
static void
inherit_labels(const HeldOut *members, const ClusterCalibration *prior, const double *prior_scores,
               const char **labels)
{
	const int32_t n_before = prior->schema->n_labels;
	const int32_t n_pairs = members->set.n_classes * n_before;
	const double *silhouettes = mean_silhouettes(members, prior_scores, n_before);
	const int32_t *pairs = order_descending(silhouettes, n_pairs);
	bool *taken = NEW_ZEROS(n_before, bool);

	for (int32_t i = 0; i < n_pairs && silhouettes[pairs[i]] > 0; i++)
	{
		const int32_t now = pairs[i] / n_before;
		const int32_t before = pairs[i] % n_before;

		if (labels[now] != NULL || taken[before] ||
		    silhouettes[pairs[i]] < PERSISTING_SHARE * prior->silhouettes[before])
			continue;
		labels[now] = prior->schema->labels[before];
		taken[before] = true;
	}
}

/* Stored: the last number. */
static const char *const *
number_clusters(const Fit *fit, const void *earlier, const double *prior_scores, Writer *out)
{
	const ClusterCalibration *prior = earlier;
	const int32_t k = fit->held_out.set.n_classes;
	const char **labels = NEW_ZEROS(k, const char *);
	int32_t last_number = prior != NULL ? prior->last_number : 0;

	if (prior != NULL)
		inherit_labels(&fit->held_out, prior, prior_scores, labels);
	for (int32_t c = 0; c < k; c++)
		if (labels[c] == NULL)
			labels[c] = format_text("%d", ++last_number);
	write_int(out, last_number);
	return labels;
}

static double
distance_of(double score)
{
	return sqrt(-2 * score);
}

/* The reach of a small or tight cluster goes by the usual distance in all clusters, at least 1. */
static double
reach_of(const HeldOut *members, int32_t cluster)
{
	const int32_t k = members->set.n_classes;
	double *distances = NEW_ARRAY(members->count, double);
	int32_t count = 0;
	double squares = 0;

	for (int32_t i = 0; i < members->count; i++)
	{
		const int32_t own = members->set.classes[i];

		distances[count] = distance_of(members->scores[i * k + own]);
		squares += distances[count] * distances[count];
		count += own == cluster;
	}
	ASSERT(count > 0);

	const double outer = select_double(distances, count, (int32_t) (REACH_QUANTILE * count));

	return REACH_MARGIN * fmax(outer, sqrt(fmax(squares / members->count, 1)));
}

/*
 * Stored after that: the factor of the scores, the clusters' silhouettes and their reaches.  Normal
 * clusters would have a factor of 1.  The members were not held out, so they may only lower it.
 */
static void
calibrate(const Fit *fit, const void *prior, Writer *out)
{
	const HeldOut *members = &fit->held_out;
	const int32_t k = members->set.n_classes;
	const double *silhouettes = mean_silhouettes(members, members->scores, k);
	double *own = NEW_ARRAY(k, double);

	for (int32_t c = 0; c < k; c++)
		own[c] = silhouettes[c * k + c];
	write_double(out, LESSER(calibration_factor(members->scores, members->set.classes,
	                                            members->count, k, NULL),
	                         1));
	write_doubles(out, own, k);
	for (int32_t c = 0; c < k; c++)
		write_double(out, reach_of(members, c));
	write_setting(fit->facts, "silhouettes", (SettingValue) LIST_VALUE(own, k));
}

static const void *
load(const Schema *schema, Reader *in)
{
	ClusterCalibration *calibration = NEW(ClusterCalibration);

	calibration->schema = schema;
	calibration->last_number = read_int(in, schema->n_labels, MAX_LAST_NUMBER);
	calibration->factor = read_double(in);
	calibration->silhouettes = read_doubles(in, schema->n_labels);
	calibration->reaches = read_doubles(in, schema->n_labels);
	for (int32_t c = 0; c < schema->n_labels; c++)
		if (calibration->factor < 0 || calibration->factor > 1 || calibration->reaches[c] < 1)
			reader_fail(in, "its calibration is out of range");
	return calibration;
}

static double
score_unit(const void *calibration)
{
	return ((const ClusterCalibration *) calibration)->factor;
}

static int32_t
nearest_cluster(const void *calibration, const double *scores)
{
	return index_of_max(scores, ((const ClusterCalibration *) calibration)->schema->n_labels);
}

static void
cluster_probabilities(const void *state, const double *scores, double anomaly,
                      double *probabilities)
{
	const ClusterCalibration *calibration = state;

	for (int32_t c = 0; c < calibration->schema->n_labels; c++)
		probabilities[c] = calibration->factor * scores[c];
	softmax_with_doubt(probabilities, calibration->schema->n_labels, anomaly);
}

/* Above 1 if no cluster reaches the series. */
static double
remoteness(const void *state, const double *scores)
{
	const ClusterCalibration *calibration = state;
	double least = INFINITY;

	for (int32_t c = 0; c < calibration->schema->n_labels; c++)
		least = fmin(least, distance_of(scores[c]) / calibration->reaches[c]);
	return least;
}

static double
silhouette(const void *state, const double *scores)
{
	const ClusterCalibration *calibration = state;

	return silhouette_of(scores, calibration->schema->n_labels, nearest_cluster(state, scores));
}

const Task clustering_task = {
    .name = "clustering",
    .noun = "a clustering",
    .hint = "Use mts_predict for the number of the cluster.",
    .supervision = SUPERVISION_NONE,
    .invent_labels = number_clusters,
    .calibrate = calibrate,
    .load = load,
    .score_unit = score_unit,
    .label = nearest_cluster,
    .probabilities = cluster_probabilities,
    .remoteness = remoteness,
    .clarity = silhouette,
    .criterion = &silhouette_criterion,
};
