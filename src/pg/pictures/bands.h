/*
 * bands.h
 *	  The spans that a caller asks a picture to mark: read from JSON rows, and drawn as bands.
 */
#ifndef MTS_BANDS_H
#define MTS_BANDS_H

#include "lib/stringinfo.h"
#include "utils/jsonb.h"

#include "series/series.h"

typedef struct SpanBand
{
	int64 first; /* steps of the series, both included */
	int64 last;
	const char *label; /* or NULL */
} SpanBand;

typedef struct Bands
{
	SpanBand *items;
	int32 count;
} Bands;

/* Where the first and last steps of a series are drawn, in pixels. */
typedef struct BandScale
{
	const Series *series;
	double left;
	double right;
} BandScale;

/* Reads an object or an array of them.  Leaves out the spans that have no step in the series. */
extern Bands bands_from_jsonb(Jsonb *spans, const Series *series);

/* Each of these draws from y down.  The first two return the height that they take. */
extern int bands_draw_key(StringInfo out, const Bands *bands, BandScale scale, int y);
extern int bands_draw_bars(StringInfo out, const Bands *bands, BandScale scale, int y);
extern void bands_draw(StringInfo out, const Bands *bands, BandScale scale, int y, int height);

#endif
