/*
 * plan.h
 *	  The options of one fit, with a value in place of each "auto".
 */
#ifndef MTS_STLFDA_PLAN_H
#define MTS_STLFDA_PLAN_H

#include "learn/method.h"
#include "methods/stlfda/shifts.h"
#include "methods/stlfda/tensor.h"

typedef struct ProjectionPlan
{
	TensorFormat format; /* it has gains if the channels are balanced */
	int32_t dims[MAX_TENSOR_ORDER];
	int32_t sparsity[MAX_TENSOR_ORDER];
	double regularization;
	int32_t sweeps;
	bool local_scaling;
	bool weighted;
	bool normalized;
	Shifts shifts;
} ProjectionPlan;

/* Checks the options against the rows.  Those that are "auto" get a first guess. */
extern ProjectionPlan plan_from_options(const TrainingSet *set, const Settings *options);

/* Whether the channels are few and plain, like sensors that each have a unit of their own. */
extern bool channels_have_own_units(const Schema *schema);

/* Keeps up to dims in modes first to end - 1, and fewer if that would give too many features. */
extern void plan_limit_dims(ProjectionPlan *plan, int32_t first, int32_t end, int32_t dims);

/* Writes the values of the options that can be "auto". */
extern void write_chosen_options(Writer *chosen, const ProjectionPlan *plan,
                                 const Settings *options);

/* In choose.c.  Improves on a first plan, by validation on some of the given rows of the fit. */
extern ProjectionPlan choose_plan(const Fit *fit, const TrainingSet *rows,
                                  const ProjectionPlan *first);

#endif
