/*
 * curve.c
 *	  The line through a channel's readings.
 */
#include "series/curve.h"

#include "base/error.h"
#include "base/parallel.h"

const double *
curve_values(const Series *series, int32_t channel, const ChannelRhythm *rhythm, double *buffer)
{
	if (rhythm->steps == NULL && !series->narrow)
		return (const double *) series->values + channel * series->stride;
	if (rhythm->steps == NULL)
		series_read(series, channel, buffer);
	else
		for (int64_t reading = 0; reading < rhythm->count; reading++)
		{
			check_cancel_at(reading);
			buffer[reading] = series_value(series, channel, rhythm->steps[reading]);
		}
	return buffer;
}

Curve
curve_between_gaps(const ChannelRhythm *rhythm, const double *values, int64_t piece)
{
	const int64_t first = piece > 0 ? rhythm->gaps[piece - 1] : 0;
	const int64_t end = piece < rhythm->n_gaps ? rhythm->gaps[piece] : rhythm->count;

	ASSERT(first < end);
	return (Curve){rhythm->at + first, values + first, end - first};
}

double
curve_mean(const Curve *curve, int64_t reading, double from, double to, bool held)
{
	const double first = held ? curve->values[reading] : curve_value(curve, reading, from);
	const double per_length = 1 / (to - from);

	if (!isnormal(per_length))
		return first;

	/*
	 * Summing differences from the first value keeps a flat stretch flat.  Quarters cannot
	 * overflow.
	 */
	double excess = 0, before = 0, position = from;

	for (; reading + 1 < curve->count && curve->at[reading + 1] < to; reading++)
	{
		const double next = curve->values[reading + 1] / 4 - first / 4;

		check_cancel_at(reading + 1);
		excess +=
		    (curve->at[reading + 1] - position) * per_length * (before + (held ? before : next));
		position = curve->at[reading + 1];
		before = next;
	}

	const double last = held ? before : curve_value(curve, reading, to) / 4 - first / 4;

	excess += (to - position) * per_length * (before + last);
	return CLAMP(first + excess + excess, -DBL_MAX, DBL_MAX);
}
