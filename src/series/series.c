/*
 * series.c
 *	  Reads a series in memory.
 */
#include "series/series.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

Series
series_of(const double *values, int32_t n_channels, int64_t length)
{
	return (Series){.channels = {.count = n_channels, .rank = 1, .shape = {n_channels}},
	                .length = length,
	                .values = values,
	                .stride = length};
}

Series
series_slice(const Series *series, int64_t first, int64_t count)
{
	Series slice = *series;

	slice.length = count;
	slice.values =
	    (const char *) series->values + first * (series->narrow ? sizeof(float) : sizeof(double));
	if (slice.axis.places != NULL)
		slice.axis.places += first;
	else
		slice.axis.offset += first;
	return slice;
}

void
series_read(const Series *series, int32_t channel, double *values)
{
	for (int64_t step = 0; step < series->length; step++)
		values[step] = series_value(series, channel, step);
}

const char *
channel_label(const Channels *channels, int32_t channel)
{
	return channels->names != NULL ? channels->names[channel] : format_text("%d", channel + 1);
}

int32_t
channel_named(const Channels *channels, const char *name)
{
	for (int32_t c = 0; channels->names != NULL && c < channels->count; c++)
		if (strcmp(channels->names[c], name) == 0)
			return c;
	return -1;
}

bool
interpolate_missing(double *values, int64_t length)
{
	int64_t known = -1;

	for (int64_t step = 0; step < length; step++)
	{
		if (isnan(values[step]))
			continue;
		for (int64_t hole = known + 1; hole < step; hole++)
		{
			const double share = (double) (hole - known) / (double) (step - known);

			/* Equal neighbours must give a flat stretch, and their difference may overflow. */
			if (known < 0 || values[known] == values[step])
				values[hole] = values[step];
			else
				values[hole] = values[known] * (1 - share) + values[step] * share;
		}
		known = step;
	}
	if (known < 0)
		return false;
	for (int64_t hole = known + 1; hole < length; hole++)
		values[hole] = values[known];
	return true;
}
