/*
 * centres.h
 *	  The head of clusters: a score is minus half the squared distance from a cluster's centre.
 */
#ifndef MTS_CLUSTERS_CENTRES_H
#define MTS_CLUSTERS_CENTRES_H

#include "heads/head.h"
#include "methods/clusters/components.h"

typedef struct Centres
{
	Components components;
	Points points; /* one for each cluster */
} Centres;

/* The state of the method's extractor. */
typedef struct Clusters
{
	Extractor source; /* of the features */
	Centres centres;
	const double *shares;  /* of the training rows, for each cluster */
	const Sample *typical; /* the member that is nearest to each centre */
} Clusters;

extern void centres_write(Writer *out, const Centres *centres);
extern Centres centres_read(Reader *in, const Extractor *source, int32_t k);

/* A score for each cluster, from a point in the space of the components. */
extern void centres_score(const Centres *centres, const float *point, double *scores);

/* The centres are learned and stored with the features, so this has no bytes of its own. */
extern const HeadType centres_head;

#endif
