/*
 * series.c
 *	  Reads a series in memory.
 */
#include "series/series.h"

#include <math.h>
#include <string.h>

#include "base/dictionary.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"

Series
series_of(const double *values, int32_t n_channels, int64_t length)
{
	return (Series){.channels = {.count = n_channels, .rank = 1, .shape = {n_channels}},
	                .length = length,
	                .values = values,
	                .stride = length};
}

Channels
channels_of_shape(const int32_t *shape, int32_t rank)
{
	Channels channels = {.count = 1, .rank = rank > 0 ? rank : 1, .shape = {1}};

	if (rank > MAX_CHANNEL_RANK)
		raise_error(ERROR_LIMIT, "Merge some of the dimensions.",
		            "channels may have at most %d dimensions, not %d", MAX_CHANNEL_RANK, rank);
	for (int32_t d = 0; d < rank; d++)
	{
		if (shape[d] < 1)
			raise_error(ERROR_PARAMETER, "A series has at least one channel.",
			            "dimension %d of the channels has size %d", d + 1, shape[d]);
		check_series_size((int64_t) channels.count * shape[d], 0);
		channels.count *= shape[d];
		channels.shape[d] = shape[d];
	}
	return channels;
}

void
channels_set_names(Channels *channels, const char *const *names, int32_t n_names)
{
	if (n_names != channels->count)
		raise_error(ERROR_PARAMETER, "Give one name for each channel.",
		            "the number of names is %d, but the number of channels is %d", n_names,
		            channels->count);

	const char *repeated = first_repeated_word(names, n_names);

	if (repeated != NULL)
		raise_error(ERROR_PARAMETER, "Give each channel a name of its own.",
		            "two channels are named \"%s\"", repeated);
	channels->names = names;
}

const char *
shape_text(const Channels *channels)
{
	const char *text = NULL;

	for (int32_t mode = 0; mode < channels->rank; mode++)
		text = join_text(text, "x", format_text("%d", channels->shape[mode]));
	return text;
}

bool
same_shape(const Channels *a, const Channels *b)
{
	return a->rank == b->rank && memcmp(a->shape, b->shape, a->rank * sizeof(int32_t)) == 0;
}

void
check_series_size(int64_t n_channels, int64_t length)
{
	if (n_channels > MAX_CHANNELS)
		raise_error(ERROR_LIMIT, "Time is the last dimension; check the order of the others.",
		            "a series may have at most %d channels, not %lld", MAX_CHANNELS,
		            (long long) n_channels);
	if (length > MAX_SERIES_VALUES / n_channels)
		raise_error(ERROR_LIMIT, "Use a longer step, or split the series by device or by day.",
		            "a series may have at most %d values, not %lld channels of %lld steps",
		            MAX_SERIES_VALUES, (long long) n_channels, (long long) length);
}

void
refuse_infinity(void)
{
	raise_error(ERROR_OUT_OF_RANGE, "Use NULL or NaN for a missing value.",
	            "a series cannot hold a value that is infinite or too large for float8");
}

Series
series_slice(const Series *series, int64_t first, int64_t count)
{
	Series slice = *series;

	slice.length = count;
	slice.values = (const char *) series->values + first * value_size(series->narrow);
	slice.axis = axis_from_step(&series->axis, first);
	return slice;
}

void
series_read(const Series *series, int32_t channel, double *values)
{
	const int64_t first = channel * series->stride;

	for (int64_t done = 0; done < series->length; done += CANCEL_PERIOD)
	{
		const int64_t end = LESSER(done + CANCEL_PERIOD, series->length);

		if (done > 0)
			check_cancel();
		if (series->narrow)
			for (int64_t step = done; step < end; step++)
				values[step] = ((const float *) series->values)[first + step];
		else
			memcpy(values + done, (const double *) series->values + first + done,
			       (end - done) * sizeof(double));
	}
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

			check_cancel_at(hole);
			values[hole] =
			    known < 0 ? values[step] : value_between(values[known], values[step], share);
		}
		known = step;
	}
	if (known < 0)
		return false;
	for (int64_t hole = known + 1; hole < length; hole++)
		values[hole] = values[known];
	return true;
}
