/*
 * track.c
 *	  Prepares a series so that neither its units, glitches nor missing values look like a change.
 *
 * A short hole is bridged by a straight line.  A longer one would then be a smooth stretch, so it
 * is cut out if every channel has it, and otherwise filled with the values before it.
 */
#include "segment/track.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

#define LONGEST_BRIDGE 4

/* Differences of running sums cannot resolve a smaller share of the variance. */
#define LEAST_VARIANCE 1e-9

/* Lists the steps that are in no long hole of all channels, and returns their number. */
static int64_t
list_steps(const Series *series, int64_t *steps)
{
	int64_t count = 0;
	int64_t hole = 0;

	for (int64_t step = 0; step < series->length; step++)
	{
		int32_t channel = 0;

		check_cancel_at(step);
		while (channel < series->channels.count && isnan(series_value(series, channel, step)))
			channel++;
		if (channel == series->channels.count)
		{
			hole++;
			continue;
		}
		for (int64_t back = hole <= LONGEST_BRIDGE && count > 0 ? hole : 0; back >= 0; back--)
			steps[count++] = step - back;
		hole = 0;
	}
	return count;
}

/*
 * A glitch such as -9999 would outweigh all other values in any mean.  So values that are too few
 * to make a segment may lie beyond the range of the others by no more than its width.
 */
static void
clip_glitches(double *values, int64_t length)
{
	double *known = NEW_ARRAY(length, double);
	int64_t count = 0;

	for (int64_t i = 0; i < length; i++)
	{
		check_cancel_at(i);
		if (!isnan(values[i]))
			known[count++] = values[i];
	}
	if (count >= 2 * SHORTEST_SEGMENT)
	{
		const double low = select_double(known, count, SHORTEST_SEGMENT - 1);
		const double high = select_double(known, count, count - SHORTEST_SEGMENT);

		for (int64_t i = 0; i < length; i++)
			if (!isnan(values[i]))
				values[i] = CLAMP(values[i], low - (high - low), high + (high - low));
	}
	mem_free(known);
	check_cancel();
}

/* Returns the variance of rounding to the least change between values, or 0 if none changes. */
static double
standardize(double *values, int64_t length)
{
	double low = INFINITY, high = -INFINITY;
	double sum = 0, squares = 0, resolution = INFINITY;
	int64_t count = 0;

	for (int64_t i = 0; i < length; i++)
	{
		low = LESSER(values[i], low);
		high = GREATER(values[i], high);
	}
	if (!(high / 2 > low / 2))
		return 0;
	for (int64_t i = 0; i < length; i++)
	{
		check_cancel_at(i);
		if (isnan(values[i]))
			continue;
		values[i] = (values[i] / 2 - low / 2) / (high / 2 - low / 2);
		sum += values[i];
		squares += values[i] * values[i];
		count++;
	}

	const double mean = sum / (double) count;
	const double gain = 1 / sqrt(squares / (double) count - mean * mean);
	double last = NAN;

	for (int64_t i = 0; i < length; i++)
	{
		check_cancel_at(i);
		if (isnan(values[i]))
			continue;
		values[i] = (values[i] - mean) * gain;
		if (values[i] != last)
			resolution = LESSER(fabs(values[i] - last), resolution);
		last = values[i];
	}
	return fmax(resolution * resolution / 12, LEAST_VARIANCE);
}

/* Fills each long hole with as many values from before it; at the start, from after it. */
static void
fill_holes(double *values, int64_t length)
{
	int64_t start = 0;

	while (isnan(values[start]))
		start++;
	for (int64_t first = start, end; first < length; first = end + 1)
	{
		check_cancel_at(first);
		for (end = first; end < length && isnan(values[end]);)
			end++;
		if (end - first > LONGEST_BRIDGE)
			for (int64_t i = first; i < end; i++)
				values[i] = values[i - LESSER(end - first, first - start)];
	}
	interpolate_missing(values + start, length - start);
	for (int64_t i = start - 1; i >= 0; i--)
		values[i] = values[i + LESSER(start, length - start)];
}

SegmentTrack
track_of(const Series *series)
{
	SegmentTrack track = {.steps = NEW_ARRAY(series->length, int64_t),
	                      .floors = NEW_ARRAY(series->channels.count, double)};

	track.length = list_steps(series, track.steps);
	track.values = NEW_ARRAY(series->channels.count * track.length, double);
	for (int32_t channel = 0; channel < series->channels.count; channel++)
	{
		double *values = track.values + track.n_channels * track.length;

		for (int64_t i = 0; i < track.length; i++)
		{
			check_cancel_at(i);
			values[i] = series_value(series, channel, track.steps[i]);
		}
		clip_glitches(values, track.length);
		track.floors[track.n_channels] = standardize(values, track.length);
		if (track.floors[track.n_channels] > 0)
		{
			fill_holes(values, track.length);
			track.n_channels++;
		}
	}
	return track;
}

SegmentTrack
track_join(const SegmentTrack *track, const int64_t first[2], const int64_t count[2])
{
	SegmentTrack joined = {track->n_channels, count[0] + count[1], .floors = track->floors};

	joined.values = NEW_ARRAY(joined.n_channels * joined.length, double);
	for (int32_t channel = 0; channel < track->n_channels; channel++)
		for (int side = 0; side < 2; side++)
			mem_copy_to(joined.values + channel * joined.length + side * count[0],
			            track_channel(track, channel) + first[side], count[side] * sizeof(double));
	return joined;
}
