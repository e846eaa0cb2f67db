/*
 * neighbour_kernels.h
 *	  The nearest neighbours of windows, by brute force.
 */
#ifndef MTS_NEIGHBOUR_KERNELS_H
#define MTS_NEIGHBOUR_KERNELS_H

#include <stdint.h>

#include "base/simd.h"

#define N_NEIGHBOURS 3

/* Queries are padded to two of the widest vectors, and references to groups of four. */
#define QUERY_GROUP 32
#define REFERENCE_GROUP 4

/* Some windows.  Feature f of window i is at f * padded + i. */
typedef struct WindowFeatures
{
	int32_t count;
	int32_t padded;
	float *centres; /* in steps */
	float *features;
} WindowFeatures;

typedef struct NeighbourSearch
{
	int32_t n_features;
	WindowFeatures queries;
	WindowFeatures references;
	const float *biases; /* minus half of each reference's squared norm; -infinity in the padding */
	int32_t block;       /* so many references in a row, in whole groups, give one neighbour */
	float exclusion;     /* a neighbour's centre is further than this from the query's */
} NeighbourSearch;

typedef struct NeighbourKernels
{
	/* For QUERY_GROUP queries from first, the centres of their neighbours, or -1 for none. */
	void (*search)(const NeighbourSearch *search, int32_t first,
	               float centres[N_NEIGHBOURS][QUERY_GROUP]);
} NeighbourKernels;

DECLARE_KERNELS(NeighbourKernels, neighbour_kernels);

#endif
