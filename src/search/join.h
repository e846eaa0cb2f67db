/*
 * join.h
 *	  The matrix profile: for each window of a series, the nearest window of that or another series.
 */
#ifndef MTS_JOIN_H
#define MTS_JOIN_H

#include "search/join_side.h"

/* Pairs of windows times channels, which is some minutes' work; and the values of either side. */
#define MAX_JOIN_CELLS 2e12
#define MAX_JOIN_CHANNELS 50000
#define MAX_JOIN_VALUES 20000000

typedef struct MatrixProfile
{
	int64_t count;
	double *distances;   /* NaN for a window that has no neighbour */
	int32_t *neighbours; /* -1 for the same */
} MatrixProfile;

/* Raises an error unless a can be joined with b, or with itself if b is NULL. */
extern void join_check_size(const Series *a, const Series *b, int64_t length);

/* If both point to the same side, neighbours within the exclusion zone are ignored. */
extern MatrixProfile join_sides(const JoinSide *rows, const JoinSide *columns);

#endif
