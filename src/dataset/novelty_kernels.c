/*
 * novelty_kernels.c
 *	  Vector kernels for the statistics of a channel, and for distances between those.
 *
 * Floats that are not negative have the order of their bits, and the compiler vectorises the least
 * or greatest of integers.
 */
#include "dataset/novelty_kernels.h"

#include <math.h>

#include "base/numbers.h"
#include "base/vector.h"

/* The first points are the farthest apart, so a familiar query is usually near one of so many. */
#define LEADING_POINTS 32

/* Adds the terms of the steps from x on, in the lanes where kept is 1 rather than 0. */
VECTOR_INLINE void
add_terms(const float *x, float origin, VFloat kept, VFloat totals[N_SUMS])
{
	const VFloat offset = kept * (vf_load(x) - origin);
	const VFloat step = kept * (vf_load(x) - vf_load(x - 1));
	const VFloat double_step = kept * (vf_load(x) - vf_load(x - 2));

	totals[SUM_OFFSETS] += offset;
	totals[SUM_SQUARED_OFFSETS] += offset * offset;
	totals[SUM_STEP_SIZES] += vf_abs(step);
	totals[SUM_SQUARED_STEPS] += step * step;
	totals[SUM_SQUARED_DOUBLE_STEPS] += double_step * double_step;
}

static void
add_sums(const float *x, int32_t first, int32_t end, double sums[N_SUMS])
{
	VFloat totals[N_SUMS] = {{0}};
	float padded[FLOAT_LANES + 2] = {0};
	int32_t i = first;

	for (; i + FLOAT_LANES <= end; i += FLOAT_LANES)
		add_terms(x + i, x[0], vf_splat(1), totals);

	/* The last vector ends with the steps, and skips those that were added. */
	if (end < COUNT_OF(padded))
		memcpy(padded + COUNT_OF(padded) - end, x, end * sizeof(float));
	add_terms(end < COUNT_OF(padded) ? padded + 2 : x + end - FLOAT_LANES, x[0],
	          vf_select(vi_iota() >= FLOAT_LANES - (end - i), vf_splat(1), vf_splat(0)), totals);
	UNROLLED for (int32_t s = 0; s < N_SUMS; s++) sums[s] += vf_sum(totals[s]);
}

VECTOR_INLINE int32_t
bits_of(float value)
{
	int32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

VECTOR_INLINE float
squared_distance(const float *coordinates, int64_t stride, const float *query)
{
	float sum = 0;

	for (int32_t s = 0; s < N_STATISTICS; s++)
		sum += (coordinates[s * stride] - query[s]) * (coordinates[s * stride] - query[s]);
	return sum;
}

static int32_t
approach(const StatisticPoints *points, const int32_t *groups, int32_t centre,
         float *restrict nearest, float *restrict nearest_other)
{
	const StatisticPoints all = *points;
	const int32_t group = groups[centre];
	float query[N_STATISTICS];
	int32_t greatest = 0;
	int32_t farthest = INT32_MAX;

	for (int32_t s = 0; s < N_STATISTICS; s++)
		query[s] = all.coordinates[s * all.stride + centre];
	for (int32_t i = 0; i < all.count; i++)
	{
		const float distance = squared_distance(all.coordinates + i, all.stride, query);
		const float from_other = groups[i] == group ? INFINITY : distance;
		const float least = LESSER(nearest[i], distance);

		nearest_other[i] = LESSER(nearest_other[i], from_other);
		nearest[i] = least;
		greatest = GREATER(greatest, bits_of(least));
	}
	for (int32_t i = 0; i < all.count; i++)
	{
		const int32_t candidate = i | -(bits_of(nearest[i]) != greatest);

		farthest = LESSER(farthest, candidate & INT32_MAX);
	}
	return farthest;
}

static float
least_distance(const StatisticPoints *points, const float query[N_STATISTICS], float enough)
{
	const StatisticPoints all = *points;
	int32_t least = bits_of(INFINITY);
	float distance;

	for (int32_t i = 0, end = LEADING_POINTS; i < all.count && least > bits_of(enough);
	     end = all.count)
		for (end = LESSER(end, all.count); i < end; i++)
		{
			const int32_t bits = bits_of(squared_distance(all.coordinates + i, all.stride, query));

			least = LESSER(least, bits);
		}
	memcpy(&distance, &least, sizeof(distance));
	return distance;
}

DEFINE_KERNELS(NoveltyKernels, novelty_kernels) = {add_sums, approach, least_distance};
