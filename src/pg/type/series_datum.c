/*
 * series_datum.c
 *	  A packed series as a varlena, read whole or in TOAST slices.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/heaptoast.h"
#include "access/table.h"
#include "access/tableam.h"
#include "miscadmin.h"

#include "base/memory.h"
#include "pg/common/compat.h"
#include "pg/type/series_datum.h"
#include "series/text/packed_text.h"

/* A fetch costs about as much as reading this many more bytes. */
#define FETCH_COST (4 * TOAST_MAX_CHUNK_SIZE)

/* The most bytes that are fetched between two checks for a cancel. */
#define FETCH_PIECE ((size_t) 16 << 20)

Datum
packed_to_datum(PackedHeader *packed)
{
	SET_VARSIZE(packed, packed_layout(packed).size);
	return PointerGetDatum(packed);
}

Datum
series_to_datum(const Series *series)
{
	PackedHeader *packed = series_pack(series);

	check_dumpable(packed);
	return packed_to_datum(packed);
}

struct varlena *
read_series_value(Reader *in)
{
	Reader ahead = *in;
	varattrib_4b word;

	memcpy(&word, read_bytes(&ahead, VARHDRSZ), VARHDRSZ);
	if (!VARATT_IS_4B_U(&word))
		reader_fail(in, "a series has a wrong length");

	const size_t size = VARSIZE(&word);
	struct varlena *value = mem_copy(read_bytes(in, size), size, 1);

	series_unpack_checked((const PackedHeader *) value, size);
	return value;
}

void
check_dumpable(const PackedHeader *packed)
{
	if (!packed_text_fits(packed))
		raise_error(
		    ERROR_LIMIT,
		    "Split the series by device or by day. If it is already stored, use mts_slice(), "
		    "or copy its table in binary format.",
		    "a series may take at most %d bytes in a dump, not %zu", MAX_TEXT_SIZE,
		    packed_text_size(packed));
}

void
convert_names(Channels *channels, char *(*convert)(const char *, int, int), int encoding)
{
	if (channels->names == NULL)
		return;

	const char **names = NEW_ARRAY(channels->count, const char *);

	for (int32_t c = 0; c < channels->count; c++)
		names[c] = convert(channels->names[c], (int) strlen(channels->names[c]), encoding);
	channels_set_names(channels, names, channels->count);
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

/*
 * Aligned bytes of a packed form that is_worth_slicing().  TOAST holds all but the length word.
 * PG_DETOAST_DATUM_SLICE() would allocate the bytes itself, unaligned and without huge pages.
 */
static char *
fetch_bytes(Datum datum, size_t offset, size_t size)
{
	char *bytes = (char *) mem_alloc(MAXALIGN(VARHDRSZ) + size, 1) + MAXALIGN(VARHDRSZ);
	struct varatt_external pointer;

	VARATT_EXTERNAL_GET_POINTER(pointer, DatumGetPointer(datum));
	if (offset + size > (size_t) pointer.va_rawsize)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("a stored series is cut short"));

	Relation toast = table_open(pointer.va_toastrelid, AccessShareLock);

	for (size_t done = offset == 0 ? VARHDRSZ : 0; done < size; done += FETCH_PIECE)
	{
		table_relation_fetch_toast_slice(toast, pointer.va_valueid, pointer.va_rawsize - VARHDRSZ,
		                                 (int32) (offset + done - VARHDRSZ),
		                                 (int32) Min(size - done, FETCH_PIECE),
		                                 (struct varlena *) (bytes + done - VARHDRSZ));
		CHECK_FOR_INTERRUPTS();
	}
	table_close(toast, AccessShareLock);
	return bytes;
}

const PackedHeader *
packed_from_datum(Datum datum)
{
	if (!is_worth_slicing(datum))
		return (const PackedHeader *) PG_DETOAST_DATUM(datum);

	const size_t size = toast_raw_datum_size(datum);
	char *bytes = fetch_bytes(datum, 0, size);

	SET_VARSIZE(bytes, size);
	return (const PackedHeader *) bytes;
}

Series
series_from_datum(Datum datum)
{
	return series_unpack(packed_from_datum(datum));
}

static const char *
stored_bytes(const StoredSeries *stored, size_t offset, size_t size)
{
	return stored->whole != NULL ? stored->whole + offset
	                             : fetch_bytes(stored->datum, offset, size);
}

StoredSeries
stored_series_open(Datum datum)
{
	StoredSeries stored = {
	    .datum = datum,
	    .whole = is_worth_slicing(datum) ? NULL : (const char *) PG_DETOAST_DATUM(datum),
	};
	const PackedHeader *header =
	    (const PackedHeader *) stored_bytes(&stored, 0, TOAST_MAX_CHUNK_SIZE);

	stored.layout = packed_layout(header);
	if (stored.layout.places > TOAST_MAX_CHUNK_SIZE)
		header = (const PackedHeader *) stored_bytes(&stored, 0, stored.layout.places);
	stored.outline = series_unpack_outline(header);
	stored.lacks_places = header->flags & PACKED_LISTED;
	return stored;
}

static const Place *
stored_places(const StoredSeries *stored, int64_t first, int64_t count)
{
	return (const Place *) stored_bytes(stored, stored->layout.places + first * sizeof(Place),
	                                    count * sizeof(Place));
}

Place
stored_series_place(const StoredSeries *stored, int64_t step)
{
	return stored->lacks_places ? *stored_places(stored, step, 1)
	                            : axis_place(&stored->outline.axis, step);
}

/* Steps of the channels at some positions, or of all channels if positions is NULL. */
static Series
read_part(const StoredSeries *stored, const int32_t *positions, int32_t n_channels, int64_t first,
          int64_t count)
{
	const Series *outline = &stored->outline;
	const ValueForm form = stored->layout.value_form;
	const size_t channel_size = outline->length * packed_value_size(form.type);
	const size_t part_size = count * packed_value_size(form.type);
	const size_t start = stored->layout.values + first * packed_value_size(form.type);
	const size_t reach = (outline->channels.count - 1) * channel_size + part_size;

	/* Where little lies between the parts, one fetch takes them all. */
	const char *all =
	    reach < n_channels * (part_size + FETCH_COST) ? stored_bytes(stored, start, reach) : NULL;
	char *values = mem_alloc(n_channels * count, value_size(outline->narrow));
	Series part = {outline->channels,
	               count,
	               outline->narrow,
	               values,
	               count,
	               axis_from_step(&outline->axis, first)};

	for (int32_t c = 0; c < n_channels; c++)
	{
		const size_t at = (positions != NULL ? positions[c] : c) * channel_size;

		unpack_values(all != NULL ? all + at : stored_bytes(stored, start + at, part_size), form,
		              count, values + c * count * value_size(outline->narrow));
	}
	if (stored->lacks_places)
		part.axis.places = stored_places(stored, first, count);
	return part;
}

Series
stored_series_slice(const StoredSeries *stored, int64_t first, int64_t count)
{
	return read_part(stored, NULL, stored->outline.channels.count, first, count);
}

Series
stored_series_select(const StoredSeries *stored, const int32_t *positions, int32_t count)
{
	const Channels *all = &stored->outline.channels;

	check_series_size(count, stored->outline.length);

	Series selected = read_part(stored, positions, count, 0, stored->outline.length);

	selected.channels = channels_of_shape(&count, 1);
	if (all->names != NULL)
	{
		const char **names = NEW_ARRAY(count, const char *);

		for (int32_t c = 0; c < count; c++)
			names[c] = all->names[positions[c]];
		channels_set_names(&selected.channels, names, count);
	}
	return selected;
}
