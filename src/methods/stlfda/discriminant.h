/*
 * discriminant.h
 *	  The directions that best tell classes apart, given their scatter.
 */
#ifndef MTS_STLFDA_DISCRIMINANT_H
#define MTS_STLFDA_DISCRIMINANT_H

#include "methods/stlfda/memo.h"
#include "methods/stlfda/scatter.h"

/* Each position counts this much less than the one before, so that no tie hangs on rounding. */
#define TIE_BREAK 1e-5

/* What is asked of one mode. */
typedef struct ModeGoal
{
	int32_t dims;
	int32_t sparsity; /* the non-zeros in a column; 0 for all */
	double regularization;
	bool weighted; /* a column's length shows how well it separates; otherwise it is 1 */
} ModeGoal;

/*
 * Fills dims columns of the scatter's size, the best first.  Those for which the rows offer no
 * direction are zero.  The scatter may have been reduced from a mode of full_size.  The memo's key
 * must identify the scatter and full_size.
 */
extern void find_discriminants(const Scatter *scatter, int32_t full_size, const ModeGoal *goal,
                               Memo memo, float *columns);

/* Adds a positive ridge to the diagonal, and more while it is indefinite.  Returns L. */
extern const double *cholesky_with_ridge(double *matrix, int32_t size, double ridge);

#endif
