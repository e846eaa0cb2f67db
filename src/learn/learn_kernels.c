/*
 * learn_kernels.c
 *	  Vector kernels for scaling series and for the heads.  The element-wise loops are left to the
 *	  compiler, which vectorises them at each level.
 */
#include "learn/learn_kernels.h"

#include "base/numbers.h"
#include "base/vector.h"

#define ROW_BLOCK 4
#define EXPONENT_BITS INT64_C(0x7FF0000000000000)

typedef float HalfFloats __attribute__((vector_size(VECTOR_BYTES / 2)));

/*
 * A channel is walked a vector at a time.  The last vector overlaps the one before, since clips
 * have many short channels, and a channel shorter than a vector is filled up with its last value.
 */
typedef struct Walk
{
	const char *values;
	bool narrow;
	int64_t length;
} Walk;

VECTOR_INLINE Walk
walk_channel(const Series *series, int64_t channel)
{
	const size_t size = value_size(series->narrow);

	return (Walk){(const char *) series->values + channel * series->stride * size, series->narrow,
	              series->length};
}

VECTOR_INLINE VDouble
walk_load(Walk walk, int64_t next)
{
	const float *floats = (const float *) walk.values;
	const double *doubles = (const double *) walk.values;
	const int64_t step = LESSER(next, walk.length - DOUBLE_LANES);
	VDouble values = {0};

	if (__builtin_expect(step >= 0, true))
		return walk.narrow ? vd_load_floats(floats + step) : vd_load(doubles + step);
	UNROLLED for (int64_t lane = 0; lane < DOUBLE_LANES; lane++)
	{
		const int64_t at = LESSER(lane, walk.length - 1);

		values[lane] = walk.narrow ? floats[at] : doubles[at];
	}
	return values;
}

VECTOR_INLINE void
walk_store(Walk walk, int64_t next, VDouble values, float *results)
{
	/* Adding 0 turns -0 into 0, so that equal rows have equal bytes. */
	const HalfFloats rounded = __builtin_convertvector(values, HalfFloats) + 0.0F;
	const int64_t step = LESSER(next, walk.length - DOUBLE_LANES);

	if (__builtin_expect(step >= 0, true))
		memcpy(results + step, &rounded, sizeof(rounded));
	else
		for (int64_t lane = 0; lane < walk.length; lane++)
			results[lane] = rounded[lane];
}

/* The lanes that are not below the limit in size, which includes NaN. */
VECTOR_INLINE uint32_t
lanes_beyond(VDouble values, double limit)
{
	return vd_above(vd_splat(limit), vd_abs(values)) ^ ((1U << DOUBLE_LANES) - 1);
}

VECTOR_INLINE void
scale_vector(bool narrow, const char *values, int64_t step, double center, double gain,
             float *scaled)
{
	const VDouble x = narrow ? vd_load_floats((const float *) values + step)
	                         : vd_load((const double *) values + step);
	const HalfFloats rounded = __builtin_convertvector((x - center) * gain + 0.0, HalfFloats);

	memcpy(scaled + step, &rounded, sizeof(rounded));
}

/* For channels of at least one vector.  A clip has hundreds of them, so each test here counts. */
VECTOR_INLINE void
scale_channels(bool narrow, const Series *series, const int32_t *sources, int64_t n_channels,
               const double *centers, const double *gains, float *scaled)
{
	const char *start = series->values;
	const int64_t stride = series->stride * value_size(narrow);
	const int64_t length = series->length;
	const int64_t last = length - DOUBLE_LANES;

	for (int64_t c = 0; c < n_channels; c++, scaled += length)
	{
		const char *values = start + (sources == NULL ? c : sources[c]) * stride;
		const double center = centers[c];
		const double gain = gains[c];

		for (int64_t step = 0; step < last; step += DOUBLE_LANES)
			scale_vector(narrow, values, step, center, gain, scaled);
		scale_vector(narrow, values, last, center, gain, scaled);
	}
}

/* As integers, the sizes of floats keep their order, and NaN comes after all of them. */
static bool
all_below(const float *values, int64_t count, float limit)
{
	int32_t greatest = 0;

	for (int64_t i = 0; i < count; i++)
	{
		int32_t bits;

		memcpy(&bits, values + i, sizeof(bits));
		greatest = GREATER(greatest, bits & INT32_MAX);
	}
	return greatest < ((VInt) vf_splat(limit))[0];
}

static bool
scale(const Series *series, const int32_t *sources, int32_t n_channels, const double *centers,
      const double *gains, double limit, float *scaled)
{
	if (series->length < DOUBLE_LANES)
		for (int32_t c = 0; c < n_channels; c++)
		{
			const Walk walk = walk_channel(series, sources == NULL ? c : sources[c]);

			walk_store(walk, 0, (walk_load(walk, 0) - centers[c]) * gains[c],
			           scaled + c * walk.length);
		}
	else if (series->narrow && sources == NULL)
		scale_channels(true, series, NULL, n_channels, centers, gains, scaled);
	else if (series->narrow)
		scale_channels(true, series, sources, n_channels, centers, gains, scaled);
	else
		scale_channels(false, series, sources, n_channels, centers, gains, scaled);
	return all_below(scaled, n_channels * series->length, (float) limit);
}

static bool
narrow_channel(const Series *series, int32_t channel, float *narrowed, double *unit, float *extent)
{
	const Walk walk = walk_channel(series, channel);
	const double origin = series_value(series, channel, 0);
	VDouble distances = {0};
	uint32_t beyond = 0;
	double range = 0;

	for (int64_t next = 0; next < walk.length; next += DOUBLE_LANES)
	{
		const VDouble values = walk_load(walk, next);

		beyond |= lanes_beyond(values, MAX_RAW_VALUE);
		distances = vd_max(distances, vd_abs(values - origin));
	}
	if (beyond != 0)
		return false;
	UNROLLED for (int lane = 0; lane < DOUBLE_LANES; lane++)
	{
		range = GREATER(range, distances[lane]);
	}

	/* Without its fraction, a double is the power of two at or below it. */
	*unit = range < MIN_RAW_RANGE ? 0 : ((VDouble) ((VLong) vd_splat(range) & EXPONENT_BITS))[0];

	const double gain = *unit == 0 ? 0 : 1 / *unit;

	*extent = (float) (range * gain);
	for (int64_t next = 0; next < walk.length; next += DOUBLE_LANES)
		walk_store(walk, next, (walk_load(walk, next) - origin) * gain, narrowed);
	return true;
}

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

DEFINE_KERNELS(LearnKernels, learn_kernels) = {
    .scale = scale,
    .narrow = narrow_channel,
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
