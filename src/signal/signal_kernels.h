/*
 * signal_kernels.h
 *	  Vector kernels on arrays of doubles, which give the same bits at every level.
 *
 * No array needs padding or alignment.  They cannot be cancelled, so callers pass pieces.
 */
#ifndef MTS_SIGNAL_KERNELS_H
#define MTS_SIGNAL_KERNELS_H

#include <stdint.h>

#include "base/simd.h"

/* Sums over d = gain * x - center. */
typedef struct PowerSums
{
	double first;
	double second;
	double third;
	double fourth;
} PowerSums;

typedef struct SignalKernels
{
	double (*sum)(const double *x, int64_t count);

	/* Widens the range from *min to *max to hold x, which has no NaN. */
	void (*extend_range)(const double *x, int64_t count, double *min, double *max);
	void (*add_power_sums)(const double *x, int64_t count, double gain, double center,
	                       PowerSums *sums);

	/* The sum of (x_gain * x - x_center) * (y_gain * y - y_center). */
	double (*centered_products)(const double *x, double x_gain, double x_center, const double *y,
	                            double y_gain, double y_center, int64_t count);

	/* (x - center) * window */
	void (*taper)(const double *x, double center, const double *window, int64_t count,
	              double *tapered);

	/* Adds the squared sizes of count complex numbers to powers. */
	void (*add_powers)(const double *bins, int64_t count, double *powers);
} SignalKernels;

DECLARE_KERNELS(SignalKernels, signal_kernels);

#endif
