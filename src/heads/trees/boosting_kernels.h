/*
 * boosting_kernels.h
 *	  The inner loop of boosting.
 */
#ifndef MTS_BOOSTING_KERNELS_H
#define MTS_BOOSTING_KERNELS_H

#include <stdint.h>

#include "base/simd.h"

typedef struct BoostingKernels
{
	/*
	 * Sums the residuals of the listed rows whose value exceeds the threshold, and counts those
	 * rows. Residuals are in the order of the list, and width of them belong to a row: 1, or else a
	 * multiple of MAX_LANES.  above has room for count positions.
	 */
	int32_t (*sum_above)(const float *values, const int32_t *rows, int32_t count, float threshold,
	                     const float *residuals, int32_t width, int32_t *above, float *sums);
} BoostingKernels;

DECLARE_KERNELS(BoostingKernels, boosting_kernels);

#endif
