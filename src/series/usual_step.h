/*
 * usual_step.h
 *	  The step that uneven spacings were meant to have.
 */
#ifndef MTS_USUAL_STEP_H
#define MTS_USUAL_STEP_H

#include "series/axis.h"

/* The step is that of the fastest rate that lasts for one in so many parts of the time. */
#define PARTS_OF_TIME 4

/* Whether a spacing is nearer to one step than to none or to two. */
static inline bool
is_one_step(double spacing, double step)
{
	return spacing >= 0.5 * step && spacing <= 1.5 * step;
}

/* The step of count spacings, of which there is at least one, and none is a gap. */
extern double step_of_spacings(const double *spacings, int64_t count, AxisKind kind);

/* The shortest decimal that count readings cannot tell from a step: 1 s, and not 1.000002 s. */
extern double step_rounded(double step, int64_t count, AxisKind kind);

#endif
