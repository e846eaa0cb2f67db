/*
 * usual_step.h
 *	  The step that uneven spacings were meant to have.
 */
#ifndef MTS_USUAL_STEP_H
#define MTS_USUAL_STEP_H

#include "series/rhythm.h"

/* The step is that of the fastest rate that lasts for one in so many parts of the time. */
#define PARTS_OF_TIME 4

/* A spacing is one step if it is nearer to that than to none or to two. */
#define SHORTEST_STEP 0.5
#define LONGEST_STEP 1.5

static inline bool
is_one_step(double spacing, double step)
{
	return spacing >= SHORTEST_STEP * step && spacing <= LONGEST_STEP * step;
}

/* The step of the spacings between readings that are no gaps, or 0 if there is none. */
extern double step_of_readings(const ChannelRhythm *rhythm, AxisKind kind);

/* The shortest decimal that count readings cannot tell from a step: 1 s, and not 1.000002 s. */
extern double step_rounded(double step, int64_t count, AxisKind kind);

#endif
