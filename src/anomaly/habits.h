/*
 * habits.h
 *	  What a channel does over long times: its period and its drift.
 */
#ifndef MTS_HABITS_H
#define MTS_HABITS_H

#include <stdint.h>

/* The lag, up to max_period, at which the values repeat best; 0 if they do not repeat. */
extern int32_t habit_period(const float *values, int32_t length, int32_t max_period);

/*
 * Both say how far the level may wander in a few times this length, and are 0 if it stays.  The
 * evident drift is that of changes which last for a good part of the length.  The possible one
 * takes all that may be a random walk for one, but no cycle.
 */
extern double habit_evident_drift(const float *values, int64_t length);
extern double habit_possible_drift(const float *values, int64_t length);

#endif
