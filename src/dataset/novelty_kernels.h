/*
 * novelty_kernels.h
 *	  Vector kernels for the statistics of a channel, and for distances between those.
 */
#ifndef MTS_NOVELTY_KERNELS_H
#define MTS_NOVELTY_KERNELS_H

#include <stdint.h>

#include "base/simd.h"

#define N_STATISTICS 3

/* Statistic s of point i is coordinates[s * stride + i]. */
typedef struct StatisticPoints
{
	const float *coordinates;
	int64_t stride;
	int32_t count;
} StatisticPoints;

/* Sums over the steps of a channel. */
enum
{
	SUM_OFFSETS, /* from its first value */
	SUM_SQUARED_OFFSETS,
	SUM_STEP_SIZES,
	SUM_SQUARED_STEPS,
	SUM_SQUARED_DOUBLE_STEPS, /* of the changes over two steps */
	N_SUMS
};

typedef struct NoveltyKernels
{
	/* Adds the terms of steps first to end - 1 of x.  first is at least 2. */
	void (*add_sums)(const float *x, int32_t first, int32_t end, double sums[N_SUMS]);

	/*
	 * Lowers each point's nearest to its squared distance from the centre, and likewise its
	 * nearest_other unless it is of the centre's group.  Returns the point whose nearest is
	 * greatest.
	 */
	int32_t (*approach)(const StatisticPoints *points, const int32_t *groups, int32_t centre,
	                    float *nearest, float *nearest_other);

	/* The least squared distance from a point to a query, or any that is at most enough. */
	float (*least_distance)(const StatisticPoints *points, const float query[N_STATISTICS],
	                        float enough);
} NoveltyKernels;

DECLARE_KERNELS(NoveltyKernels, novelty_kernels);

#endif
