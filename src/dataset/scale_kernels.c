/*
 * scale_kernels.c
 *	  Vector kernels that turn the readings of a series into scaled floats.
 */
#include "dataset/scale_kernels.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "dataset/schema.h"

#define EXPONENT_BITS INT64_C(0x7FF0000000000000)

#define VALUES_BETWEEN_CHECKS (INT64_C(16) * CANCEL_PERIOD)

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
scale_at_once(const Series *series, const int32_t *sources, int32_t n_channels,
              const double *centers, const double *gains, double limit, float *scaled)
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
scale(const Series *series, const int32_t *sources, int32_t n_channels, const double *centers,
      const double *gains, double limit, float *scaled)
{
	if (n_channels * series->length <= VALUES_BETWEEN_CHECKS)
		return scale_at_once(series, sources, n_channels, centers, gains, limit, scaled);
	for (int32_t c = 0; c < n_channels; c++)
		for (int64_t first = 0; first < series->length; first += VALUES_BETWEEN_CHECKS)
		{
			const Series part =
			    series_slice(series, first, LESSER(series->length - first, VALUES_BETWEEN_CHECKS));

			check_cancel();
			if (!scale_at_once(&part, sources != NULL ? &sources[c] : &c, 1, &centers[c], &gains[c],
			                   limit, scaled + c * series->length + first))
				return false;
		}
	return true;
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

DEFINE_KERNELS(ScaleKernels, scale_kernels) = {.scale = scale, .narrow = narrow_channel};
