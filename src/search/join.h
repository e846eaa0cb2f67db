/*
 * join.h
 *	  The matrix profile: for each window of a series, the nearest window of that or another series.
 */
#ifndef MTS_JOIN_H
#define MTS_JOIN_H

#include "series/series.h"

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

/* Without b, joins a with itself and ignores neighbours within a quarter of the length. */
extern MatrixProfile matrix_profile(const Series *a, const Series *b, int64_t length, bool znorm);

#endif
