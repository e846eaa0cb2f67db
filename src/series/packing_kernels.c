/*
 * packing_kernels.c
 *	  Loops without branches, which the compiler turns into vector code.
 */
#include "series/packing_kernels.h"

#include <math.h>

#include "base/vector.h"

VECTOR_INLINE double
value_at(const void *values, bool narrow, int32_t i)
{
	return narrow ? ((const float *) values)[i] : ((const double *) values)[i];
}

VECTOR_INLINE uint32_t
bits_of(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

/* Comparing bits, a missing value and -0 are no whole numbers. */
VECTOR_INLINE ValueType
narrowest_type_of(const void *values, bool narrow, int32_t count)
{
	uint32_t rounded = 0;
	uint32_t not_whole = 0;
	uint32_t bits_used = 0;

	for (int32_t i = 0; i < count; i++)
	{
		const double exact = value_at(values, narrow, i);
		const float value = (float) exact;
		const float at_least_min = value > INT16_MIN ? value : INT16_MIN;
		const int32_t whole = (int32_t) (at_least_min < INT16_MAX ? at_least_min : INT16_MAX);

		rounded |= fabs(value - exact) > 0;
		not_whole |= bits_of((float) whole) ^ bits_of(value);
		bits_used |= (uint32_t) whole;
	}
	return rounded                 ? VALUES_DOUBLE
	       : not_whole             ? VALUES_FLOAT
	       : bits_used > UINT8_MAX ? VALUES_INT16
	                               : VALUES_UINT8;
}

static ValueType
narrowest_type(const void *values, bool narrow, int32_t count)
{
	return narrow ? narrowest_type_of(values, true, count)
	              : narrowest_type_of(values, false, count);
}

VECTOR_INLINE void
pack_as(const void *restrict values, bool narrow, int32_t count, ValueType type,
        void *restrict packed)
{
	if (type == VALUES_UINT8)
		for (int32_t i = 0; i < count; i++)
			((uint8_t *) packed)[i] = (uint8_t) value_at(values, narrow, i);
	else if (type == VALUES_INT16)
		for (int32_t i = 0; i < count; i++)
			((int16_t *) packed)[i] = (int16_t) value_at(values, narrow, i);
	else if (type == VALUES_FLOAT)
		for (int32_t i = 0; i < count; i++)
			((float *) packed)[i] = (float) value_at(values, narrow, i);
	else
		memcpy(packed, values, count * sizeof(double));
}

static void
pack(const void *values, bool narrow, int32_t count, ValueType type, void *packed)
{
	if (narrow)
		pack_as(values, true, count, type, packed);
	else
		pack_as(values, false, count, type, packed);
}

static void
unpack(const void *restrict packed, ValueType type, int32_t count, void *restrict values)
{
	if (type == VALUES_UINT8)
		for (int32_t i = 0; i < count; i++)
			((float *) values)[i] = ((const uint8_t *) packed)[i];
	else if (type == VALUES_INT16)
		for (int32_t i = 0; i < count; i++)
			((float *) values)[i] = ((const int16_t *) packed)[i];
	else
		memcpy(values, packed, (size_t) count << type);
}

DEFINE_KERNELS(PackingKernels, packing_kernels) = {narrowest_type, pack, unpack};
