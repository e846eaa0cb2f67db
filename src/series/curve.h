/*
 * curve.h
 *	  The line through a channel's readings: its value at a position, and its mean over a range.
 */
#ifndef MTS_CURVE_H
#define MTS_CURVE_H

#include "base/numbers.h"
#include "series/rhythm.h"

/* Readings without a gap between them.  There is at least one. */
typedef struct Curve
{
	const double *at;
	const double *values;
	int64_t count;
} Curve;

/* The values of a channel's readings.  buffer has room for the series, and may go unused. */
extern const double *curve_values(const Series *series, int32_t channel,
                                  const ChannelRhythm *rhythm, double *buffer);

/* The readings between two gaps of a channel.  piece is at most their number. */
extern Curve curve_between_gaps(const ChannelRhythm *rhythm, const double *values, int64_t piece);

/* Moves on from a reading to the last at or before a position, if there is a later such one. */
static inline int64_t
curve_seek(const Curve *curve, int64_t reading, double position)
{
	while (reading + 1 < curve->count && curve->at[reading + 1] <= position)
		reading++;
	return reading;
}

/* The value at a position, given the reading that curve_seek() finds.  Past an end it is level. */
static inline double
curve_value(const Curve *curve, int64_t reading, double position)
{
	const double *at = curve->at + reading, *values = curve->values + reading;

	if (reading + 1 == curve->count || position <= at[0])
		return values[0];

	/* Halves cannot overflow. */
	return value_between(values[0], values[1],
	                     (position / 2 - at[0] / 2) / (at[1] / 2 - at[0] / 2));
}

/*
 * The mean from one position to a later one, by the trapezoid rule, given the reading that
 * curve_seek() finds for the first.  If held, each value lasts until the next reading instead.
 */
extern double curve_mean(const Curve *curve, int64_t reading, double from, double to, bool held);

#endif
