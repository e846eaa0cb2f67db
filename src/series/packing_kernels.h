/*
 * packing_kernels.h
 *	  Finds the narrowest type that holds some values exactly, and converts to and from it.
 */
#ifndef MTS_PACKING_KERNELS_H
#define MTS_PACKING_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/simd.h"

/* Each holds all that the ones before it do, and a value takes 2 to the power of it in bytes. */
typedef enum ValueType
{
	VALUES_UINT8,
	VALUES_INT16,
	VALUES_FLOAT,
	VALUES_DOUBLE
} ValueType;

/* values are floats if narrow, and otherwise doubles. */
typedef struct PackingKernels
{
	ValueType (*narrowest_type)(const void *values, bool narrow, int32_t count);
	void (*pack)(const void *values, bool narrow, int32_t count, ValueType type, void *packed);

	/* Gives doubles for doubles, and floats for the other types. */
	void (*unpack)(const void *packed, ValueType type, int32_t count, void *values);
} PackingKernels;

DECLARE_KERNELS(PackingKernels, packing_kernels);

#endif
