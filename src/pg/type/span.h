/*
 * span.h
 *	  Steps and places as result columns, and lengths as arguments.
 */
#ifndef MTS_SPAN_H
#define MTS_SPAN_H

#include "datatype/timestamp.h"
#include "fmgr.h"

#include "series/windows.h"

/* first, last, start_time, end_time, start_at, end_at */
#define SPAN_COLUMNS 6

/* Fills the span columns for the steps first to last, counted from 0; all NULL if first < 0. */
extern void span_columns(const Series *series, int64_t first, int64_t last, Datum *values,
                         bool *nulls);

/* Fills two columns, a timestamptz and a float8, of which at most one is not NULL. */
extern void place_columns(const Series *series, int64_t step, Datum *values, bool *nulls);

/* A positive amount as the user wrote it: an interval, or a bare number. */
typedef struct Extent
{
	bool is_interval;
	int64_t microseconds;
	double number;
} Extent;

/* Reads an interval, a number, or text that holds either. */
extern Extent extent_from_datum(Datum datum, Oid type, const char *what);
extern Extent extent_argument(FunctionCallInfo fcinfo, int argument, const char *what);

/* As a number of steps.  Only an interval needs the places of the series. */
extern int64_t extent_steps(Extent extent, const Series *series, const char *what);

/* As the length or the stride of windows.  Only the kind of axis and the length are looked at. */
extern WindowExtent extent_of_window(Extent extent, const Series *series, const char *what);

/* As the spacing of an axis: an interval for times, and a number otherwise. */
extern Place extent_spacing(Extent extent, AxisKind kind, const char *what);

/* The argument max_gap in the unit of the axis, or 0 if it is NULL. */
extern double gap_argument(FunctionCallInfo fcinfo, int argument, const Series *series);

/* A time on an axis as a timestamptz.  A zoneless one is taken to be in the session's zone. */
extern TimestampTz place_timestamptz(AxisKind kind, Place place);

/* The TimeOfWallClock of the session's zone. */
extern int64_t time_of_session_clock(int64_t wall_time);

#endif
