/*
 * scale_rows.c
 *	  Learns each channel's mean and deviation over the training rows, and applies them.
 *
 * Sums are taken from one of the channel's own values and in a unit of about its range, so that
 * neither an offset of 1e9 cancels nor a value of 1e200 overflows when squared.
 */
#include "learn/assemble.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "learn/sample.h"

typedef struct ChannelMoments
{
	bool seen;
	double origin;
	double unit;
	double count;
	double mean;
	double squares; /* about the mean */
} ChannelMoments;

static void
find_units(const RowStore *store, ChannelMoments *moments)
{
	for (int32_t i = 0; i < store->n_rows; i++)
		for (int32_t c = 0; c < store->rows[i]->n_stored; c++)
		{
			const StoredChannel *channel = &store->rows[i]->channels[c];
			ChannelMoments *total = &moments[channel->key];

			if (!total->seen)
				*total = (ChannelMoments){.seen = true, .origin = channel->origin};

			const double reach = fabs(channel->origin - total->origin) + stored_unit(channel);

			total->unit = GREATER(total->unit, reach);
		}
}

/* Pools one row's mean and squares with those so far, by Chan's formula. */
static void
add_channel(ChannelMoments *total, const StoredChannel *channel, const float *values,
            int32_t length)
{
	const double factor = stored_unit(channel) / total->unit;
	double sum = 0;
	double squares = 0;

	for (int32_t step = 0; step < length; step++)
	{
		sum += values[step];
		squares += (double) values[step] * values[step];
	}

	const double mean = (channel->origin - total->origin) / total->unit + factor * sum / length;
	const double shift = mean - total->mean;
	const double share = length / (total->count + length);

	total->squares += factor * factor * GREATER(squares - sum * sum / length, 0) +
	                  shift * shift * total->count * share;
	total->mean += shift * share;
	total->count += length;
}

/* Gives every channel the root of their mean variance. */
static void
share_spread(double *spreads, int32_t count)
{
	const double widest = spreads[index_of_max(spreads, count)];
	double squares = 0;

	if (widest == 0)
		return;
	for (int32_t c = 0; c < count; c++)
		squares += (spreads[c] / widest) * (spreads[c] / widest);
	for (int32_t c = 0; c < count; c++)
		spreads[c] = widest * sqrt(squares / count);
}

void
learn_channel_scales(const RowStore *store, Schema *schema)
{
	const int32_t count = schema->channels.count;
	ChannelMoments *moments = NEW_ZEROS(ChannelMoments, count);
	double *centers = NEW_ZEROS(double, count);
	double *spreads = NEW_ZEROS(double, count);

	schema->centers = centers;
	schema->spreads = spreads;
	if (schema->scaling == SCALE_SERIES)
	{
		for (int32_t c = 0; c < count; c++)
			spreads[c] = 1;
		return;
	}

	find_units(store, moments);
	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[i];

		for (int64_t c = 0; c < row->n_stored; c++)
			if (moments[row->channels[c].key].unit >= MIN_RAW_RANGE)
				add_channel(&moments[row->channels[c].key], &row->channels[c],
				            stored_values(row) + c * row->length, row->length);
		check_cancel();
	}
	for (int32_t c = 0; c < count; c++)
	{
		centers[c] = moments[c].origin + moments[c].mean * moments[c].unit;
		if (moments[c].count > 0)
			spreads[c] = moments[c].unit * sqrt(moments[c].squares / moments[c].count);
	}
	if (schema->scaling == SCALE_SHARED)
		share_spread(spreads, count);
}

void
scale_rows(const RowStore *store, const Schema *schema)
{
	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[i];

		for (int64_t c = 0; c < row->n_stored; c++)
		{
			const StoredChannel *channel = &row->channels[c];
			const double gain = schema->gains[channel->key];
			const double offset = (channel->origin - schema->centers[channel->key]) * gain;
			const double factor = stored_unit(channel) * gain;
			float *values = stored_values(row) + c * row->length;

			if (schema->scaling == SCALE_SERIES)
			{
				normalize_channel(values, row->length);
				continue;
			}

			/* Only a scale that came from an earlier model can be this far off. */
			if (!(fabs(offset) + 2 * factor <= MAX_SCALED_VALUE))
				raise_if_problem(problem_far_value(schema, channel->key));
			for (int32_t step = 0; step < row->length; step++)
				values[step] = (float) (offset + factor * values[step]);
		}
		check_cancel();
	}
}
