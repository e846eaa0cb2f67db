/*
 * silhouette.h
 *	  How clearly a series belongs to its cluster.
 */
#ifndef MTS_SILHOUETTE_H
#define MTS_SILHOUETTE_H

#include "validate/promotion.h"

/*
 * The simplified silhouette, (b - a) / max(a, b), where a is the distance from the centre of own
 * and b from the nearest other.  Each of the k scores is a negative multiple of a squared distance.
 */
extern double silhouette_of(const double *scores, int32_t k, int32_t own);

/* It takes each row's silhouette from the values of the predictions. */
extern const Criterion silhouette_criterion;

#endif
