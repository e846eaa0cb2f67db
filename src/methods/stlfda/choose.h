/*
 * choose.h
 *	  Chooses the options that are "auto" from the training rows.
 */
#ifndef MTS_STLFDA_CHOOSE_H
#define MTS_STLFDA_CHOOSE_H

#include "learn/method.h"
#include "methods/stlfda/plan.h"

/* Improves on a first plan, by validation on some of the given rows of the fit. */
extern ProjectionPlan choose_plan(const Fit *fit, const TrainingSet *rows,
                                  const ProjectionPlan *first);

#endif
