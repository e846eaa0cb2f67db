/*
 * series_datum.c
 *	  A packed series as a varlena, read whole or in TOAST slices.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/heaptoast.h"
#include "miscadmin.h"

#include "base/memory.h"
#include "pg/compat.h"
#include "pg/series_datum.h"

/* A fetch costs about as much as reading this many more bytes. */
#define FETCH_COST (4 * TOAST_MAX_CHUNK_SIZE)

/* The most bytes that are fetched between two checks for a cancel. */
#define FETCH_PIECE ((size_t) 16 << 20)

Series
series_from_datum(Datum datum)
{
	return series_unpack((const PackedHeader *) PG_DETOAST_DATUM(datum));
}

Datum
series_to_datum(const Series *series)
{
	PackedHeader *packed = series_pack(series);

	SET_VARSIZE(packed, packed_layout(packed).size);
	return PointerGetDatum(packed);
}

/* A compressed value would be decompressed from its start for every slice. */
static bool
is_worth_slicing(Datum datum)
{
	const struct varlena *value = (const struct varlena *) DatumGetPointer(datum);
	struct varatt_external pointer;

	if (!VARATT_IS_EXTERNAL_ONDISK(value))
		return false;
	VARATT_EXTERNAL_GET_POINTER(pointer, value);
	return !VARATT_EXTERNAL_IS_COMPRESSED(pointer) && (size_t) pointer.va_rawsize > 2 * FETCH_COST;
}

/* Copies bytes of the packed form, of which TOAST holds all but the length word. */
static void
fetch(Datum datum, size_t offset, size_t size, void *bytes)
{
	for (size_t done = 0; done < size; done += FETCH_PIECE)
	{
		const size_t piece = Min(size - done, FETCH_PIECE);
		struct varlena *slice = PG_DETOAST_DATUM_SLICE(datum, offset + done - VARHDRSZ, piece);

		memcpy((char *) bytes + done, VARDATA(slice), piece);
		pfree(slice);
		CHECK_FOR_INTERRUPTS();
	}
}

static PackedHeader *
fetch_start(Datum datum, size_t size)
{
	char *start = palloc0(size);

	fetch(datum, VARHDRSZ, size - VARHDRSZ, start + VARHDRSZ);
	return (PackedHeader *) start;
}

StoredSeries
stored_series_open(Datum datum)
{
	if (!is_worth_slicing(datum))
		return (StoredSeries){.outline = series_from_datum(datum), .has_places = true};

	const PackedHeader *header = fetch_start(datum, TOAST_MAX_CHUNK_SIZE);
	const PackedLayout layout = packed_layout(header);

	if (layout.places > TOAST_MAX_CHUNK_SIZE)
		header = fetch_start(datum, layout.places);
	return (StoredSeries){.outline = series_unpack_outline(header),
	                      .datum = datum,
	                      .layout = layout,
	                      .has_places = !(header->flags & PACKED_LISTED)};
}

static Place *
fetch_places(const StoredSeries *stored, int64_t first, int64_t count)
{
	Place *places = NEW_ARRAY(Place, count);

	fetch(stored->datum, stored->layout.places + first * sizeof(Place), count * sizeof(Place),
	      places);
	return places;
}

Place
stored_series_place(const StoredSeries *stored, int64_t step)
{
	return stored->has_places ? axis_place(&stored->outline.axis, step)
	                          : *fetch_places(stored, step, 1);
}

void
stored_series_fetch_axis(StoredSeries *stored)
{
	if (!stored->has_places)
		stored->outline.axis.places = fetch_places(stored, 0, stored->outline.length);
	stored->has_places = true;
}

Series
stored_series_slice(const StoredSeries *stored, int64_t first, int64_t count)
{
	Series series = stored->outline;

	if (series.values != NULL)
		return series_slice(&series, first, count);

	const size_t value_size = series.narrow ? sizeof(float) : sizeof(double);
	const size_t start = stored->layout.values + first * value_size;
	const int32_t n_channels = series.channels.count;

	/* Where little lies between the stretches of two channels, one fetch takes them all. */
	const bool at_once = (series.length - count) * value_size < FETCH_COST;
	const int64_t stride = at_once ? series.length : count;
	const int64_t n_values = (n_channels - 1) * stride + count;
	char *values = mem_alloc(n_values, value_size);

	if (at_once)
		fetch(stored->datum, start, n_values * value_size, values);
	else
		for (int32_t c = 0; c < n_channels; c++)
			fetch(stored->datum, start + c * series.length * value_size, count * value_size,
			      values + c * count * value_size);

	if (!stored->has_places)
		series.axis.places = fetch_places(stored, first, count);
	else if (series.axis.places != NULL)
		series.axis.places += first;
	else
		series.axis.offset += first;
	series.length = count;
	series.values = values;
	series.stride = stride;
	return series;
}
