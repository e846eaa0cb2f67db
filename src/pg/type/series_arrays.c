/*
 * series_arrays.c
 *	  Casts between series and arrays, whose last dimension is time.
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "pg/common/number_array.h"
#include "pg/common/scalars.h"
#include "pg/type/series_datum.h"

Datum
series_datum_of_array(ArrayType *array)
{
	const int n_dims = ARR_NDIM(array);
	const int64_t length = n_dims == 0 ? 0 : ARR_DIMS(array)[n_dims - 1];
	const Channels channels = channels_of_shape(ARR_DIMS(array), Max(n_dims - 1, 0));

	check_series_size(channels.count, length);

	double *values = mem_alloc(channels.count * length, sizeof(double));
	const Series series = {
	    .channels = channels, .length = length, .values = values, .stride = length};

	const ElementType element = element_type_of(get_array_type(ARR_ELEMTYPE(array)));

	values_from_array(array, &element, values);
	return series_to_datum(&series);
}

PG_FUNCTION_INFO_V1(mts_from_array);
Datum
mts_from_array(PG_FUNCTION_ARGS)
{
	return series_datum_of_array(PG_GETARG_ARRAYTYPE_P(0));
}

static void
copy_as_floats(const Series *flat, float *floats)
{
	if (flat->narrow)
	{
		mem_copy_to(floats, flat->values, flat->length * sizeof(float));
		return;
	}
	for (int64_t i = 0; i < flat->length; i++)
	{
		check_cancel_at(i);
		floats[i] = (float) series_value(flat, 0, i);
		if (isinf(floats[i]) || (floats[i] == 0 && series_value(flat, 0, i) != 0))
			raise_error(ERROR_OUT_OF_RANGE, "Cast the series to float8[] instead.",
			            "the value %g is out of range for type real", series_value(flat, 0, i));
	}
}

static ArrayType *
series_to_array(Datum datum, Oid type)
{
	const Series series = series_from_datum(datum);
	const Channels *channels = &series.channels;
	const int rank = channels->rank == 1 && channels->count == 1 ? 0 : channels->rank;
	const Series flat = {.length = channels->count * series.length,
	                     .narrow = series.narrow,
	                     .values = series.values};
	int dims[MAX_CHANNEL_RANK + 1];

	if (series.length == 0)
		return construct_empty_array(type);
	memcpy(dims, channels->shape, sizeof(channels->shape));
	dims[rank] = (int) series.length;

	ArrayType *array = number_array_create(type, rank + 1, dims);

	if (type == FLOAT4OID)
		copy_as_floats(&flat, (float *) ARR_DATA_PTR(array));
	else
		series_read(&flat, 0, (double *) ARR_DATA_PTR(array));
	number_array_drop_nans(array);
	return array;
}

PG_FUNCTION_INFO_V1(mts_to_float8_array);
Datum
mts_to_float8_array(PG_FUNCTION_ARGS)
{
	PG_RETURN_ARRAYTYPE_P(series_to_array(PG_GETARG_DATUM(0), FLOAT8OID));
}

PG_FUNCTION_INFO_V1(mts_to_real_array);
Datum
mts_to_real_array(PG_FUNCTION_ARGS)
{
	PG_RETURN_ARRAYTYPE_P(series_to_array(PG_GETARG_DATUM(0), FLOAT4OID));
}
