/*
 * validate.h
 *	  Measures a plan on rows that its projection was not fitted to.
 */
#ifndef MTS_STLFDA_VALIDATE_H
#define MTS_STLFDA_VALIDATE_H

#include "methods/stlfda/sweep.h"

#define MAX_VALIDATION_FOLDS 5

typedef struct PlanFold
{
	TrainingSet fitted;
	TrainingSet held_out;
	FitInputs inputs[2]; /* without and with balancing, once it has been needed */
} PlanFold;

typedef struct PlanValidation
{
	uint64_t seed;
	int32_t n_held_out; /* over all folds */
	int32_t n_folds;
	PlanFold folds[MAX_VALIDATION_FOLDS];
} PlanValidation;

/* Of a large set, only some folds are used.  If each class is one row or one group, none is. */
extern PlanValidation validation_start(const TrainingSet *set, uint64_t seed);

/*
 * Gives a loss for each row that fold k holds out, and returns their number.  It is near 0 if the
 * row's nearest neighbour is clearly right, and near 1 if it is wrong.
 */
extern int32_t validate_fold(PlanValidation *validation, int32_t k, const ProjectionPlan *plan,
                             double *losses);

#endif
