/*
 * grid_columns.h
 *	  Lengths and spans for functions that work on the even grid of a series.
 */
#ifndef MTS_GRID_COLUMNS_H
#define MTS_GRID_COLUMNS_H

#include "pg/type/span.h"
#include "series/grid.h"

/* An argument that is a number of steps or an interval, in steps of the grid. */
extern int64_t grid_length_argument(FunctionCallInfo fcinfo, int argument, const EvenGrid *grid,
                                    const char *what);

/* Fills the span columns with the series' own steps and places within the grid's first to last. */
extern void grid_span_columns(const Series *series, const EvenGrid *grid, int64_t first,
                              int64_t last, Datum *values, bool *nulls);

#endif
