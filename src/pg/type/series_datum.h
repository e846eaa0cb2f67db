/*
 * series_datum.h
 *	  The stored form of the type mts.
 */
#ifndef MTS_SERIES_DATUM_H
#define MTS_SERIES_DATUM_H

#include "fmgr.h"

#include "utils/array.h"

#include "base/bytes.h"
#include "pg/common/compat.h"
#include "series/packing.h"
#include "series/series.h"

/* A view of the value, which is detoasted into the current memory context if need be. */
extern Series series_from_datum(Datum datum);

/* As PG_DETOAST_DATUM(), but it can be cancelled, and the result must not be freed. */
extern const PackedHeader *packed_from_datum(Datum datum);

/* Packs a series into its smallest form, and refuses one that could not be dumped. */
extern Datum series_to_datum(const Series *series);

/* Makes a value of a packed series, by setting its length word. */
extern Datum packed_to_datum(PackedHeader *packed);

/* A checked copy of a value that was written whole, with its length word. */
extern struct varlena *read_series_value(Reader *in);

/* Raises an error if a packed series is too large to be dumped. */
extern void check_dumpable(const PackedHeader *packed);

/* Gives the channels their names in another encoding, as pg_server_to_any() or its inverse does. */
extern void convert_names(Channels *channels, char *(*convert)(const char *, int, int),
                          int encoding);

/* The encoding of the names in packed text, which must not depend on the client's. */
#define PACKED_TEXT_ENCODING (GetDatabaseEncoding() == PG_SQL_ASCII ? PG_SQL_ASCII : PG_UTF8)

/*
 * A value of which only the parts that are asked for are fetched from TOAST.  The outline has the
 * channels, the length and the kind of axis; the functions below give places and values.
 */
typedef struct StoredSeries
{
	Series outline;
	bool lacks_places; /* the axis is listed, and the outline is without the list */
	Datum datum;
	const char *whole; /* the packed form, if it is in memory */
	PackedLayout layout;
} StoredSeries;

extern StoredSeries stored_series_open(Datum datum);
extern Place stored_series_place(const StoredSeries *stored, int64_t step);

/* count steps from first, which must lie within the series. */
extern Series stored_series_slice(const StoredSeries *stored, int64_t first, int64_t count);

/* The channels at those positions, with their names. */
extern Series stored_series_select(const StoredSeries *stored, const int32_t *positions,
                                   int32_t count);

#define PG_RETURN_SERIES(series) PG_RETURN_DATUM(series_to_datum(series))
#define PG_GETARG_SERIES(n) series_from_datum(PG_GETARG_DATUM(n))

/* Time is the last dimension of the array. */
extern Datum series_datum_of_array(ArrayType *array);

#endif
