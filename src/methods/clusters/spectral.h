/*
 * spectral.h
 *	  Spectral clustering, and the choice of the number of clusters.
 */
#ifndef MTS_CLUSTERS_SPECTRAL_H
#define MTS_CLUSTERS_SPECTRAL_H

#include "methods/clusters/partition.h"

/* The best partition into least to most clusters, with 2 <= least <= most <= points->count. */
extern Partition spectral_partition(const Points *points, int32_t least, int32_t most,
                                    Random *random);

#endif
