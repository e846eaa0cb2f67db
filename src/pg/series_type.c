/*
 * series_type.c
 *	  The type mts: its binary form, its casts to and from arrays, and its operators.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "mb/pg_wchar.h"
#include "utils/lsyscache.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "pg/compat.h"
#include "pg/scalars.h"
#include "pg/series_datum.h"
#include "series/order.h"

/* The binary form is the packed one without its length word, and names in the client's encoding. */
static void
convert_names(Channels *channels, char *(*convert)(const char *, int) )
{
	if (channels->names == NULL)
		return;

	const char **names = NEW_ARRAY(const char *, channels->count);

	for (int32_t c = 0; c < channels->count; c++)
		names[c] = convert(channels->names[c], (int) strlen(channels->names[c]));
	channels_set_names(channels, names, channels->count);
}

PG_FUNCTION_INFO_V1(mts_send);
Datum
mts_send(PG_FUNCTION_ARGS)
{
	Series series = PG_GETARG_SERIES(0);

	convert_names(&series.channels, pg_server_to_client);
	PG_RETURN_SERIES(&series);
}

PG_FUNCTION_INFO_V1(mts_recv);
Datum
mts_recv(PG_FUNCTION_ARGS)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	const int size = message->len - message->cursor;
	char *aligned = mem_alloc(VARHDRSZ + (size_t) size, 1);

	pq_copymsgbytes(message, aligned + VARHDRSZ, size);

	Series series = series_unpack_checked((const PackedHeader *) aligned, VARHDRSZ + (size_t) size);

	convert_names(&series.channels, pg_client_to_server);
	PG_RETURN_SERIES(&series);
}

PG_FUNCTION_INFO_V1(mts_from_array);
Datum
mts_from_array(PG_FUNCTION_ARGS)
{
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
	const int n_dims = ARR_NDIM(array);
	const int64_t length = n_dims == 0 ? 0 : ARR_DIMS(array)[n_dims - 1];
	const Channels channels = channels_of_shape(ARR_DIMS(array), Max(n_dims - 1, 0));

	check_series_size(channels.count, length);

	double *values = mem_alloc(channels.count * length, sizeof(double));
	const Series series = {
	    .channels = channels, .length = length, .values = values, .stride = length};

	const ElementType element = element_type_of(get_array_type(ARR_ELEMTYPE(array)));

	values_from_array(array, &element, values);
	PG_RETURN_SERIES(&series);
}

static float
narrow_value(double value)
{
	if (isinf((float) value))
		raise_error(ERROR_OUT_OF_RANGE, "Cast the series to float8[] instead.",
		            "the value %g is too large for type real", value);
	return (float) value;
}

/* An array of the series' shape with room for its values, and a bitmap of NULLs if it has any. */
static ArrayType *
blank_array(const Series *series, Oid type, size_t element_size)
{
	const Channels *channels = &series->channels;
	const int rank = channels->rank == 1 && channels->count == 1 ? 0 : channels->rank;
	const int64_t count = channels->count * series->length;
	int64_t n_present = 0;

	for (int64_t i = 0; i < count; i++)
	{
		check_cancel_at(i);
		n_present += !isnan(series_value(series, 0, i));
	}

	const size_t overhead = n_present < count ? ARR_OVERHEAD_WITHNULLS(rank + 1, count)
	                                          : ARR_OVERHEAD_NONULLS(rank + 1);
	ArrayType *array = mem_alloc_zero(overhead + n_present * element_size, 1);

	SET_VARSIZE(array, overhead + n_present * element_size);
	array->ndim = rank + 1;
	array->dataoffset = n_present < count ? (int32) overhead : 0;
	array->elemtype = type;
	for (int d = 0; d <= rank; d++)
	{
		ARR_DIMS(array)[d] = d < rank ? channels->shape[d] : (int) series->length;
		ARR_LBOUND(array)[d] = 1;
	}
	return array;
}

/* Filled in place: construct_md_array() would need a Datum for each value, and ignores a cancel. */
static ArrayType *
series_to_array(Datum datum, Oid type)
{
	const Series series = series_from_datum(datum);

	if (series.length == 0)
		return construct_empty_array(type);

	ArrayType *array =
	    blank_array(&series, type, type == FLOAT4OID ? sizeof(float) : sizeof(double));
	bits8 *present = ARR_NULLBITMAP(array);
	void *elements = ARR_DATA_PTR(array);

	for (int64_t i = 0, filled = 0; i < series.channels.count * series.length; i++)
	{
		const double value = series_value(&series, 0, i);

		check_cancel_at(i);
		if (isnan(value))
			continue;
		if (present != NULL)
			present[i / BITS_PER_BYTE] |= 1 << (i % BITS_PER_BYTE);
		if (type == FLOAT4OID)
			((float *) elements)[filled++] = narrow_value(value);
		else
			((double *) elements)[filled++] = value;
	}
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

/* Sorts and indexes do not free what their support functions allocate, hence the scopes. */
static int
compare_arguments(FunctionCallInfo fcinfo)
{
	MemoryScope *scope = scope_enter();
	const Series a = PG_GETARG_SERIES(0);
	const Series b = PG_GETARG_SERIES(1);
	const int result = series_compare(&a, &b);

	scope_leave(scope);
	return result;
}

static uint64
hash_datum(Datum datum, uint64 seed)
{
	MemoryScope *scope = scope_enter();
	const Series series = series_from_datum(datum);
	const uint64 hash = series_hash(&series, seed);

	scope_leave(scope);
	return hash;
}

PG_FUNCTION_INFO_V1(mts_eq);
Datum
mts_eq(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) == 0);
}

PG_FUNCTION_INFO_V1(mts_ne);
Datum
mts_ne(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) != 0);
}

PG_FUNCTION_INFO_V1(mts_lt);
Datum
mts_lt(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) < 0);
}

PG_FUNCTION_INFO_V1(mts_le);
Datum
mts_le(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) <= 0);
}

PG_FUNCTION_INFO_V1(mts_gt);
Datum
mts_gt(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) > 0);
}

PG_FUNCTION_INFO_V1(mts_ge);
Datum
mts_ge(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) >= 0);
}

PG_FUNCTION_INFO_V1(mts_cmp);
Datum
mts_cmp(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT32(compare_arguments(fcinfo));
}

PG_FUNCTION_INFO_V1(mts_hash);
Datum
mts_hash(PG_FUNCTION_ARGS)
{
	PG_RETURN_UINT32((uint32) hash_datum(PG_GETARG_DATUM(0), 0));
}

PG_FUNCTION_INFO_V1(mts_hash_extended);
Datum
mts_hash_extended(PG_FUNCTION_ARGS)
{
	PG_RETURN_UINT64(hash_datum(PG_GETARG_DATUM(0), PG_GETARG_INT64(1)));
}
