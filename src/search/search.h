/*
 * search.h
 *	  The distance from one shape to every window of a series.  Both lie on even grids.
 */
#ifndef MTS_SEARCH_H
#define MTS_SEARCH_H

#include "base/fft.h"
#include "series/grid.h"

/* The FFT takes over from direct products once a query has this many steps and positions. */
#define FFT_CROSSOVER 80

/* A query, with the work area for its searches. */
typedef struct Search Search;

/*
 * Prepares a query to search series of about series_length steps, which is no less than the
 * query's.  The query must outlive the search.  Only tests pass another crossover than
 * FFT_CROSSOVER.
 */
extern Search *search_prepare(const EvenGrid *grid, bool znorm, int64_t series_length, FftMode mode,
                              int64_t crossover);

/* Any series can be searched, but where this is false, preparing the query again is faster. */
extern bool search_suits(const Search *search, int64_t series_length);

/* Raises an error if the query has a missing value or a gap, and so is at no distance. */
extern void search_require_whole_query(const Search *search);

/* Fills in the distance at each position, or NaN, and returns whether any is NaN. */
extern bool search_profile(Search *search, const EvenGrid *grid, double *distances);

/* The least distance, or NaN if no position has one. */
extern double search_nearest(Search *search, const EvenGrid *grid);

#endif
