/*
 * rocket_kernels.h
 *	  rocket's vector kernels.
 */
#ifndef MTS_ROCKET_KERNELS_H
#define MTS_ROCKET_KERNELS_H

#include "methods/rocket/bank.h"

typedef struct RocketKernels
{
	/* Writes the bank's signal, which for differences is a step shorter, but never empty. */
	void (*signal)(const KernelBank *bank, const Sample *sample, float *signal);

	/*
	 * For each bias of the bank, the share of the outputs in the range that lie above it.  signal
	 * has four dilations of zeros on either side.
	 */
	void (*shares)(const KernelBank *bank, const BankWeights weights, const float *signal,
	               OutputRange range, float *shares);
} RocketKernels;

DECLARE_KERNELS(RocketKernels, rocket_kernels);

#endif
