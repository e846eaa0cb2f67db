/*
 * discover.c
 *	  Finds the clusters of a sample of the rows, and the centres by which any series is assigned.
 */
#include "methods/clusters/discover.h"

#include <string.h>

#include "base/error.h"
#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "methods/clusters/clusters.h"
#include "methods/clusters/spectral.h"

/* The search for k goes this far, and no further than leaves so many rows to a cluster. */
#define MAX_FOUND_CLUSTERS 20
#define MIN_MEAN_SIZE 3

/* The source of the features has stream 0 of the seed. */
#define CLUSTERING_STREAM 1

static _Noreturn void
refuse_too_few(const Fit *fit, int32_t k)
{
	const int32_t n_rows = fit->set->n_rows;

	raise_error(ERROR_DATA,
	            n_rows == 1 ? "Cut a long series into rows with mts_windows, or use mts_segments."
	            : k > 2     ? "Ask for fewer clusters, or give more rows."
	                        : "Check the WHERE and GROUP BY clauses.",
	            "cannot make %d clusters from %d row%s%s", k, n_rows, n_rows == 1 ? "" : "s",
	            n_rows < k ? "" : ", because too few of them differ");
}

static int
compare_points(const void *arg, int32_t a, int32_t b)
{
	const Points *points = arg;

	return memcmp(point_at(points, a), point_at(points, b), points->dims * sizeof(float));
}

static int32_t
count_distinct(const Points *points)
{
	const int32_t *order = order_by(points->count, compare_points, points);
	int32_t count = 1;

	for (int32_t i = 1; i < points->count; i++)
		count += compare_points(points, order[i - 1], order[i]) != 0;
	return count;
}

/* The partition is of the whitened points, and is the one that the model itself would make. */
static Partition
find_partition(const Fit *fit, const Design *design, Components *components, Points *points)
{
	const int32_t n = design->set->n_rows;
	const bool is_given = !option_is_auto(fit->options, "k");
	const int32_t least = is_given ? option_int(fit->options, "k") : 2;
	Random random = random_start(fit->seed, CLUSTERING_STREAM);

	if (n < least)
		refuse_too_few(fit, least);
	host_progress("finding clusters", 0);
	*components = components_fit(design, &random);
	*points = components_project(components, design->features, n);

	const int32_t n_distinct = count_distinct(points);
	const int32_t most =
	    is_given ? least : CLAMP(LESSER(n / MIN_MEAN_SIZE, n_distinct), least, MAX_FOUND_CLUSTERS);

	if (n_distinct < least)
		refuse_too_few(fit, least);

	const Partition found = spectral_partition(points, least, most, &random);
	const int32_t k = fit_choose_int(fit, "k", found.centres.count);

	components_whiten(components, points, &found);
	*points = components_project(components, design->features, n);

	const Partition partition = partition_about_means(points, found.clusters, k);

	if (!partition_assign(&partition, points))
		refuse_too_few(fit, k);
	return partition;
}

/* The share of the training rows that each centre gets. */
static double *
measure_shares(const Fit *fit, const Extractor *source, const Centres *centres,
               const Partition *partition)
{
	const int32_t k = centres->points.count;
	const TrainingSet counted = training_set_sample(fit->set, MAX_COUNTED_ROWS, fit->seed);
	const bool is_known = counted.n_rows == fit->head_rows.n_rows;
	double *shares = NEW_ZEROS(k, double);

	for (int32_t first = 0; first < counted.n_rows && !is_known; first += PILOT_ROWS)
	{
		MemoryScope *scope = scope_enter();
		const int32_t count = LESSER(PILOT_ROWS, counted.n_rows - first);
		float *features = NEW_ARRAY((size_t) count * source->n_features, float);
		double scores[MAX_CLUSTERS];

		host_progress("measuring clusters", (double) first / counted.n_rows);
		extractor_transform_rows(source, counted.rows + first, count, features);
		for (int64_t i = 0; i < count; i++)
		{
			centres_head.decide(centres, features + i * source->n_features, scores);
			shares[index_of_max(scores, k)]++;
		}
		scope_leave(scope);
	}
	for (int32_t c = 0; c < k; c++)
		shares[c] = (is_known ? partition->sizes[c] : shares[c]) / counted.n_rows;
	return shares;
}

static int32_t
nearest_member(const Partition *partition, int32_t n_points, int32_t cluster)
{
	int32_t nearest = -1;

	for (int32_t i = 0; i < n_points; i++)
		if (partition->clusters[i] == cluster &&
		    (nearest < 0 || partition->squares[i] < partition->squares[nearest]))
			nearest = i;
	ASSERT(nearest >= 0);
	return nearest;
}

/*
 * There are no true labels to hold out.  The task gets the scores of the clustered rows themselves,
 * with the cluster of each as its class.
 */
static HeldOut
score_members(const TrainingSet *sample, const Centres *centres, const Points *points)
{
	const int32_t k = centres->points.count;
	int32_t *classes = NEW_ARRAY(points->count, int32_t);
	HeldOut members = {points->count, indexes_below(points->count),
	                   NEW_ARRAY((size_t) points->count * k, double), *sample};

	for (int32_t i = 0; i < points->count; i++)
	{
		double *scores = members.scores + (int64_t) i * k;

		centres_score(centres, point_at(points, i), scores);
		classes[i] = index_of_max(scores, k);
	}
	members.set.n_classes = k;
	members.set.classes = classes;
	return members;
}

Clusters
clusters_discover(Fit *fit, const Extractor *source)
{
	const TrainingSet *sample = &fit->head_rows;
	Components components;
	Points points;

	linalg_load();

	const Design design = design_create(sample, source, design_extract(sample, source));
	const Partition partition = find_partition(fit, &design, &components, &points);
	const int32_t k = partition.centres.count;
	const double *found_shares =
	    measure_shares(fit, source, &(Centres){components, partition.centres}, &partition);
	const int32_t *order = order_descending(found_shares, k);
	const Centres centres = {components, points_zeros(k, points.dims)};
	double *shares = NEW_ARRAY(k, double);
	Sample *typical = NEW_ARRAY(k, Sample);

	for (int32_t c = 0; c < k; c++)
	{
		memcpy(point_at(&centres.points, c), point_at(&partition.centres, order[c]),
		       points.dims * sizeof(float));
		shares[c] = found_shares[order[c]];
		typical[c] = sample->rows[nearest_member(&partition, points.count, order[c])];
	}
	fit->held_out = score_members(sample, &centres, &points);
	return (Clusters){*source, centres, shares, typical};
}
