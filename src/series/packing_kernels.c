/*
 * packing_kernels.c
 *	  The loops of values.c.  The plain ones have no branches, so the compiler vectorises them.
 */
#include "series/packing_kernels.h"

#include <math.h>

#include "base/numbers.h"
#include "base/vector.h"

/* Adding this leaves no bits after the point. */
#define ROUNDER 0x1.8p52

static const double powers_of_ten[MAX_DECIMALS + 1] = {1,   1e1, 1e2, 1e3, 1e4,
                                                       1e5, 1e6, 1e7, 1e8, 1e9};

VECTOR_INLINE double
value_at(const void *values, bool narrow, int32_t i)
{
	return narrow ? ((const float *) values)[i] : ((const double *) values)[i];
}

/* Lanes past the last value are zeros. */
VECTOR_INLINE VDouble
load_values(const void *values, bool narrow, int32_t first, int32_t count)
{
	VDouble some = {0};

	if (first + DOUBLE_LANES <= count)
		return narrow ? vd_load_floats((const float *) values + first)
		              : vd_load((const double *) values + first);
	for (int32_t i = first; i < count; i++)
		some[i - first] = value_at(values, narrow, i);
	return some;
}

VECTOR_INLINE int32_t
nearest_integer(double scaled)
{
	return (int32_t) (scaled + copysign(0.5, scaled));
}

/* Comparing bits, -0 is no integer. */
VECTOR_INLINE IntegerRange
integer_range_of(const void *values, bool narrow, int32_t count, double scale)
{
	const VDouble one = vd_splat(1);
	VDouble least = {0};
	VDouble greatest = {0};
	VLong missing = {0};

	for (int32_t i = 0; i < count; i += DOUBLE_LANES)
	{
		const VDouble some = load_values(values, narrow, i, count);
		const VLong known = some < INFINITY;
		const VDouble integers = (some * scale + ROUNDER) - ROUNDER;
		const VLong wrong = known & (((VLong) (integers / scale) != (VLong) some) |
		                             (vd_abs(integers) >= INT32_MAX));

		if (vd_above((VDouble) (wrong & (VLong) one), (VDouble){0}) != 0)
			return (IntegerRange){.exact = false};
		missing |= ~known;
		least = vd_min(integers, least);
		greatest = vd_max(integers, greatest);
	}

	IntegerRange range = {.exact = true, .any_missing = vl_sum(missing) != 0};

	for (int32_t lane = 0; lane < DOUBLE_LANES; lane++)
	{
		range.least = LESSER(range.least, (int32_t) least[lane]);
		range.greatest = GREATER(range.greatest, (int32_t) greatest[lane]);
	}
	return range;
}

static IntegerRange
integer_range(const void *values, bool narrow, int32_t count, int32_t decimals)
{
	return narrow ? integer_range_of(values, true, count, powers_of_ten[decimals])
	              : integer_range_of(values, false, count, powers_of_ten[decimals]);
}

static bool
fit_floats(const double *values, int32_t count)
{
	int64_t n_rounded = 0;

	for (int32_t i = 0; i < count; i++)
		n_rounded += fabs((float) values[i] - values[i]) > 0;
	return n_rounded == 0;
}

VECTOR_INLINE int32_t
integer_for(double value, double scale, int32_t missing)
{
	return nearest_integer(isnan(value) ? missing : value * scale);
}

VECTOR_INLINE void
pack_as(const void *restrict values, bool narrow, int32_t count, ValueForm form,
        void *restrict packed)
{
	const double scale = powers_of_ten[form.decimals];

	if (form.type == VALUES_UINT8)
		for (int32_t i = 0; i < count; i++)
			((uint8_t *) packed)[i] =
			    (uint8_t) nearest_integer(value_at(values, narrow, i) * scale);
	else if (form.type == VALUES_INT16)
		for (int32_t i = 0; i < count; i++)
			((int16_t *) packed)[i] =
			    (int16_t) integer_for(value_at(values, narrow, i), scale, INT16_MIN);
	else if (form.type == VALUES_INT32)
		for (int32_t i = 0; i < count; i++)
			((int32_t *) packed)[i] = integer_for(value_at(values, narrow, i), scale, INT32_MIN);
	else if (form.type == VALUES_FLOAT && !narrow)
		for (int32_t i = 0; i < count; i++)
			((float *) packed)[i] = (float) value_at(values, narrow, i);
	else
		memcpy(packed, values, count * packed_value_size(form.type));
}

static void
pack(const void *values, bool narrow, int32_t count, ValueForm form, void *packed)
{
	if (narrow)
		pack_as(values, true, count, form, packed);
	else
		pack_as(values, false, count, form, packed);
}

VECTOR_INLINE void
unpack_integers(const void *restrict packed, ValueType type, int32_t count, double scale,
                bool narrow, void *restrict values)
{
	const int32_t missing = type == VALUES_INT16 ? INT16_MIN : INT32_MIN;

	for (int32_t i = 0; i < count; i++)
	{
		const int32_t integer = type == VALUES_UINT8   ? ((const uint8_t *) packed)[i]
		                        : type == VALUES_INT16 ? ((const int16_t *) packed)[i]
		                                               : ((const int32_t *) packed)[i];

		if (narrow)
			((float *) values)[i] = integer == missing ? NAN : (float) integer;
		else
			((double *) values)[i] = (integer == missing ? NAN : (double) integer) / scale;
	}
}

static void
unpack(const void *packed, ValueForm form, int32_t count, void *values)
{
	const double scale = powers_of_ten[form.decimals];

	if (form.type == VALUES_UINT8 && unpacks_narrow(form))
		unpack_integers(packed, VALUES_UINT8, count, scale, true, values);
	else if (form.type == VALUES_UINT8)
		unpack_integers(packed, VALUES_UINT8, count, scale, false, values);
	else if (form.type == VALUES_INT16 && unpacks_narrow(form))
		unpack_integers(packed, VALUES_INT16, count, scale, true, values);
	else if (form.type == VALUES_INT16)
		unpack_integers(packed, VALUES_INT16, count, scale, false, values);
	else if (form.type == VALUES_INT32)
		unpack_integers(packed, VALUES_INT32, count, scale, false, values);
	else
		memcpy(values, packed, count * packed_value_size(form.type));
}

DEFINE_KERNELS(PackingKernels, packing_kernels) = {integer_range, fit_floats, pack, unpack};
