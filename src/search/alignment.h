/*
 * alignment.h
 *	  Puts two series on grids that can be compared, and carries results back to a series' steps.
 */
#ifndef MTS_ALIGNMENT_H
#define MTS_ALIGNMENT_H

#include "series/grid.h"

/*
 * The grids of a and b, whichever is named first.  They share the step of the one that covers more,
 * unless both are evenly spaced or their axes are unlike; those are compared step by step.
 */
extern void align_grids(const Series *a, const Series *b, EvenGrid grids[2]);

/* How many of the caller's steps lie before a grid step, which may be the one after the last. */
static inline int64_t
grid_steps_before(const EvenGrid *grid, int64_t step)
{
	return grid->steps_before != NULL ? grid->steps_before[step] : step;
}

/* Given a value for each of the first count grid steps, gives one to each caller's step in them. */
extern void grid_spread_to_steps(const EvenGrid *grid, const double *values, int64_t count,
                                 double *by_step);

#endif
