/*
 * rocket_kernels.h
 *	  rocket's vector kernels.
 */
#ifndef MTS_ROCKET_KERNELS_H
#define MTS_ROCKET_KERNELS_H

#include "methods/rocket/layer.h"

typedef struct RocketKernels
{
	/* Writes the bank's signal, which for differences is a step shorter, but never empty. */
	void (*signal)(const KernelBank *bank, const Sample *sample, float *signal);

	/*
	 * Writes the layer's features for some banks that read the same signal: for each bias, the
	 * share of the outputs in the range that lie above it.  rocket_pad_signal() has padded the
	 * signal.
	 */
	void (*shares)(const RocketLayer *layer, const KernelBank *const *banks, int32_t n_banks,
	               const float *signal, OutputRange range, float *features);
} RocketKernels;

DECLARE_KERNELS(RocketKernels, rocket_kernels);

#endif
