/*
 * ticks.h
 *	  Round numbers and round lengths of time, for the ticks of an axis.
 */
#ifndef MTS_TICKS_H
#define MTS_TICKS_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_TICKS 12

typedef struct Tick
{
	double share; /* of the way along the axis */
	const char *label;
	const char *context; /* a second line, such as the date under a time of day; or NULL */
} Tick;

typedef struct Ticks
{
	int32_t count;
	Tick ticks[MAX_TICKS];
} Ticks;

/*
 * Multiples of 1, 2 or 5 times a power of ten, at least (high - low) / n_parts apart, where n_parts
 * is under MAX_TICKS.  A range too narrow for any gets one tick, at low.
 */
extern Ticks number_ticks(double low, double high, int32_t n_parts, bool whole);

/* One of the two is 0. */
typedef struct TimeStride
{
	int64_t microseconds;
	int32_t months;
} TimeStride;

/* The shortest stride that suits clocks and calendars and has at least so many microseconds. */
extern TimeStride time_stride(double microseconds);

#endif
