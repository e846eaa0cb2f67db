/*
 * stem_kernels.h
 *	  STEM's vector kernels.
 */
#ifndef MTS_STEM_KERNELS_H
#define MTS_STEM_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/simd.h"

typedef struct StemKernels
{
	/*
	 * Makes count events from the channels' cumulative sums, whose arrays lie stride apart.  A
	 * channel moves where the sums of two adjacent windows differ by more than its limit.  It reads
	 * and writes up to MAX_LANES past the ends.
	 */
	void (*events)(const double *sums, int64_t stride, int32_t n_channels, int32_t scale,
	               const double *limits, int32_t count, uint8_t *events);

	/* Scales counts, or their square roots, to a vector of the given length; zeros stay zeros. */
	void (*normalize)(const int32_t *counts, int32_t count, bool take_roots, float length,
	                  float *features);
} StemKernels;

DECLARE_KERNELS(StemKernels, stem_kernels);

#endif
