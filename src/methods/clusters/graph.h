/*
 * graph.h
 *	  The leading eigenvectors of a graph that joins each point to its nearest neighbours.
 */
#ifndef MTS_CLUSTERS_GRAPH_H
#define MTS_CLUSTERS_GRAPH_H

#include "methods/clusters/partition.h"
#include "methods/clusters/subspace.h"

#define MAX_GRAPH_NEIGHBOURS 10

typedef struct GraphSpectrum
{
	Subspace vectors;

	/* Of the normalised Laplacian, ascending.  The first is 0, and the others are positive. */
	const double *eigenvalues;
} GraphSpectrum;

/*
 * At least count vectors, or as many as there are points.  There are more points than neighbours.
 */
extern GraphSpectrum graph_spectrum(const Points *points, int32_t n_neighbours, int32_t count,
                                    Random *random);

#endif
