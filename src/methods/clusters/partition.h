/*
 * partition.h
 *	  Points divided among centres, and k-means.
 */
#ifndef MTS_CLUSTERS_PARTITION_H
#define MTS_CLUSTERS_PARTITION_H

#include <stdbool.h>

#include "base/random.h"

#define MAX_CLUSTERS 100

typedef struct Points
{
	int32_t count;
	int32_t dims;
	float *values; /* count by dims */
} Points;

typedef struct Partition
{
	Points centres;
	int32_t *clusters; /* of each point */
	int32_t *sizes;    /* of each cluster */
	float *squares;    /* of each point's distance from its centre */
} Partition;

static inline float *
point_at(const Points *points, int64_t i)
{
	return points->values + i * points->dims;
}

extern Points points_zeros(int32_t count, int32_t dims);

/* The points in the given clusters, which are below k, about their means.  squares is not set. */
extern Partition partition_about_means(const Points *points, const int32_t *clusters, int32_t k);

/*
 * Gives each point to its nearest centre.  A centre that gets none is moved to the point that is
 * farthest from its own.  Returns false if there are fewer distinct points than centres.
 */
extern bool partition_assign(const Partition *partition, const Points *points);

/* The cluster of each point, from the best of several runs of k-means. */
extern const int32_t *partition_by_k_means(const Points *points, int32_t k, Random *random);

#endif
