/*
 * discover.h
 *	  Finds the clusters of a training set.
 */
#ifndef MTS_CLUSTERS_DISCOVER_H
#define MTS_CLUSTERS_DISCOVER_H

#include "methods/clusters/centres.h"

/* The rows that are clustered.  The graph of their neighbours costs the square of this. */
#define MAX_CLUSTERED_ROWS 2000

/* Clusters fit->head_rows by the features of source, the largest first, and sets fit->held_out. */
extern Clusters clusters_discover(Fit *fit, const Extractor *source);

#endif
