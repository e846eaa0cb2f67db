/*
 * segments.h
 *	  Cuts a series where its behaviour changes, and says which of the pieces are alike.
 */
#ifndef MTS_SEGMENTS_H
#define MTS_SEGMENTS_H

#include "series/series.h"

typedef struct Segment
{
	int64_t first;
	int64_t last;
	int32_t state; /* from 0, in the order of first appearance */
	double score;  /* how unlike the segment before it is, from 0 to 1; NaN for the first */
} Segment;

typedef struct Segments
{
	Segment *items;
	int64_t count;
} Segments;

/*
 * The steps are taken to be evenly spaced.  k, the number of segments, and window, the length of
 * the pattern, are found if they are 0.
 */
extern Segments segments_find(const Series *series, int64_t k, int64_t window);

#endif
