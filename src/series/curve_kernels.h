/*
 * curve_kernels.h
 *	  Follows a curve along evenly spaced positions, a vector of them at a time.
 *
 * Each kernel starts at the position numbered first, and goes on for as long as the readings
 * around a whole vector of positions fit in two vectors.  It returns the number of the next
 * position, which the caller then does with the functions of curve.h, whose very bits the kernels
 * give.  Before and after the call, reading points to any one not after the position's cell.
 */
#ifndef MTS_CURVE_KERNELS_H
#define MTS_CURVE_KERNELS_H

#include "base/simd.h"
#include "series/bin_means.h"
#include "series/curve.h"

/* Position i is start + i * step, for i below count.  Its cell is half a step on either side. */
typedef struct EvenPositions
{
	double start;
	double step;
	int64_t count;
} EvenPositions;

typedef struct CurveKernels
{
	/*
	 * The value at each position, or the mean over its cell if that has several readings.  far is
	 * set to whether the nearest reading is more than the distance near away.
	 */
	int64_t (*fill_cells)(const Curve *curve, const EvenPositions *positions, int64_t first,
	                      int64_t *reading, double near, double *values, uint8_t *far);

	/* How many readings lie before each cell.  The curve needs no values. */
	int64_t (*count_before_cells)(const Curve *curve, const EvenPositions *positions, int64_t first,
	                              int64_t *reading, int64_t *counts);

	/*
	 * The value of each line at each position, while fewer than three readings follow within a
	 * step.  The curve needs no values, and starts offset readings into the lines.
	 */
	int64_t (*sample)(const Curve *curve, const EvenPositions *positions, int64_t first,
	                  int64_t *reading, const BinnedLines *lines, int64_t offset);

	/*
	 * Unlike the others, this one takes a single bin, and rounds in its own way.  It sets the bin
	 * of each line to the mean of bin_means.c from a to b + h.  The curve needs no values, and has
	 * that range within the spacings that follow the readings first to last.  Returns false if
	 * those are too near its end, or if something overflows.
	 */
	bool (*bin_mean)(const Curve *curve, int64_t first, int64_t last, double a, double b, double h,
	                 const BinnedLines *lines, int64_t bin);
} CurveKernels;

DECLARE_KERNELS(CurveKernels, curve_kernels);

#endif
