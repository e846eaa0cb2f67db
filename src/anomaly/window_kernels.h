/*
 * window_kernels.h
 *	  Vector kernels that describe windows and find their nearest references.
 */
#ifndef MTS_WINDOW_KERNELS_H
#define MTS_WINDOW_KERNELS_H

#include <stdint.h>

#include "base/simd.h"

/* The first three are levels, and a change is the difference between two steps. */
typedef enum Statistic
{
	STATISTIC_MEAN,
	STATISTIC_LEAST,
	STATISTIC_GREATEST,
	STATISTIC_DEVIATION,
	STATISTIC_RANGE,
	STATISTIC_RMS_CHANGE,
	STATISTIC_MEAN_CHANGE,
	STATISTIC_LARGEST_CHANGE,
	N_STATISTICS
} Statistic;

#define SHAPE_POINTS 32
#define N_NEAREST 3

/*
 * References that follow each other in time are nearly the same window, so each block of them gives
 * at most one neighbour.
 */
#define REFERENCE_BLOCK 8

/* No description is a longer vector than this, so that squared distances fit 32 bits. */
#define MAX_DESCRIPTION_NORM 22000

/* Descriptions of windows in 16-bit fixed point, in which distances are exact on any CPU. */
typedef struct References
{
	int32_t n_blocks;
	int32_t width;   /* even */
	int16_t *values; /* one description after another */
	int32_t *half_squares;
} References;

/* A batch of descriptions.  Each ignores the blocks from skip_first up to before skip_end. */
typedef struct Queries
{
	int16_t pairs[SHAPE_POINTS / 2][MAX_LANES][2];
	int32_t skip_first[MAX_LANES];
	int32_t skip_end[MAX_LANES];
} Queries;

typedef struct WindowKernels
{
	/* Needs two steps. */
	void (*statistics)(const float *x, int32_t length, float *statistics);

	/* The means of x - origin over n_points parts of nearly equal length. */
	void (*average_down)(const float *x, int32_t length, float origin, int32_t n_points,
	                     float *points);

	/* Each query's mean distance to its nearest references; NaN if too few are left to it. */
	void (*nearest)(const References *references, const Queries *queries, int32_t count,
	                float *distances);
} WindowKernels;

DECLARE_KERNELS(WindowKernels, window_kernels);

#endif
