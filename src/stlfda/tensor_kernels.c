/*
 * tensor_kernels.c
 *	  Mode products that touch only the non-zero weights.
 *
 * Results are written in ascending order, so that what a vector spills past the end of one run is
 * overwritten by the next.
 */
#include "stlfda/tensor_kernels.h"

#include "base/numbers.h"
#include "base/vector.h"

/* Independent sums, which hide the latency of a fused multiply-add and share one weight. */
#define BLOCK 4

/* The first n_sums vectors of one column's weighted sum of slices. */
VECTOR_INLINE void
sum_slices(const Factor *factor, int32_t column, const float *slices, int64_t inner, int32_t n_sums,
           VFloat *sums)
{
	UNROLLED for (int64_t i = 0; i < n_sums; i++) sums[i] = vf_splat(0);
	for (int32_t term = factor->starts[column]; term < factor->starts[column + 1]; term++)
	{
		const float *slice = slices + factor->positions[term] * inner;
		const float weight = factor->weights[term];

		UNROLLED for (int64_t i = 0; i < n_sums; i++) sums[i] +=
		    weight * vf_load(slice + i * FLOAT_LANES);
	}
}

static void
multiply_inner_mode(const Factor *factor, int64_t outer, int64_t inner, const float *tensor,
                    float *product)
{
	const int64_t block = (int64_t) BLOCK * FLOAT_LANES;
	VFloat sums[BLOCK];

	for (int64_t slab = 0; slab < outer; slab++, tensor += factor->size * inner)
		for (int32_t column = 0; column < factor->dims; column++, product += inner)
		{
			int64_t at = 0;

			for (; at + block - FLOAT_LANES < inner; at += block)
			{
				sum_slices(factor, column, tensor + at, inner, BLOCK, sums);
				UNROLLED for (int64_t i = 0; i < BLOCK; i++)
				    vf_store(product + at + i * FLOAT_LANES, sums[i]);
			}
			for (; at < inner; at += FLOAT_LANES)
			{
				sum_slices(factor, column, tensor + at, inner, 1, sums);
				vf_store(product + at, sums[0]);
			}
		}
}

/* One vector of columns, from the given one, for one fibre. */
VECTOR_INLINE VFloat
project_fibre(const Factor *factor, const float *fibre, int32_t column)
{
	const int64_t stride = round_up(factor->dims, MAX_LANES);
	const float *weights = factor->weights + column;
	VFloat sums[BLOCK] = {0};
	int64_t row = 0;

	for (; row + BLOCK <= factor->n_rows; row += BLOCK)
		UNROLLED for (int32_t i = 0; i < BLOCK; i++) sums[i] +=
		    fibre[factor->positions[row + i]] * vf_load(weights + (row + i) * stride);
	for (; row < factor->n_rows; row++)
		sums[0] += fibre[factor->positions[row]] * vf_load(weights + row * stride);
	return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static void
multiply_last_mode(const Factor *factor, int64_t outer, const float *tensor, float *product)
{
	for (int64_t fibre = 0; fibre < outer; fibre++)
		for (int32_t column = 0; column < factor->dims; column += FLOAT_LANES)
			vf_store(product + fibre * factor->dims + column,
			         project_fibre(factor, tensor + fibre * factor->size, column));
}

VECTOR_INLINE float
bound(float value)
{
	return CLAMP(value, (float) -MAX_SCALED_VALUE, (float) MAX_SCALED_VALUE);
}

static void
amplify(const float *gains, int32_t n_channels, int32_t length, float *tensor)
{
	for (int32_t channel = 0; channel < n_channels; channel++, tensor += length)
	{
		const float gain = gains[channel];

		for (int32_t step = 0; step < length; step++)
			tensor[step] = bound(gain * tensor[step]);
	}
}

static void
copy_bounded(const float *values, int64_t count, float *bounded)
{
	for (int64_t i = 0; i < count; i++)
		bounded[i] = bound(values[i]);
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
                                                 copy_bounded, subtract_rows};
