/*
 * envelope.c
 *	  The envelope of a query, for Keogh's lower bound on dynamic time warping.
 *
 * Every step of a window pairs with at least one step of the query within its reach.  So it costs
 * at least its squared distance from the range of the query's values there.  The same holds with
 * the two exchanged.
 */
#include "search/envelope.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* For each of length steps, its reach in the other series. */
static DtwReach *
find_reaches(int64_t length, int64_t other_length, double warp)
{
	const DtwBand band = dtw_band(other_length, length, warp);
	DtwReach *reaches = NEW_ARRAY(length, DtwReach);

	for (int64_t step = 0, first = 0, last = 0; step < length; step++)
	{
		if (length >= other_length)
		{
			first = GREATER(dtw_band_centre(&band, step) - band.radius, 0);
			last = LESSER(dtw_band_centre(&band, step) + band.radius, other_length - 1);
		}
		else
		{
			while (dtw_band_centre(&band, first) < step - band.radius)
				first++;
			while (last + 1 < other_length &&
			       dtw_band_centre(&band, last + 1) <= step + band.radius)
				last++;
		}
		reaches[step] = (DtwReach){(int32_t) first, (int32_t) last};
	}
	return reaches;
}

/* Adds a step's point in each channel, and returns the place for the next. */
static EnvelopePoint *
add_points(const DtwBlock *block, int64_t step, DtwReach reach, EnvelopePoint *point)
{
	check_cancel();
	for (int32_t c = 0; c < block->n_channels; c++, point++)
	{
		const double *query = block->query + c * block->query_length;

		*point = (EnvelopePoint){c, (int32_t) step, INFINITY, -INFINITY};
		for (int32_t i = reach.first; i <= reach.last; i++)
		{
			point->lower = LESSER(point->lower, query[i]);
			point->upper = GREATER(point->upper, query[i]);
		}
	}
	return point;
}

/* The steps between the ends, from coarse to fine, since neighbours tell much the same. */
static int32_t *
order_inner_steps(int64_t length)
{
	int32_t *steps = NEW_ARRAY(length - 2, int32_t);
	int64_t count = 0;
	int64_t spacing = 1;

	while (2 * spacing < length)
		spacing *= 2;
	for (; spacing > 0; spacing /= 2)
		for (int64_t step = spacing; step < length - 1; step += 2 * spacing)
			steps[count++] = (int32_t) step;
	return steps;
}

int64_t
dtw_run_length(int64_t query_length, int64_t length, double warp)
{
	const DtwReach *reaches = find_reaches(query_length, length, warp);
	int64_t widest = 1;

	for (int64_t step = 0; step < query_length; step++)
		widest = GREATER(widest, reaches[step].last - reaches[step].first + 1);
	return ceil_div(widest, 2);
}

static QueryPoint *
list_query_points(const DtwBlock *block, int64_t length, double warp)
{
	const DtwReach *reaches = find_reaches(block->query_length, length, warp);
	const int32_t *steps = order_inner_steps(block->query_length);
	QueryPoint *points = NEW_ARRAY((block->query_length - 2) * block->n_channels, QueryPoint);

	for (int64_t i = 0; i < block->query_length - 2; i++)
	{
		const DtwReach reach = reaches[steps[i]];
		const int32_t second = GREATER(reach.last + 1 - (int32_t) block->run_length, 0);

		ASSERT(second <= reach.first + block->run_length);
		for (int32_t c = 0; c < block->n_channels; c++)
			points[i * block->n_channels + c] =
			    (QueryPoint){c,
			                 steps[i],
			                 {reach.first, second},
			                 block->query[c * block->query_length + steps[i]]};
	}
	return points;
}

DtwEnvelope
dtw_envelope(const DtwBlock *block, int64_t length, double warp)
{
	const int32_t query_end = (int32_t) block->query_length - 1;
	const int32_t *steps = order_inner_steps(length);
	const DtwEnvelope envelope = {.length = length,
	                              .reaches = find_reaches(length, block->query_length, warp),
	                              .points = NEW_ARRAY(length * block->n_channels, EnvelopePoint),
	                              .query_points = list_query_points(block, length, warp)};
	EnvelopePoint *point = envelope.points;

	/* The ends must pair with the query's ends, so they tell the most. */
	point = add_points(block, 0, (DtwReach){0, 0}, point);
	point = add_points(block, length - 1, (DtwReach){query_end, query_end}, point);
	for (int64_t i = 0; i < length - 2; i++)
		point = add_points(block, steps[i], envelope.reaches[steps[i]], point);
	return envelope;
}
