/*
 * windows.h
 *	  Walks the windows of a series.  Gaps cut it into stretches, and each is windowed alone.
 */
#ifndef MTS_WINDOWS_H
#define MTS_WINDOWS_H

#include "series/series.h"

typedef struct Windows
{
	int64_t length;
	int64_t stride;
	bool from_end; /* the last window of a stretch ends where the stretch does */
	int64_t n_steps;
	int64_t *gaps; /* the first step after each gap that is still ahead */
	int64_t n_gaps;
	int64_t first; /* of the next window */
	int64_t end;   /* of the current stretch */
} Windows;

/* length and stride are in steps, and max_gap is as for axis_find_gaps(). */
extern Windows windows_start(const Series *series, int64_t length, int64_t stride, bool from_end,
                             double max_gap);

/* The first step of the next window, or -1. */
extern int64_t windows_next(Windows *windows);

#endif
