/*
 * series_datum.h
 *	  The stored form of the type mts.
 */
#ifndef MTS_SERIES_DATUM_H
#define MTS_SERIES_DATUM_H

#include "fmgr.h"

#include "pg/compat.h"
#include "series/packing.h"
#include "series/series.h"

/* A view of the value, which is detoasted into the current memory context if need be. */
extern Series series_from_datum(Datum datum);

/* Packs a series into its smallest form: floats if all values fit, and an even axis as a step. */
extern Datum series_to_datum(const Series *series);

/*
 * A value of which only the parts that are asked for are fetched from TOAST.  The outline has the
 * channels, the length and the kind of axis; the functions below give places and values.
 */
typedef struct StoredSeries
{
	Series outline;
	Datum datum;
	PackedLayout layout;
	bool has_places;
} StoredSeries;

extern StoredSeries stored_series_open(Datum datum);
extern Place stored_series_place(const StoredSeries *stored, int64_t step);

/* Completes the outline's axis. */
extern void stored_series_fetch_axis(StoredSeries *stored);

/* count steps from first, which must lie within the series. */
extern Series stored_series_slice(const StoredSeries *stored, int64_t first, int64_t count);

#define PG_RETURN_SERIES(series) PG_RETURN_DATUM(series_to_datum(series))
#define PG_GETARG_SERIES(n) series_from_datum(PG_GETARG_DATUM(n))

#endif
