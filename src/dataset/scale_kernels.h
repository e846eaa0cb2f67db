/*
 * scale_kernels.h
 *	  Vector kernels that turn the readings of a series into scaled floats.
 */
#ifndef MTS_SCALE_KERNELS_H
#define MTS_SCALE_KERNELS_H

#include "base/simd.h"
#include "series/series.h"

typedef struct ScaleKernels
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
} ScaleKernels;

DECLARE_KERNELS(ScaleKernels, scale_kernels);

#endif
