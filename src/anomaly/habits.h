/*
 * habits.h
 *	  What a channel does over long times: its period and its drift.
 */
#ifndef MTS_HABITS_H
#define MTS_HABITS_H

#include <stdint.h>

/* The lag, up to max_period, at which the values repeat best; 0 if they do not repeat. */
extern int32_t habit_period(const float *values, int32_t length, int32_t max_period);

/* How far the level may be expected to wander in a few times this length; 0 if it stays. */
extern double habit_drift(const float *values, int32_t length);

#endif
