/*
 * ridge_penalty.h
 *	  Chooses a ridge's penalty, whichever Gram matrix that is built on.
 */
#ifndef MTS_RIDGE_PENALTY_H
#define MTS_RIDGE_PENALTY_H

#include "heads/linear/ridge_solve.h"

typedef struct RidgeChoice
{
	double alpha;
	double *scores;   /* n_checked by n_columns, each from a fit without that row */
	double *solution; /* n_columns by order */
} RidgeChoice;

/* scores = basis solution', for the system's checked rows. */
extern void ridge_score_rows(const RidgeSystem *system, const double *basis, int32_t stride,
                             const double *solution, double *scores);

/* By exact leave-one-out error.  The checked rows are among the n_rows of the system. */
extern RidgeChoice ridge_choose_by_leave_one_out(const RidgeSystem *system, int32_t n_rows);

/* By the error on checked rows that the system was built without.  It gives no solution. */
extern RidgeChoice ridge_choose_by_hold_out(const RidgeSystem *system);

/* The leave-one-out scores under one penalty. */
extern void ridge_leave_one_out(const RidgeSystem *system, int32_t n_rows, double alpha,
                                double *scores);

#endif
