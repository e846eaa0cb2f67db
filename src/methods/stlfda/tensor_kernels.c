/*
 * tensor_kernels.c
 *	  Mode products that touch only the non-zero weights.
 *
 * The last vector of a run overlaps the one before.  Runs that are shorter than a vector are
 * written in ascending order, so that what spills past the end of one is overwritten by the next.
 */
#include "methods/stlfda/tensor_kernels.h"

#include "base/numbers.h"
#include "base/vector.h"

/* Independent sums hide the latency of a fused multiply-add, and share a weight and a position. */
#define WIDE_BLOCK 8
#define BLOCK 4
#define FIBRE_BLOCK 3

/* One column's weighted sum of slices, for the vectors at n_sums offsets. */
VECTOR_INLINE void
sum_slices(const ModeFactor *factor, int32_t column, const float *slices, int64_t inner,
           const int64_t *offsets, const int n_sums, VFloat *sums)
{
	UNROLLED for (int i = 0; i < n_sums; i++) sums[i] = vf_splat(0);
	for (int32_t term = factor->starts[column]; term < factor->starts[column + 1]; term++)
	{
		const float *slice = slices + factor->positions[term] * inner;
		const float weight = factor->weights[term];

		UNROLLED for (int i = 0; i < n_sums; i++) sums[i] += weight * vf_load(slice + offsets[i]);
	}
}

/* n_sums vectors of each run of one slab, from the given place.  Returns the floats covered. */
VECTOR_INLINE int64_t
multiply_long_runs(const ModeFactor *factor, int64_t inner, int64_t at, const int n_sums,
                   const float *tensor, float *product)
{
	int64_t offsets[WIDE_BLOCK];
	VFloat sums[WIDE_BLOCK];

	UNROLLED for (int64_t i = 0; i < n_sums; i++) offsets[i] =
	    LESSER(at + i * FLOAT_LANES, inner - FLOAT_LANES);
	for (int32_t column = 0; column < factor->dims; column++, product += inner)
	{
		sum_slices(factor, column, tensor, inner, offsets, n_sums, sums);
		UNROLLED for (int i = 0; i < n_sums; i++) vf_store(product + offsets[i], sums[i]);
	}
	return (int64_t) n_sums * FLOAT_LANES;
}

/* Up to BLOCK slabs whose runs are shorter than a vector. */
static void
multiply_short_runs(const ModeFactor *factor, int64_t n_slabs, int64_t inner, const float *tensor,
                    float *product)
{
	int64_t offsets[BLOCK];
	VFloat runs[MAX_DIMS][BLOCK];

	UNROLLED for (int64_t i = 0; i < BLOCK; i++) offsets[i] =
	    LESSER(i, n_slabs - 1) * factor->size * inner;
	for (int32_t column = 0; column < factor->dims; column++)
	{
		VFloat sums[BLOCK];

		sum_slices(factor, column, tensor, inner, offsets, BLOCK, sums);
		UNROLLED for (int i = 0; i < BLOCK; i++) runs[column][i] = sums[i];
	}
	for (int64_t slab = 0; slab < n_slabs; slab++)
		for (int32_t column = 0; column < factor->dims; column++, product += inner)
			vf_store(product, runs[column][slab]);
}

static void
multiply_inner_mode(const ModeFactor *factor, int64_t outer, int64_t inner, const float *tensor,
                    float *product)
{
	const ModeFactor f = *factor;

	for (int64_t slab = 0; slab < outer; slab += inner < FLOAT_LANES ? BLOCK : 1)
	{
		const float *from = tensor + slab * f.size * inner;
		float *to = product + slab * f.dims * inner;

		if (inner < FLOAT_LANES)
			multiply_short_runs(&f, LESSER(outer - slab, BLOCK), inner, from, to);
		else
			for (int64_t at = 0; at < inner;)
				at += inner - at > (int64_t) BLOCK * FLOAT_LANES
				          ? multiply_long_runs(&f, inner, at, WIDE_BLOCK, from, to)
				          : multiply_long_runs(&f, inner, at, BLOCK, from, to);
	}
}

/* One vector of columns, from the given one, for n_fibres fibres. */
VECTOR_INLINE void
project_fibres(const ModeFactor *factor, const float *fibres, const int n_fibres, int32_t column,
               float *product)
{
	const int64_t size = factor->size;
	const int64_t dims = factor->dims;
	const float *weights = factor->weights + column;
	VFloat sums[FIBRE_BLOCK][BLOCK] = {0};
	int64_t row = 0;

	for (; row + BLOCK <= factor->n_rows; row += BLOCK)
		UNROLLED for (int i = 0; i < BLOCK; i++)
		{
			UNROLLED for (int f = 0; f < n_fibres; f++) sums[f][i] +=
			    fibres[f * size + factor->positions[row + i]] * vf_load(weights + (row + i) * dims);
		}
	for (; row < factor->n_rows; row++)
		UNROLLED for (int f = 0; f < n_fibres; f++) sums[f][0] +=
		    fibres[f * size + factor->positions[row]] * vf_load(weights + row * dims);
	UNROLLED for (int f = 0; f < n_fibres; f++) vf_store(
	    product + f * dims + column, (sums[f][0] + sums[f][1]) + (sums[f][2] + sums[f][3]));
}

static void
multiply_last_mode(const ModeFactor *factor, int64_t outer, const float *tensor, float *product)
{
	const ModeFactor f = *factor;

	for (int32_t next = 0; next < f.dims; next += FLOAT_LANES)
	{
		const int32_t column = CLAMP(f.dims - FLOAT_LANES, 0, next);
		int64_t fibre = 0;

		for (; fibre + FIBRE_BLOCK <= outer; fibre += FIBRE_BLOCK)
			project_fibres(&f, tensor + fibre * f.size, FIBRE_BLOCK, column,
			               product + fibre * f.dims);
		for (; fibre < outer; fibre++)
			project_fibres(&f, tensor + fibre * f.size, 1, column, product + fibre * f.dims);
	}
}

static void
amplify(const float *gains, int32_t n_channels, int32_t length, float *tensor)
{
	for (int32_t channel = 0; channel < n_channels; channel++, tensor += length)
	{
		const float gain = gains[channel];

		for (int32_t step = 0; step < length; step++)
			tensor[step] =
			    CLAMP(gain * tensor[step], (float) -MAX_SCALED_VALUE, (float) MAX_SCALED_VALUE);
	}
}

static void
subtract_rows(const double *rows, const double *multiples, int32_t n_rows, int32_t size,
              double *restrict result)
{
	for (int32_t row = 0; row < n_rows; row++, rows += size)
		for (int32_t i = 0; i < size; i++)
			result[i] -= multiples[row] * rows[i];
}

DEFINE_KERNELS(TensorKernels, tensor_kernels) = {multiply_inner_mode, multiply_last_mode, amplify,
                                                 subtract_rows};
