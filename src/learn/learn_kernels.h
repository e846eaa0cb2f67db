/*
 * learn_kernels.h
 *	  Vector kernels for scaling series and for the heads.  No array needs padding or alignment.
 */
#ifndef MTS_LEARN_KERNELS_H
#define MTS_LEARN_KERNELS_H

#include "base/simd.h"
#include "learn/schema.h"

typedef struct LearnKernels
{
	/*
	 * Writes (x - center) * gain for each channel c of the result, taken from channel sources[c] of
	 * the series, or c if sources is NULL.  Returns false if a result is NaN or beyond limit.
	 */
	bool (*scale)(const Series *series, const int32_t *sources, int32_t n_channels,
	              const double *centers, const double *gains, double limit, float *scaled);

	/*
	 * Writes a channel as floats v of at most 2 in size, where x = first value + v * unit.  unit is
	 * a power of two, or 0 if the channel is flat, and extent is the largest size of v.  Returns
	 * false if a value is missing or beyond MAX_RAW_VALUE.
	 */
	bool (*narrow)(const Series *series, int32_t channel, float *narrowed, double *unit,
	               float *extent);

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
} LearnKernels;

DECLARE_KERNELS(LearnKernels, learn_kernels);

#endif
