/*
 * as_read.c
 *	  Scales series for a method that looks for faults.
 *
 * Other methods are spared missing values, huge ones and channels that never varied.  Here a value
 * that was not read stays NaN, a flat channel gets a tiny spread so that any change shows, and a
 * huge value grows with its logarithm.  The scale comes from quantiles, which no glitch moves.
 */
#include "dataset/as_read.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"
#include "dataset/sample.h"

/* The spread is half the range that is left without this share of the values at each end. */
#define OUTER_SHARE 0.01
#define MAX_SCALE_VALUES 65536

/* A flat channel's spread is this share of its value, well above the rounding of a real. */
#define FLAT_SHARE 1e-4
#define FLAT_SPREAD_AT_ZERO 1e-30

/* A stored value lies within so many spreads, so that a float can hold the ordinary ones too. */
#define MAX_STORED_SPREADS 1e20

/* A seeded sample of a stream of values (Vitter's algorithm R), and their extremes. */
typedef struct Reservoir
{
	double *values;
	int64_t capacity;
	int64_t n_seen;
	double least;
	double greatest;
} Reservoir;

static Reservoir
reservoir_start(int64_t n_values)
{
	const int64_t capacity = LESSER(n_values, MAX_SCALE_VALUES);

	return (Reservoir){NEW_ARRAY(capacity, double), capacity, 0, INFINITY, -INFINITY};
}

static inline void
reservoir_add(Reservoir *reservoir, double value)
{
	if (isnan(value))
		return;

	Random random = {(uint64_t) reservoir->n_seen};
	const int64_t at = reservoir->n_seen < reservoir->capacity
	                       ? reservoir->n_seen
	                       : random_below(&random, reservoir->n_seen + 1);

	if (at < reservoir->capacity)
		reservoir->values[at] = value;
	reservoir->least = LESSER(reservoir->least, value);
	reservoir->greatest = GREATER(reservoir->greatest, value);
	check_cancel_at(reservoir->n_seen++);
}

/* Frees the reservoir. */
static void
reservoir_scale(Reservoir *reservoir, double *center, double *spread)
{
	const int64_t count = LESSER(reservoir->n_seen, reservoir->capacity);
	const int64_t n_outer = (int64_t) (OUTER_SHARE * (double) count);

	*center = *spread = 0;
	if (count > 0)
	{
		const double low = select_double(reservoir->values, count, n_outer);
		const double high = select_double(reservoir->values, count, count - 1 - n_outer);

		*center = select_double(reservoir->values, count, count / 2) + 0.0;
		*spread = (high > low ? high - low : reservoir->greatest - reservoir->least) / 2;
	}
	if (*spread < MIN_RAW_RANGE)
		*spread =
		    *center != 0 ? GREATER(FLAT_SHARE * fabs(*center), MIN_RAW_RANGE) : FLAT_SPREAD_AT_ZERO;
	mem_free(reservoir->values);
}

static inline double
reading_at(const EvenGrid *grid, int32_t channel, int64_t step)
{
	const double value = series_value(&grid->series, channel, step);

	return grid_is_read(grid, channel, step) ? CLAMP(value, -MAX_RAW_VALUE, MAX_RAW_VALUE) : NAN;
}

static Reservoir
reservoir_of(const EvenGrid *grid, int32_t channel, int64_t first, int64_t count)
{
	Reservoir reservoir = reservoir_start(count);

	for (int64_t step = first; step < first + count; step++)
		reservoir_add(&reservoir, reading_at(grid, channel, step));
	return reservoir;
}

void
as_read_store_channel(const EvenGrid *grid, int32_t channel, int64_t first, int32_t count,
                      StoredChannel *stored, float *values)
{
	Reservoir reservoir = reservoir_of(grid, channel, first, count);
	double spread;

	reservoir_scale(&reservoir, &stored->origin, &spread);

	const double farthest =
	    GREATER(reservoir.greatest - stored->origin, stored->origin - reservoir.least);
	const double reach = LESSER(farthest, MAX_STORED_SPREADS * spread);

	stored->unit = reach >= MIN_RAW_RANGE ? ldexp(1, ilogb(reach)) : 0;
	stored->extent = 2;

	const double gain = stored->unit > 0 ? 1 / stored->unit : 0;

	for (int32_t i = 0; i < count; i++)
	{
		const double value = (reading_at(grid, channel, first + i) - stored->origin) * gain;

		values[i] = isnan(value) ? NAN : (float) CLAMP(value, -2, 2);
		check_cancel_at(i);
	}
}

/* Uses up the reservoirs, one for each channel. */
static void
set_scales(Schema *schema, Reservoir *reservoirs)
{
	double *centers = NEW_ARRAY(schema->channels.count, double);
	double *spreads = NEW_ARRAY(schema->channels.count, double);
	int32_t *compressed = NEW_ARRAY(schema->channels.count, int32_t);

	for (int32_t c = 0; c < schema->channels.count; c++)
	{
		reservoir_scale(&reservoirs[c], &centers[c], &spreads[c]);
		compressed[c] = 1;
		check_cancel();
	}
	schema->centers = centers;
	schema->spreads = spreads;
	schema->compressed = compressed;
}

void
as_read_learn_scales(const RowStore *store, Schema *schema)
{
	Reservoir *reservoirs = NEW_ARRAY(schema->channels.count, Reservoir);
	int64_t *counts = NEW_ZEROS(schema->channels.count, int64_t);

	for (int32_t i = 0; i < store->n_rows; i++)
		for (int32_t c = 0; c < store->rows[i]->n_stored; c++)
			counts[store->rows[i]->channels[c].key] += store->rows[i]->length;
	for (int32_t c = 0; c < schema->channels.count; c++)
		reservoirs[c] = reservoir_start(counts[c]);
	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[i];
		const float *value = stored_values(row);

		for (const StoredChannel *channel = row->channels; channel < row->channels + row->n_stored;
		     channel++)
		{
			check_cancel();
			for (int32_t step = 0; step < row->length; step++)
				reservoir_add(&reservoirs[channel->key],
				              channel->origin + channel->unit * *value++);
		}
	}
	set_scales(schema, reservoirs);
}

Schema *
as_read_schema_of(const EvenGrid *grid)
{
	Schema *schema = NEW(Schema);
	Reservoir *reservoirs = NEW_ARRAY(grid->series.channels.count, Reservoir);

	*schema = (Schema){SUPERVISION_NONE, grid->series.channels};
	for (int32_t c = 0; c < schema->channels.count; c++)
		reservoirs[c] = reservoir_of(grid, c, 0, grid->series.length);
	set_scales(schema, reservoirs);
	schema_finish(schema);
	return schema;
}

Sample
as_read_sample(const Schema *schema, const EvenGrid *grid, const int32_t *sources)
{
	const int64_t length = grid->series.length;
	bool *present = NEW_ARRAY(schema->channels.count, bool);
	float *values =
	    NEW_ARRAY(LESSER(schema->channels.count, grid->series.channels.count) * length, float);
	float *value = values;

	for (int32_t c = 0; c < schema->channels.count; c++)
	{
		const int32_t source = sources != NULL ? sources[c] : c;

		present[c] = source >= 0;
		for (int64_t step = 0; present[c] && step < length; step++)
		{
			*value++ = compress_outlier((reading_at(grid, source, step) - schema->centers[c]) *
			                            schema->gains[c]);
			check_cancel_at(step);
		}
		check_cancel();
	}
	return (Sample){values, (int32_t) length, present, mem_copy(grid, 1, sizeof(EvenGrid))};
}
