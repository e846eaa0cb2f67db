/*
 * span.h
 *	  Steps and places as result columns, and lengths as arguments.
 */
#ifndef MTS_SPAN_H
#define MTS_SPAN_H

#include "fmgr.h"

#include "series/series.h"

/* first, last, start_time, end_time, start_at, end_at */
#define SPAN_COLUMNS 6

/* Fills the span columns for the steps first to last, counted from 0; all NULL if first < 0. */
extern void span_columns(const Series *series, int64_t first, int64_t last, Datum *values,
                         bool *nulls);

/* Fills two columns, a timestamptz and a float8, of which at most one is not NULL. */
extern void place_columns(const Series *series, int64_t step, Datum *values, bool *nulls);

/*
 * An argument that is a bigint, an interval or text holding either, as a number of steps of this
 * series.  An interval counts in median steps.  what names the argument in errors.
 */
extern int64_t length_argument_steps(FunctionCallInfo fcinfo, int argument, const Series *series,
                                     const char *what);

#endif
