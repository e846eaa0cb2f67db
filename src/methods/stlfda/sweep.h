/*
 * sweep.h
 *	  Fits a projection, one mode at a time.
 */
#ifndef MTS_STLFDA_SWEEP_H
#define MTS_STLFDA_SWEEP_H

#include "methods/stlfda/memo.h"
#include "methods/stlfda/plan.h"
#include "methods/stlfda/projection.h"
#include "methods/stlfda/scatter.h"

/* What plans can share on the same rows, if their format, affinity, weighting and seed agree. */
typedef struct FitInputs
{
	const TrainingSet *set;
	Affinities affinities;
	Memo memo; /* it remembers nothing unless the caller starts it */
} FitInputs;

extern FitInputs fit_inputs_of(const TrainingSet *set, const ProjectionPlan *plan);

extern Projection fit_projection(const FitInputs *inputs, const ProjectionPlan *plan,
                                 uint64_t seed);

#endif
