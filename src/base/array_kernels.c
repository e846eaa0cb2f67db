/*
 * array_kernels.c
 *	  Vector kernels on plain arrays of floats.
 */
#include "base/array_kernels.h"

#include "base/numbers.h"
#include "base/vector.h"

#define ROW_BLOCK 4

static void
add_moments(const float *x, const float *origins, int32_t count, double *restrict sums,
            double *restrict squares)
{
	for (int64_t j = 0; j < count; j++)
	{
		const double offset = (double) x[j] - origins[j];

		sums[j] += offset;
		squares[j] += offset * offset;
	}
}

VECTOR_INLINE float
clipped(float x, float limit)
{
	const float below = x < limit ? x : limit;

	return below > -limit ? below : -limit;
}

static void
deviate(const float *x, const float *means, const float *limits, int32_t count,
        float *restrict deviations)
{
	for (int64_t j = 0; j < count; j++)
		deviations[j] = clipped(x[j] - means[j], limits[j]);
}

static void
standardize(const float *x, const float *means, const float *limits, const float *gains,
            int32_t count, double *restrict standardized)
{
	for (int64_t j = 0; j < count; j++)
		standardized[j] = (double) clipped(x[j] - means[j], limits[j]) * gains[j];
}

static void
standardize_floats(const float *x, const float *means, const float *limits, const float *gains,
                   int32_t count, float *restrict standardized)
{
	for (int64_t j = 0; j < count; j++)
		standardized[j] = clipped(x[j] - means[j], limits[j]) * gains[j];
}

static void
accumulate(const float *x, int32_t count, double *restrict sums)
{
	for (int64_t j = 0; j < count; j++)
		sums[j] += x[j];
}

/* Several rows, or several parts of one, are summed at once to hide the latency of addition. */
VECTOR_INLINE void
compare_block(bool distance, int n_rows, const float *rows, const float *x, int64_t count,
              float *results)
{
	const int n_parts = 2 * ROW_BLOCK / n_rows;
	const int64_t width = (int64_t) n_parts * FLOAT_LANES;
	VFloat sums[2 * ROW_BLOCK] = {0};
	int64_t j = 0;

	for (; j + width <= count; j += width)
	{
		UNROLLED for (int64_t s = 0; s < (int64_t) COUNT_OF(sums); s++)
		{
			const int64_t at = j + s / n_rows * FLOAT_LANES;
			const VFloat a = vf_load(x + at);
			const VFloat b = vf_load(rows + s % n_rows * count + at);

			sums[s] += distance ? (a - b) * (a - b) : a * b;
		}
	}
	UNROLLED for (int r = 0; r < n_rows; r++)
	{
		const float *row = rows + r * count;
		int64_t at = j;
		float rest = 0;

		UNROLLED for (int part = 1; part < n_parts; part++) sums[r] += sums[part * n_rows + r];
		for (; at + FLOAT_LANES <= count; at += FLOAT_LANES)
		{
			const VFloat a = vf_load(x + at);
			const VFloat b = vf_load(row + at);

			sums[r] += distance ? (a - b) * (a - b) : a * b;
		}
		for (; at < count; at++)
			rest += distance ? (x[at] - row[at]) * (x[at] - row[at]) : x[at] * row[at];
		results[r] = vf_sum(sums[r]) + rest;
	}
}

VECTOR_INLINE void
compare_rows(bool distance, const float *rows, int32_t n_rows, const float *x, int64_t count,
             float *results)
{
	int64_t r = 0;

	for (; r + ROW_BLOCK <= n_rows; r += ROW_BLOCK)
		compare_block(distance, ROW_BLOCK, rows + r * count, x, count, results + r);
	for (; r < n_rows; r++)
		compare_block(distance, 1, rows + r * count, x, count, results + r);
}

static void
dots(const float *rows, int32_t n_rows, const float *x, int32_t count, float *results)
{
	compare_rows(false, rows, n_rows, x, count, results);
}

static void
distances(const float *rows, int32_t n_rows, const float *x, int32_t count, float *results)
{
	compare_rows(true, rows, n_rows, x, count, results);
}

static void
add_multiple(float factor, const float *x, int32_t count, float *restrict y)
{
	for (int64_t j = 0; j < count; j++)
		y[j] += factor * x[j];
}

static double
weighted_squares(const double *x, const double *weights, int32_t count)
{
	VDouble sums = {0};
	double rest = 0;
	int64_t j = 0;

	for (; j + DOUBLE_LANES <= count; j += DOUBLE_LANES)
		sums += vd_load(x + j) * vd_load(x + j) * vd_load(weights + j);
	for (; j < count; j++)
		rest += x[j] * x[j] * weights[j];
	return vd_sum(sums) + rest;
}

DEFINE_KERNELS(ArrayKernels, array_kernels) = {
    .add_moments = add_moments,
    .deviate = deviate,
    .standardize = standardize,
    .standardize_floats = standardize_floats,
    .accumulate = accumulate,
    .dots = dots,
    .distances = distances,
    .add_multiple = add_multiple,
    .weighted_squares = weighted_squares,
};
