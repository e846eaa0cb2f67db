/*
 * subsequences.c
 *	  Checks and reads the windows that searches and joins compare.
 */
#include "search/subsequences.h"

#include <math.h>
#include <string.h>

#include "base/dictionary.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "search/moments.h"

/* Between these, sums of squared differences stay far within the range of a double. */
#define SAFE_EXPONENT 440
#define SAFE_GREATEST 0x1p440
#define SAFE_LEAST 0x1p-440

/* The greatest power of two that a double holds. */
#define MAX_EXPONENT 1023

void
check_subsequence_length(int64_t length, const char *what, const Series *series,
                         const char *series_name)
{
	if (length < MIN_SUBSEQUENCE)
		raise_error(ERROR_PARAMETER, "Fewer steps have no shape to compare.",
		            "%s must be at least %d steps, not %lld", what, MIN_SUBSEQUENCE,
		            (long long) length);
	if (length > series->length)
		raise_error(ERROR_PARAMETER, "Look for a shorter shape. A query comes before the series.",
		            "%s is %lld steps, but %s has only %lld", what, (long long) length, series_name,
		            (long long) series->length);
	if (length > MAX_SUBSEQUENCE)
		raise_error(ERROR_LIMIT, "Use a longer step; see mts_resample().",
		            "%s may be at most %d steps, not %lld", what, MAX_SUBSEQUENCE,
		            (long long) length);
}

void
match_channels(const Channels *a, const Channels *b, int32_t *counterparts)
{
	Dictionary table = {0};

	if (a->count != b->count)
		raise_error(ERROR_DATA, "Pick the same channels from both with mts_select().",
		            "cannot compare series with different numbers of channels: %d and %d", a->count,
		            b->count);
	for (int32_t c = 0; c < a->count; c++)
	{
		check_cancel_at(c);
		counterparts[c] = c;
		if (a->names == NULL || b->names == NULL || strcmp(a->names[c], b->names[c]) == 0)
			continue;
		while (table.count < b->count)
		{
			check_cancel_at(table.count);
			dictionary_append(&table, b->names[table.count]);
		}
		counterparts[c] = dictionary_find(&table, a->names[c]);
		if (counterparts[c] < 0)
			raise_error(ERROR_DATA, "Channels are matched by name; change names with mts_rename().",
			            "only one of the two series has a channel named \"%s\"", a->names[c]);
	}
}

double
channel_gain(const Series *series, int32_t channel, bool znorm)
{
	double least = INFINITY;
	double greatest = 0;

	if (series->narrow)
		return 1;

	const double *values = (const double *) series->values + channel * series->stride;

	for (int64_t done = 0; done < series->length; done += CANCEL_PERIOD)
	{
		check_cancel();
		moment_kernels()->magnitudes(values + done, LESSER(CANCEL_PERIOD, series->length - done),
		                             &least, &greatest);
	}
	if (greatest <= SAFE_GREATEST && (least >= SAFE_LEAST || !znorm))
		return 1;
	if (!znorm)
		raise_error(ERROR_OUT_OF_RANGE, "Scale the values down, or use znorm => true.",
		            "raw distances need values within %.0e of zero, but channel %s reaches %g",
		            1e132, channel_label(&series->channels, channel), greatest);

	const double gain = ldexp(1, LESSER(SAFE_EXPONENT - 1 - ilogb(greatest), MAX_EXPONENT));

	if (least * gain < SAFE_LEAST)
		raise_error(ERROR_OUT_OF_RANGE,
		            "Round the tiny values to zero, or make the huge ones NULL.",
		            "the magnitudes in channel %s, from %g to %g, are too far apart to normalise",
		            channel_label(&series->channels, channel), least, greatest);
	return gain;
}

void
read_subsequence(const Series *series, int32_t channel, int64_t first, int64_t count, double gain,
                 double *values)
{
	const Series slice = series_slice(series, first, count);

	series_read(&slice, channel, values);
	if (gain != 1)
		for (int64_t i = 0; i < count; i++)
			values[i] *= gain;
}

void
check_whole_size(const Series *series)
{
	if (series->length * series->channels.count > MAX_SUBSEQUENCE)
		raise_error(ERROR_LIMIT, "Use a longer step; see mts_resample().",
		            "a series that is compared as a whole may have at most %d values, not %lld",
		            MAX_SUBSEQUENCE, (long long) series->length * series->channels.count);
}

bool
read_whole_channel(const Series *series, int32_t channel, bool znorm, double *values)
{
	double offset;
	double energy;

	check_cancel();
	read_subsequence(series, channel, 0, series->length, channel_gain(series, channel, znorm),
	                 values);
	moment_kernels()->slide(values, 1, series->length, &offset, &energy);
	if (znorm)
	{
		const double origin = values[0];
		const double scale = energy > 0 ? sqrt((double) series->length / energy) : 0;

		check_cancel();
		for (int64_t i = 0; i < series->length; i++)
			values[i] = (values[i] - origin - offset) * scale;
	}
	return !isnan(energy);
}

void
blank_gaps(const EvenGrid *grid, int64_t first, int64_t count, int64_t length, double *windows)
{
	int64_t next = count_steps_up_to(grid->gaps, grid->n_gaps, first);

	for (int64_t i = 0; i < count && next < grid->n_gaps; next++)
	{
		const int64_t after_gap = grid->gaps[next] - first;

		for (i = GREATER(i, after_gap - length + 1); i < LESSER(after_gap, count); i++)
			windows[i] = NAN;
	}
}
