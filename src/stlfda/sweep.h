/*
 * sweep.h
 *	  Fits a projection, one mode at a time.
 */
#ifndef MTS_STLFDA_SWEEP_H
#define MTS_STLFDA_SWEEP_H

#include "stlfda/plan.h"
#include "stlfda/projection.h"
#include "stlfda/scatter.h"

extern Projection fit_projection(const TrainingSet *set, const Affinities *affinities,
                                 const Plan *plan, uint64_t seed);

#endif
