/*
 * series_datum.h
 *	  The stored form of the type mts.
 */
#ifndef MTS_SERIES_DATUM_H
#define MTS_SERIES_DATUM_H

#include "fmgr.h"

#include "series/series.h"

/* A view of the value, which is detoasted into the current memory context if need be. */
extern Series series_from_datum(Datum datum);

/* Packs a series into its smallest form: floats if all values fit, and an even axis as a step. */
extern Datum series_to_datum(const Series *series);

#define PG_GETARG_SERIES(n) series_from_datum(PG_GETARG_DATUM(n))

#endif
