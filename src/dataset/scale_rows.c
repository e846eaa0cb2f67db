/*
 * scale_rows.c
 *	  Learns each channel's mean and deviation over the training rows, and applies them.
 *
 * Sums are taken from one of the channel's own values and in a unit of about its range, so that
 * neither an offset of 1e9 cancels nor a value of 1e200 overflows when squared.
 *
 * One glitch, such as a sensor's 65535, would make a deviation so large that all other readings
 * looked flat.  So a few rows that reach far beyond all the rest are left out of the sums.
 */
#include "dataset/assemble.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"
#include "dataset/sample.h"

/* Glitches reach this many times as far as any other row, and are in at most one row of so many. */
#define GLITCH_RATIO 50
#define ROWS_PER_GLITCH 50
#define MIN_ROWS_FOR_GLITCH 10
#define ORIGIN_CANDIDATES 5

typedef struct ChannelMoments
{
	int32_t n_rows;
	double candidates[ORIGIN_CANDIDATES];
	double origin;
	double unit; /* the greatest reach of a row without a glitch */
	double count;
	double mean;
	double squares; /* about the mean */

	/* The rows that reach beyond a share of the unit, and the greatest reach among the others. */
	int32_t n_far;
	double near_reach;
} ChannelMoments;

/* At least as far as any of a row's values lies from the channel's origin. */
static double
reach_of(const StoredChannel *channel, const ChannelMoments *total)
{
	return fabs(channel->origin - total->origin) + channel->unit * channel->extent;
}

/* A channel's origin is the median of a few rows' first values, so that it is not a glitch. */
static void
gather_candidates(const RowStore *store, ChannelMoments *moments)
{
	Random random = random_start(0, 0);
	int32_t *order = random_permutation(&random, store->n_rows);

	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[order[i]];

		for (const StoredChannel *channel = row->channels; channel < row->channels + row->n_stored;
		     channel++)
		{
			ChannelMoments *total = &moments[channel->key];

			if (total->n_rows < ORIGIN_CANDIDATES)
				total->candidates[total->n_rows] = channel->origin;
			total->n_rows++;
		}
		check_cancel();
	}
	mem_free(order);
}

static void
find_units(const RowStore *store, int32_t n_channels, ChannelMoments *moments)
{
	for (ChannelMoments *total = moments; total < moments + n_channels; total++)
	{
		const int32_t count = LESSER(total->n_rows, ORIGIN_CANDIDATES);

		/* A method that accepts absent channels may have one that no row has. */
		if (count > 0)
			total->origin = select_double(total->candidates, count, count / 2);
	}
	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[i];

		for (const StoredChannel *channel = row->channels; channel < row->channels + row->n_stored;
		     channel++)
		{
			ChannelMoments *total = &moments[channel->key];

			total->unit = GREATER(total->unit, reach_of(channel, total));
		}
		check_cancel();
	}
}

/* Shrinks the units past the largest glitches, and returns whether there were any. */
static bool
pass_over_glitches(const RowStore *store, int32_t n_channels, ChannelMoments *moments,
                   int32_t *compressed)
{
	bool found = false;

	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[i];

		for (const StoredChannel *channel = row->channels; channel < row->channels + row->n_stored;
		     channel++)
		{
			ChannelMoments *total = &moments[channel->key];
			const double reach = reach_of(channel, total);
			const bool far = reach * GLITCH_RATIO > total->unit;

			total->n_far += far;
			total->near_reach = GREATER(total->near_reach, far ? 0 : reach);
		}
		check_cancel();
	}
	for (ChannelMoments *total = moments; total < moments + n_channels; total++)
	{
		if (total->n_rows >= MIN_ROWS_FOR_GLITCH &&
		    total->n_far <= GREATER(total->n_rows / ROWS_PER_GLITCH, 1) &&
		    total->near_reach >= MIN_RAW_RANGE)
		{
			total->unit = total->near_reach;
			compressed[total - moments] = found = true;
		}
		total->n_far = 0;
		total->near_reach = 0;
	}
	return found;
}

/* Pools one row's mean and squares with those so far, by Chan's formula. */
static void
add_channel(ChannelMoments *total, const StoredChannel *channel, const float *values,
            int32_t length)
{
	if (total->unit < MIN_RAW_RANGE || reach_of(channel, total) > total->unit)
		return;

	const double factor = channel->unit / total->unit;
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
	ChannelMoments *moments = NEW_ZEROS(count, ChannelMoments);
	double *centers = NEW_ZEROS(count, double);
	double *spreads = NEW_ZEROS(count, double);
	int32_t *compressed = NEW_ZEROS(count, int32_t);

	schema->compressed = compressed;
	schema->centers = centers;
	schema->spreads = spreads;
	if (schema->scaling == SCALE_SERIES)
	{
		for (int32_t c = 0; c < count; c++)
			spreads[c] = 1;
		return;
	}

	gather_candidates(store, moments);
	find_units(store, count, moments);
	while (pass_over_glitches(store, count, moments, compressed))
		continue;
	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[i];

		for (int64_t c = 0; c < row->n_stored; c++)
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

static void
scale_channel(const Schema *schema, const StoredChannel *channel, float *values, int32_t length)
{
	const double gain = schema->gains[channel->key];
	const double offset = channel->origin - schema->centers[channel->key];

	if (schema->scaling == SCALE_SERIES)
		normalize_channel(values, length);
	else if (schema->compressed[channel->key])
		for (int32_t step = 0; step < length; step++)
			values[step] = compress_outlier((offset + channel->unit * values[step]) * gain);
	else if ((fabs(offset) + channel->unit * channel->extent) * gain <= MAX_SCALED_VALUE)
		for (int32_t step = 0; step < length; step++)
			values[step] = (float) ((offset + channel->unit * values[step]) * gain);
	else /* only a scale that came from an earlier model can be this far off */
		raise_if_problem(problem_far_value(schema, channel->key));
}

void
scale_rows(const RowStore *store, const Schema *schema)
{
	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[i];

		for (int64_t c = 0; c < row->n_stored; c++)
			scale_channel(schema, &row->channels[c], stored_values(row) + c * row->length,
			              row->length);
		check_cancel();
	}
}
