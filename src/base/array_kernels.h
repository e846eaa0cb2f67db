/*
 * array_kernels.h
 *	  Vector kernels on plain arrays of floats.  No array needs padding or alignment.
 */
#ifndef MTS_ARRAY_KERNELS_H
#define MTS_ARRAY_KERNELS_H

#include <stdint.h>

#include "base/simd.h"

typedef struct ArrayKernels
{
	/* Adds x - origins to sums and its square to squares. */
	void (*add_moments)(const float *x, const float *origins, int32_t count, double *sums,
	                    double *squares);

	/* x - means, clipped to the limits either way. */
	void (*deviate)(const float *x, const float *means, const float *limits, int32_t count,
	                float *deviations);

	/* The same, times gains. */
	void (*standardize)(const float *x, const float *means, const float *limits, const float *gains,
	                    int32_t count, double *standardized);
	void (*standardize_floats)(const float *x, const float *means, const float *limits,
	                           const float *gains, int32_t count, float *standardized);

	/* sums += x */
	void (*accumulate)(const float *x, int32_t count, double *sums);

	/* The dot product, or the squared distance, of x with each of n_rows rows of count floats. */
	void (*dots)(const float *rows, int32_t n_rows, const float *x, int32_t count, float *results);
	void (*distances)(const float *rows, int32_t n_rows, const float *x, int32_t count,
	                  float *results);

	/* y += factor * x */
	void (*add_multiple)(float factor, const float *x, int32_t count, float *y);

	/* The sum of weights * x^2. */
	double (*weighted_squares)(const double *x, const double *weights, int32_t count);
} ArrayKernels;

DECLARE_KERNELS(ArrayKernels, array_kernels);

#endif
