/*
 * components.h
 *	  The principal components of features: a small space in which clusters are found and assigned.
 */
#ifndef MTS_CLUSTERS_COMPONENTS_H
#define MTS_CLUSTERS_COMPONENTS_H

#include "heads/design.h"
#include "methods/clusters/partition.h"

#define MAX_COMPONENTS 30

/* Coordinate d of a row is the dot product of axis d with its clipped offsets from the means. */
typedef struct Components
{
	const float *means;
	const float *deviations;
	const float *limits;
	Points axes; /* with the standardisation in them */
} Components;

extern Components components_fit(const Design *design, Random *random);

/* The coordinates of count rows of features. */
extern Points components_project(const Components *components, const float *features,
                                 int32_t count);

/* Changes the axes, so that the points would spread about their centres alike in all directions. */
extern void components_whiten(const Components *components, const Points *points,
                              const Partition *partition);

#endif
