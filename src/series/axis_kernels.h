/*
 * axis_kernels.h
 *	  Passes over a listed axis.  They give the same bits at every level.
 *
 * The spacing of a step is its distance from the step before, so first is at least 1.  A search
 * looks at the steps from first up to end, and returns end if it finds none.  All of them check for
 * a cancel.
 */
#ifndef MTS_AXIS_KERNELS_H
#define MTS_AXIS_KERNELS_H

#include "base/simd.h"
#include "series/series.h"

/* So many spacings on either side of one are next to it, for find_long_spacing(). */
#define ADJACENT_SPACINGS 2

/* Of some spacings, measured in a step. */
typedef struct SpacingSums
{
	double length;
	double steps;
} SpacingSums;

typedef struct AxisKernels
{
	/* The first step whose spacing is not from least to most. */
	int64_t (*find_spacing_outside)(const Axis *axis, int64_t first, int64_t end, double least,
	                                double most);

	/* The first step further than the tolerance from where even steps from step 0 would put it. */
	int64_t (*find_step_off_grid)(const Axis *axis, int64_t end, double step, double tolerance);

	/* The position of each step, as by rhythm_position(). */
	void (*positions)(const Axis *axis, Place origin, int64_t end, double *at);

	/* Skips spacings that are at most ratio times each adjacent one, but none near either end. */
	int64_t (*find_long_spacing)(const double *at, int64_t first, int64_t end, double ratio);

	/* How many spacings are one step (see usual_step.h), and by what length they exceed it. */
	SpacingSums (*sum_single_steps)(const double *at, int64_t first, int64_t end, double step);

	/* The length of all spacings, and the whole steps that they stand for. */
	SpacingSums (*sum_whole_steps)(const double *at, int64_t first, int64_t end, double step);

	/* How many values of a channel are not missing. */
	int64_t (*count_readings)(const Series *series, int32_t channel);
} AxisKernels;

DECLARE_KERNELS(AxisKernels, axis_kernels);

#endif
