/*
 * statistics_kernels.h
 *	  The sums from which a channel's statistics follow.
 */
#ifndef MTS_STATISTICS_KERNELS_H
#define MTS_STATISTICS_KERNELS_H

#include <stdint.h>

#include "base/simd.h"

/* Over values d = x - centre at times t that rise by one from first_time. */
typedef struct ChannelSums
{
	double squares;
	double cubes;
	double fourths;
	double moment; /* of d t */
	float least;   /* of x */
	float greatest;
} ChannelSums;

/* Over the steps d that end at each value. */
typedef struct StepSums
{
	double squares;
	double cubes;
	double bends; /* of the size of d less the step before */
} StepSums;

typedef struct StatisticsKernels
{
	double (*sum)(const float *x, int32_t count);
	void (*add_sums)(const float *x, int32_t count, float centre, float first_time,
	                 ChannelSums *sums);

	/* It reads the two values before x too. */
	void (*add_step_sums)(const float *x, int32_t count, StepSums *sums);

	/* The sums of |x - y|, and of (x - x_centre) (y - y_centre). */
	double (*sum_of_distances)(const float *x, const float *y, int32_t count);
	double (*sum_of_products)(const float *x, float x_centre, const float *y, float y_centre,
	                          int32_t count);
} StatisticsKernels;

DECLARE_KERNELS(StatisticsKernels, statistics_kernels);

#endif
