/*
 * ridge_penalty.h
 *	  Chooses a ridge's penalty and solves its system, whichever Gram matrix that is built on.
 */
#ifndef MTS_RIDGE_PENALTY_H
#define MTS_RIDGE_PENALTY_H

#include <stdint.h>

/*
 * (G + alpha I) x = b for each of n_columns right-hand sides, where G = gram - shift shift'.
 * A row whose line of basis is z gets the scores z x.  Everything is centred.
 */
typedef struct RidgeSystem
{
	int32_t order;
	int32_t n_columns;
	const double *gram; /* its lower triangle */
	int32_t gram_stride;
	const double *shift; /* or NULL */
	const double *sides; /* n_columns by order */

	/* The rows on which a penalty is judged. */
	int32_t n_checked;
	const double *basis; /* n_checked by order; NULL if it is G itself */
	int32_t basis_stride;
	const double *targets; /* n_checked by n_columns */
} RidgeSystem;

typedef struct RidgeChoice
{
	double alpha;
	double *scores;   /* n_checked by n_columns, each from a fit without that row */
	double *solution; /* n_columns by order */

	/* By leave-one-out only: the least eigenvalue of G + alpha I, but for the one that centring
	 * zeroes. */
	double stiffness;
} RidgeChoice;

/* By exact leave-one-out error.  The system was built from n_rows rows, the checked ones among
 * them. */
extern RidgeChoice ridge_choose_by_leave_one_out(const RidgeSystem *system, int32_t n_rows);

/* By the error on checked rows that the system was built without.  It gives no solution. */
extern RidgeChoice ridge_choose_by_hold_out(const RidgeSystem *system);

extern double *ridge_solve(const RidgeSystem *system, double alpha);

#endif
