/*
 * order.c
 *	  Compares and hashes series.  Indexes and partitions on disk depend on both results.
 */
#include "series/order.h"

#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"

static int
compare_shapes(const Series *a, const Series *b)
{
	int result = COMPARE(a->channels.count, b->channels.count);

	for (int32_t d = 0; result == 0 && d < MAX_CHANNEL_RANK; d++)
		result = COMPARE(a->channels.shape[d], b->channels.shape[d]);
	return result != 0 ? result : COMPARE(a->length, b->length);
}

static int
compare_contents(const Series *a, const Series *b)
{
	int result = 0;

	for (int32_t c = 0; result == 0 && c < a->channels.count; c++)
		for (int64_t step = 0; result == 0 && step < a->length; step++)
		{
			check_cancel_at(c * a->length + step);
			result = compare_values(series_value(a, c, step), series_value(b, c, step));
		}
	return result;
}

static int
compare_axes(const Axis *a, const Axis *b, int64_t length)
{
	int result = COMPARE(a->kind, b->kind);

	for (int64_t step = 0; result == 0 && a->kind != AXIS_NONE && step < length; step++)
	{
		check_cancel_at(step);
		result = place_compare(a->kind, axis_place(a, step), axis_place(b, step));
	}
	return result;
}

static int
compare_names(const Channels *a, const Channels *b)
{
	int result = 0;

	if (a->names == NULL || b->names == NULL)
		return (a->names != NULL) - (b->names != NULL);
	for (int32_t c = 0; result == 0 && c < a->count; c++)
		result = strcmp(a->names[c], b->names[c]);
	return COMPARE(result, 0);
}

int
series_compare(const Series *a, const Series *b)
{
	int result = compare_shapes(a, b);

	if (result == 0)
		result = compare_contents(a, b);
	if (result == 0)
		result = compare_axes(&a->axis, &b->axis, a->length);
	return result != 0 ? result : compare_names(&a->channels, &b->channels);
}

/* The shifts bring down the high bits, which are all that differ between small whole numbers. */
static uint64_t
hash_word(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

static uint64_t
hash_value(uint64_t hash, double value)
{
	const Place bits = {.at = value + 0.0};

	return hash_word(hash, isnan(value) ? UINT64_MAX : (uint64_t) bits.time);
}

uint64_t
series_hash(const Series *series, uint64_t seed)
{
	const Channels *channels = &series->channels;
	const AxisKind kind = series->axis.kind;
	uint64_t hash = hash_word(seed, channels->count);

	for (int32_t c = 0; c < channels->count; c++)
	{
		for (int64_t step = 0; step < series->length; step++)
		{
			check_cancel_at(c * series->length + step);
			hash = hash_value(hash, series_value(series, c, step));
		}
		for (const char *at = channels->names != NULL ? channels->names[c] : ""; *at != '\0'; at++)
			hash = hash_word(hash, (uint8_t) *at);
	}
	for (int64_t step = 0; kind != AXIS_NONE && step < series->length; step++)
	{
		const Place place = axis_place(&series->axis, step);

		check_cancel_at(step);
		hash = kind == AXIS_NUMBER ? hash_value(hash, place.at) : hash_word(hash, place.time);
	}
	return hash_word(hash, series->length);
}
