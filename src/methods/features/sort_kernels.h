/*
 * sort_kernels.h
 *	  Sorts up to MAX_LANES short signals at once.  Step i of signal s is at i * MAX_LANES + s.
 */
#ifndef MTS_SORT_KERNELS_H
#define MTS_SORT_KERNELS_H

#include <stdint.h>

#include "base/simd.h"

/* Whole vectors are read, so the lanes beyond n_lanes must have values too. */
typedef struct SortKernels
{
	void (*sort)(float *steps, int32_t length, int32_t n_lanes);

	/* The same, where the first length / 2 steps are sorted and so are the rest. */
	void (*merge)(float *steps, int32_t length, int32_t n_lanes);
} SortKernels;

DECLARE_KERNELS(SortKernels, sort_kernels);

#endif
