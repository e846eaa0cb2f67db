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

static void
add_sums(const float *x, int32_t count, float origin, double sums[3])
{
	VFloat totals[3] = {{0}};
	int32_t i = 0;

	for (; i + FLOAT_LANES <= count; i += FLOAT_LANES)
	{
		const VFloat offset = vf_load(x + i) - origin;
		const VFloat step = vf_load(x + i) - vf_load(x + i - 1);

		totals[0] += offset;
		totals[1] += offset * offset;
		totals[2] += vf_abs(step);
	}
	for (int32_t s = 0; s < 3; s++)
		sums[s] += vf_sum(totals[s]);
	for (; i < count; i++)
	{
		sums[0] += x[i] - origin;
		sums[1] += (x[i] - origin) * (x[i] - origin);
		sums[2] += fabsf(x[i] - x[i - 1]);
	}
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
least_distance(const StatisticPoints *points, const float query[N_STATISTICS])
{
	const StatisticPoints all = *points;
	int32_t least = bits_of(INFINITY);
	float distance;

	for (int32_t i = 0; i < all.count; i++)
	{
		const int32_t bits = bits_of(squared_distance(all.coordinates + i, all.stride, query));

		least = LESSER(least, bits);
	}
	memcpy(&distance, &least, sizeof(distance));
	return distance;
}

DEFINE_KERNELS(NoveltyKernels, novelty_kernels) = {add_sums, approach, least_distance};
