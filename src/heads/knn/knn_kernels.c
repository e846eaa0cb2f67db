/*
 * knn_kernels.c
 *	  The inner loops of the nearest-neighbour head.
 *
 * A lane holds a row, so a distance needs no sum across lanes.
 */
#include "heads/knn/knn_kernels.h"

#include <math.h>

#include "base/numbers.h"
#include "base/vector.h"

enum
{
	TILE_VECTORS = MAX_LANES / FLOAT_LANES
};

static void
round_values(const float *values, int32_t count, float gain, int16_t *integers)
{
	for (int32_t j = 0; j < count; j++)
		integers[j] = (int16_t) (gain * values[j] + copysignf(0.5f, values[j]));
}

/* Several pairs have sums of their own, which hides the latency of a product. */
VECTOR_INLINE void
multiply_tile(const int16_t *tile, const int16_t *integers, int64_t n_pairs, VInt *products)
{
	VInt sums[SKETCH_PAIRS][TILE_VECTORS] = {0};

	for (int64_t first = 0; first < n_pairs; first += SKETCH_PAIRS)
		UNROLLED for (int64_t p = 0; p < SKETCH_PAIRS; p++)
		{
			int32_t pair;

			memcpy(&pair, integers + 2 * (first + p), sizeof(pair));
			UNROLLED for (int64_t v = 0; v < TILE_VECTORS; v++)
			{
				VShort rows;

				memcpy(&rows, tile + 2 * ((first + p) * MAX_LANES + v * FLOAT_LANES), sizeof(rows));
				sums[p][v] = vi_add_pair_products(sums[p][v], (VShort) vi_splat(pair), rows);
			}
		}
	UNROLLED for (int v = 0; v < TILE_VECTORS; v++)
	{
		products[v] = sums[0][v];
		UNROLLED for (int p = 1; p < SKETCH_PAIRS; p++) products[v] += sums[p][v];
	}
}

static void
bound_distances(const Sketches *rows, const int16_t *integers, float unit, float square,
                float *bounds)
{
	const Sketches s = *rows;

	for (int64_t row = 0; row < (int64_t) s.n_tiles * MAX_LANES; row += MAX_LANES)
	{
		VInt products[TILE_VECTORS];

		multiply_tile(s.integers + 2 * row * s.n_pairs, integers, s.n_pairs, products);
		UNROLLED for (int64_t v = 0; v < TILE_VECTORS; v++)
		{
			const int64_t at = row + v * FLOAT_LANES;
			const VFloat product =
			    __builtin_convertvector(products[v], VFloat) * vf_load(s.units + at) * unit;

			vf_store(bounds + at, vf_load(s.squares + at) + square - 2 * product);
		}
	}
}

static float
least(const float *values, int32_t count)
{
	float result = INFINITY;

	if (count < FLOAT_LANES)
	{
		for (int32_t i = 0; i < count; i++)
			result = LESSER(result, values[i]);
		return result;
	}

	VFloat lanes = vf_load(values + count - FLOAT_LANES);

	for (int32_t i = 0; i + FLOAT_LANES < count; i += FLOAT_LANES)
		lanes = vf_min(lanes, vf_load(values + i));
	UNROLLED for (int lane = 0; lane < FLOAT_LANES; lane++) result = LESSER(result, lanes[lane]);
	return result;
}

static int32_t
next_within(const float *values, int32_t first, int32_t end, float limit)
{
	for (; first + FLOAT_LANES <= end; first += FLOAT_LANES)
	{
		const uint32_t within =
		    vf_above(vf_load(values + first), vf_splat(limit)) ^ ((1U << FLOAT_LANES) - 1);

		if (within != 0)
			return first + __builtin_ctz(within);
	}
	while (first < end && values[first] > limit)
		first++;
	return first;
}

static void
add_offsets(const float *x, const double *means, double weight, int32_t count,
            double *restrict sums, double *restrict squares)
{
	for (int32_t j = 0; j < count; j++)
	{
		const double offset = x[j] - means[j];

		sums[j] += weight * offset;
		squares[j] += offset * offset;
	}
}

DEFINE_KERNELS(KnnKernels, knn_kernels) = {round_values, bound_distances, least, next_within,
                                           add_offsets};
