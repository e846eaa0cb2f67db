/*
 * sweep.h
 *	  Fits a projection, one mode at a time.
 */
#ifndef MTS_STLFDA_SWEEP_H
#define MTS_STLFDA_SWEEP_H

#include "stlfda/plan.h"
#include "stlfda/projection.h"
#include "stlfda/scatter.h"

/* What all plans of one format and one kind of affinity can share on the same rows. */
typedef struct Groundwork
{
	const TrainingSet *set;
	Affinities affinities;
	Scatter first_scatter; /* of the first mode that is fitted; of size 0 if that mode is large */
} Groundwork;

extern Groundwork lay_groundwork(const TrainingSet *set, const Plan *plan);

extern Projection fit_projection(const Groundwork *groundwork, const Plan *plan, uint64_t seed);

#endif
