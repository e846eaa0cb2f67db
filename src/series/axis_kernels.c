/*
 * axis_kernels.c
 *	  Passes over a listed axis.
 *
 * A search skips whole vectors in which it finds nothing, and then goes on a step at a time.
 */
#include "series/axis_kernels.h"

#include "base/numbers.h"
#include "base/octets.h"
#include "base/parallel.h"
#include "series/rhythm.h"
#include "series/usual_step.h"

typedef uint64_t VUnsigned __attribute__((vector_size(VECTOR_BYTES)));

/* Only AVX-512 converts 64-bit integers, so each half is made the mantissa of a power of two. */
VECTOR_INLINE VDouble
to_doubles(VUnsigned n)
{
	const VDouble high = (VDouble) (n >> 32 | (VUnsigned) vd_splat(0x1p84));
	const VDouble low = (VDouble) ((n & UINT32_MAX) | (VUnsigned) vd_splat(0x1p52));

	return high - (0x1p84 + 0x1p52) + low;
}

/* As place_distance(), of the bits of places. */
VECTOR_INLINE VDouble
distances(AxisKind kind, VLong from, VLong to)
{
	return kind == AXIS_NUMBER ? (VDouble) to - (VDouble) from
	                           : to_doubles((VUnsigned) to - (VUnsigned) from);
}

VECTOR_INLINE VLong
load_places(const Place *places)
{
	return vl_load((const int64_t *) places);
}

static int64_t
find_spacing_outside(const Axis *axis, int64_t step, int64_t end, double least, double most)
{
	const AxisKind kind = axis->kind;
	const Place *places = axis->places;

	for (; step + DOUBLE_LANES <= end; step += DOUBLE_LANES)
	{
		const VDouble spacings =
		    distances(kind, load_places(places + step - 1), load_places(places + step));

		if (vd_above(vd_splat(least), spacings) | vd_above(spacings, vd_splat(most)))
			break;
		check_cancel_in_strides(step, DOUBLE_LANES);
	}
	for (; step < end; step++)
	{
		const double spacing = place_distance(kind, places[step - 1], places[step]);

		if (spacing < least || spacing > most)
			break;
	}
	return step;
}

static int64_t
find_step_off_grid(const Axis *axis, int64_t end, double step, double tolerance)
{
	const AxisKind kind = axis->kind;
	const Place *places = axis->places;
	int64_t i = 0;

	for (VDouble steps = vd_iota(); i + DOUBLE_LANES <= end; i += DOUBLE_LANES)
	{
		const VDouble elapsed = distances(kind, vl_splat(places[0].time), load_places(places + i));

		if (vd_above(vd_abs(elapsed - steps * step), vd_splat(tolerance)))
			break;
		steps += (double) DOUBLE_LANES;
		check_cancel_in_strides(i, DOUBLE_LANES);
	}
	while (i < end &&
	       !(fabs(place_distance(kind, places[0], places[i]) - (double) i * step) > tolerance))
		i++;
	return i;
}

static void
positions(const Axis *axis, Place origin, int64_t end, double *at)
{
	const AxisKind kind = axis->kind;
	const VLong zero = vl_splat(origin.time);
	int64_t step = 0;

	for (; step + DOUBLE_LANES <= end; step += DOUBLE_LANES)
	{
		const VLong places = load_places(axis->places + step);

		vd_store(at + step, kind == AXIS_NUMBER
		                        ? (VDouble) places
		                        : vd_select(places >= zero, distances(kind, zero, places),
		                                    -distances(kind, places, zero)));
		check_cancel_in_strides(step, DOUBLE_LANES);
	}
	for (; step < end; step++)
		at[step] = rhythm_position(kind, origin, axis->places[step]);
}

VECTOR_INLINE VDouble
load_spacings(const double *at)
{
	return vd_load(at) - vd_load(at - 1);
}

static int64_t
find_long_spacing(const double *at, int64_t step, int64_t end, double ratio)
{
	if (step <= ADJACENT_SPACINGS)
		return step;
	for (; step + DOUBLE_LANES + ADJACENT_SPACINGS <= end; step += DOUBLE_LANES)
	{
		VDouble least = vd_splat(INFINITY);

		UNROLLED for (int i = 1; i <= ADJACENT_SPACINGS; i++) least =
		    vd_min(least, vd_min(load_spacings(at + step - i), load_spacings(at + step + i)));

		/* A spacing that has overflowed is long whatever the others are. */
		const uint32_t found =
		    vd_above(load_spacings(at + step), vd_min(least * ratio, vd_splat(DBL_MAX)));

		check_cancel_in_strides(step, DOUBLE_LANES);
		if (found != 0)
			return step + __builtin_ctz(found);
	}
	return step;
}

/* Adds some spacings to the sums.  One of length 0 adds nothing. */
VECTOR_INLINE void
add_spacings(VDouble spacings, double step, bool singles, VDouble *length, VDouble *steps)
{
	if (singles)
	{
		const VLong single = (spacings >= SHORTEST_STEP * step) & (spacings <= LONGEST_STEP * step);

		*length += vd_select(single, spacings - step, vd_splat(0));
		*steps += vd_select(single, vd_splat(1), vd_splat(0));
		return;
	}

	/* Adding 2^52 rounds to the nearest whole number, which may be the one above. */
	const VDouble raised = vd_min(spacings / step, vd_splat(INT32_MAX)) + 0.5;
	const VDouble nearest = raised + 0x1p52 - 0x1p52;

	*length += spacings;
	*steps += vd_select(nearest > raised, nearest - 1, nearest);
}

VECTOR_INLINE SpacingSums
sum_spacings(const double *at, int64_t first, int64_t end, double step, bool singles)
{
	Octet lengths = {0}, steps = {0};

	for (; first + OCTET <= end; first += OCTET)
	{
		EACH_PART(p)
		add_spacings(load_spacings(at + first + p * DOUBLE_LANES), step, singles, &lengths.parts[p],
		             &steps.parts[p]);
		check_cancel_in_strides(first, OCTET);
	}
	for (; first < end; first++)
		add_spacings((VDouble){at[first] - at[first - 1]}, step, singles, &lengths.parts[0],
		             &steps.parts[0]);
	return (SpacingSums){octet_sum(lengths), octet_sum(steps)};
}

static SpacingSums
sum_single_steps(const double *at, int64_t first, int64_t end, double step)
{
	return sum_spacings(at, first, end, step, true);
}

static SpacingSums
sum_whole_steps(const double *at, int64_t first, int64_t end, double step)
{
	return sum_spacings(at, first, end, step, false);
}

/* The compiler vectorizes this as it stands. */
static int64_t
count_readings(const Series *series, int32_t channel)
{
	int64_t count = 0;

	for (int64_t step = 0; step < series->length; step++)
		count += !isnan(series_value(series, channel, step));
	check_cancel();
	return count;
}

DEFINE_KERNELS(AxisKernels, axis_kernels) = {
    find_spacing_outside, find_step_off_grid, positions,     find_long_spacing,
    sum_single_steps,     sum_whole_steps,    count_readings};
