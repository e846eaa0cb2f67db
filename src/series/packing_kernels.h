/*
 * packing_kernels.h
 *	  Tests whether a form holds some values exactly, and converts them to and from it.
 */
#ifndef MTS_PACKING_KERNELS_H
#define MTS_PACKING_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/simd.h"

#define MAX_DECIMALS 9

/* Stored by number, so never reordered.  In the signed integers, the least number means missing. */
typedef enum ValueType
{
	VALUES_UINT8,
	VALUES_INT16,
	VALUES_INT32,
	VALUES_FLOAT,
	VALUES_DOUBLE
} ValueType;

/*
 * An integer n stands for n / 10^decimals.  Both are exact as doubles, so their quotient is the
 * double that the reading gave when it was parsed: 2137 with two decimals is 21.37.
 */
typedef struct ValueForm
{
	ValueType type;
	int32_t decimals;
} ValueForm;

/* Of some values times a power of ten.  A missing one counts as 0. */
typedef struct IntegerRange
{
	bool exact; /* each is an int32 that gives its value back; if not, the rest means nothing */
	bool any_missing;
	int32_t least;
	int32_t greatest;
} IntegerRange;

static inline int64_t
packed_value_size(ValueType type)
{
	return type == VALUES_UINT8 ? 1 : type == VALUES_INT16 ? 2 : type == VALUES_DOUBLE ? 8 : 4;
}

/* Whether values of that form are unpacked as floats, and not as doubles. */
static inline bool
unpacks_narrow(ValueForm form)
{
	return form.type == VALUES_FLOAT || (form.type <= VALUES_INT16 && form.decimals == 0);
}

/* values are floats if narrow, and otherwise doubles. */
typedef struct PackingKernels
{
	IntegerRange (*integer_range)(const void *values, bool narrow, int32_t count, int32_t decimals);
	bool (*fit_floats)(const double *values, int32_t count);
	void (*pack)(const void *values, bool narrow, int32_t count, ValueForm form, void *packed);
	void (*unpack)(const void *packed, ValueForm form, int32_t count, void *values);
} PackingKernels;

DECLARE_KERNELS(PackingKernels, packing_kernels);

#endif
