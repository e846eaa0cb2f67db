/*
 * clusters.h
 *	  The method that sorts series into kinds, without labels.
 */
#ifndef MTS_CLUSTERS_H
#define MTS_CLUSTERS_H

#include "learn/method.h"

/* The sizes of the clusters are counted on this many rows, which gives a share to within 0.7%. */
#define MAX_COUNTED_ROWS 20000

extern const Method clusters_method;

#endif
