/*
 * partition.c
 *	  k-means: Lloyd's iteration from the seeds of k-means++ (Arthur and Vassilvitskii, 2007).
 */
#include "methods/clusters/partition.h"

#include <math.h>
#include <string.h>

#include "base/array_kernels.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

#define N_RUNS 5
#define MAX_ITERATIONS 30

/* A run ends when an iteration takes less than this share off the sum of squares. */
#define LEAST_GAIN 1e-3

Points
points_zeros(int32_t count, int32_t dims)
{
	return (Points){count, dims, NEW_ZEROS((size_t) count * dims, float)};
}

static Partition
partition_start(const Points *points, int32_t k)
{
	ASSERT(k >= 1 && k <= MAX_CLUSTERS);
	return (Partition){points_zeros(k, points->dims), NEW_ZEROS(points->count, int32_t),
	                   NEW_ZEROS(k, int32_t), NEW_ZEROS(points->count, float)};
}

static void
count_members(const Partition *partition, int32_t n_points)
{
	memset(partition->sizes, 0, partition->centres.count * sizeof(int32_t));
	for (int32_t i = 0; i < n_points; i++)
		partition->sizes[partition->clusters[i]]++;
}

static void
move_centres_to_means(const Partition *partition, const Points *points)
{
	const Points *centres = &partition->centres;

	memset(centres->values, 0, sizeof(float) * centres->count * centres->dims);
	for (int32_t i = 0; i < points->count; i++)
	{
		const int32_t own = partition->clusters[i];

		array_kernels()->add_multiple(1 / (float) partition->sizes[own], point_at(points, i),
		                              points->dims, point_at(centres, own));
	}
}

Partition
partition_about_means(const Points *points, const int32_t *clusters, int32_t k)
{
	const Partition partition = partition_start(points, k);

	memcpy(partition.clusters, clusters, points->count * sizeof(int32_t));
	count_members(&partition, points->count);
	move_centres_to_means(&partition, points);
	return partition;
}

/* A centre takes the points that are nearer to it than to their own.  The first takes all. */
static void
attract_points(const Partition *partition, const Points *points, int32_t centre, bool is_first)
{
	float *squares = NEW_ARRAY(points->count, float);

	array_kernels()->distances(points->values, points->count, point_at(&partition->centres, centre),
	                           points->dims, squares);
	for (int32_t i = 0; i < points->count; i++)
	{
		const bool taken = is_first || squares[i] < partition->squares[i];

		partition->clusters[i] = taken ? centre : partition->clusters[i];
		partition->squares[i] = taken ? squares[i] : partition->squares[i];
	}
	mem_free(squares);
}

static void
place_centre(const Partition *partition, const Points *points, int32_t centre, int32_t point)
{
	memcpy(point_at(&partition->centres, centre), point_at(points, point),
	       points->dims * sizeof(float));
}

/* A centre that was moved keeps its point from then on, so each is moved at most once. */
bool
partition_assign(const Partition *partition, const Points *points)
{
	const int32_t k = partition->centres.count;

	for (int32_t centre = 0; centre < k; centre++)
		attract_points(partition, points, centre, centre == 0);
	for (;;)
	{
		int32_t empty = 0;
		int32_t farthest = 0;

		check_cancel();
		count_members(partition, points->count);
		while (empty < k && partition->sizes[empty] > 0)
			empty++;
		if (empty == k)
			return true;
		for (int32_t i = 0; i < points->count; i++)
			farthest = partition->squares[i] > partition->squares[farthest] ? i : farthest;
		if (!(partition->squares[farthest] > 0))
			return false;
		place_centre(partition, points, empty, farthest);
		attract_points(partition, points, empty, false);
	}
}

static double
sum_of_squares(const Partition *partition, int32_t n_points)
{
	double sum = 0;

	for (int32_t i = 0; i < n_points; i++)
		sum += partition->squares[i];
	return sum;
}

/* Each seed is a point, drawn in proportion to its squared distance from the earlier seeds. */
static void
seed_centres(const Partition *partition, const Points *points, Random *random)
{
	place_centre(partition, points, 0, (int32_t) random_below(random, points->count));
	attract_points(partition, points, 0, true);
	for (int32_t centre = 1; centre < partition->centres.count; centre++)
	{
		double left = random_uniform(random) * sum_of_squares(partition, points->count);
		int32_t drawn = 0;

		while (drawn < points->count - 1 && left >= partition->squares[drawn])
			left -= partition->squares[drawn++];
		place_centre(partition, points, centre, drawn);
		attract_points(partition, points, centre, false);
	}
	count_members(partition, points->count);
}

/* Returns the sum of squares. */
static double
run_lloyd(const Partition *partition, const Points *points)
{
	double cost = sum_of_squares(partition, points->count);

	for (int32_t iteration = 0; iteration < MAX_ITERATIONS; iteration++)
	{
		const double before = cost;

		move_centres_to_means(partition, points);
		partition_assign(partition, points);
		cost = sum_of_squares(partition, points->count);
		if (cost >= (1 - LEAST_GAIN) * before)
			break;
	}
	return cost;
}

const int32_t *
partition_by_k_means(const Points *points, int32_t k, Random *random)
{
	int32_t *best = NEW_ZEROS(points->count, int32_t);
	MemoryScope *scope = scope_enter();
	const Partition partition = partition_start(points, k);
	double least = INFINITY;

	for (int32_t run = 0; run < N_RUNS; run++)
	{
		seed_centres(&partition, points, random);

		const double cost = run_lloyd(&partition, points);

		if (cost < least)
			memcpy(best, partition.clusters, points->count * sizeof(int32_t));
		least = LESSER(least, cost);
	}
	scope_leave(scope);
	return best;
}
