/*
 * grid.h
 *	  Puts a series on an even grid, for whatever compares steps.
 *
 * Each stretch between gaps gets a grid of its own that starts at its first reading, and these are
 * laid end to end, so a long gap costs nothing.  A grid step stands for the cell of half a step on
 * either side.  Its value is that of the straight line between the channel's readings, or the mean
 * of that line over the cell if the cell has several.  It is missing within a gap of the channel's
 * own, and more than one of the channel's steps before its first reading or after its last.
 */
#ifndef MTS_GRID_H
#define MTS_GRID_H

#include "series/rhythm.h"

typedef struct EvenGrid
{
	/*
	 * The values are the caller's own, not a copy, if the series has no axis, or if its readings
	 * lie on the grid already or within a fifth of a step of it.  The axis is even if there is no
	 * gap, and listed otherwise.
	 */
	Series series;
	double step; /* in the unit of the axis; 0 if the series has none */
	int64_t n_gaps;
	const int64_t *gaps; /* the first grid step after each gap, ascending */

	/*
	 * Laid out as the values are: 1 where the channel has no reading near the grid step, so that
	 * its value is filled in or missing.  NULL if the values are the caller's own.
	 */
	const uint8_t *filled;

	/* How many of the caller's steps lie before each cell, and then all; NULL if one in each. */
	const int64_t *steps_before;
} EvenGrid;

/* The series at its own step.  That gives at most ten grid steps for each of its own. */
extern EvenGrid grid_of(const Series *series);

/* The same at any step, or at its own for 0.  Raises an error if the result is past the limits. */
extern EvenGrid grid_at_step(const Series *series, const Rhythm *rhythm, double step);

/* The length that grid_at_step() would give, without the work.  It may be huge. */
extern double grid_length(const Series *series, const Rhythm *rhythm, double step);

/* Whether the value of a channel was read, and is neither filled in nor missing. */
static inline bool
grid_is_read(const EvenGrid *grid, int32_t channel, int64_t step)
{
	return grid->filled != NULL ? !grid->filled[channel * grid->series.stride + step]
	                            : !isnan(series_value(&grid->series, channel, step));
}

/* Steps of the caller's series, both included. */
typedef struct StepRange
{
	int64_t first;
	int64_t last;
} StepRange;

/* The caller's steps within the grid steps first to last; if there is none, the one before. */
extern StepRange grid_source_steps(const EvenGrid *grid, int64_t first, int64_t last);

/* The grid step whose cell holds one of the caller's steps. */
extern int64_t grid_step_of(const EvenGrid *grid, int64_t source_step);

#endif
