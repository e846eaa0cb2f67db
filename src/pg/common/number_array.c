/*
 * number_array.c
 *	  Arrays of real or float8 that are filled in place.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type_d.h"

#include "base/parallel.h"
#include "pg/common/compat.h"
#include "pg/common/number_array.h"

static size_t
element_size(Oid type)
{
	return type == FLOAT4OID ? sizeof(float) : sizeof(double);
}

ArrayType *
number_array_create(Oid type, int n_dims, const int *dims)
{
	const size_t count = ArrayGetNItems(n_dims, dims);
	const size_t data_size = count * element_size(type);
	ArrayType *array = palloc(ARR_OVERHEAD_WITHNULLS(n_dims, count) + data_size);

	*array = (ArrayType){.ndim = n_dims, .elemtype = type};
	SET_VARSIZE(array, ARR_OVERHEAD_NONULLS(n_dims) + data_size);
	for (int d = 0; d < n_dims; d++)
	{
		ARR_DIMS(array)[d] = dims[d];
		ARR_LBOUND(array)[d] = 1;
	}
	return array;
}

static inline bool
is_nan_at(const void *elements, size_t size, int64 i)
{
	check_cancel_at(i);
	return size == sizeof(float) ? isnan(((const float *) elements)[i])
	                             : isnan(((const double *) elements)[i]);
}

/* The bitmap goes before the elements, so those that stay gather at the end and then move up. */
static pg_attribute_always_inline void
drop_nans(ArrayType *array, size_t size)
{
	const int64 count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	char *elements = ARR_DATA_PTR(array);
	int64 n_leading = 0;

	while (n_leading < count && !is_nan_at(elements, size, n_leading))
		n_leading++;
	if (n_leading == count)
		return;

	const size_t header_size = ARR_OVERHEAD_NONULLS(ARR_NDIM(array));
	const size_t bitmap_size = ARR_OVERHEAD_WITHNULLS(ARR_NDIM(array), count) - header_size;
	bits8 *present = palloc0(bitmap_size);
	char *end = elements + bitmap_size + count * size;
	char *kept = end;

	for (int64 i = count - 1; i >= 0; i--)
		if (!is_nan_at(elements, size, i))
		{
			present[i / BITS_PER_BYTE] |= 1 << (i % BITS_PER_BYTE);
			kept = memcpy(kept - size, elements + i * size, size);
		}
	memcpy(elements, present, bitmap_size);
	memmove(elements + bitmap_size, kept, end - kept);
	array->dataoffset = (int32) (header_size + bitmap_size);
	SET_VARSIZE(array, array->dataoffset + (end - kept));
}

void
number_array_drop_nans(ArrayType *array)
{
	if (array->elemtype == FLOAT4OID)
		drop_nans(array, sizeof(float));
	else
		drop_nans(array, sizeof(double));
}
