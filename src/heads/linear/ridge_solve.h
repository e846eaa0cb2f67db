/*
 * ridge_solve.h
 *	  Solves a ridge's system for a given penalty, whichever Gram matrix that is built on.
 */
#ifndef MTS_RIDGE_SOLVE_H
#define MTS_RIDGE_SOLVE_H

#include <stdint.h>

/* Right-hand sides in one library call, so that it can be cancelled. */
#define SIDES_PER_CALL 64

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

/* Writes the lower triangle of G + alpha I. */
extern void ridge_matrix(const RidgeSystem *system, double alpha, double *matrix);

/* Gives n_columns by order.  factor is room for order by order, and may be the system's gram. */
extern double *ridge_solve(const RidgeSystem *system, double alpha, double *factor);

/* What is kept of the last factorisation, for the penalties near it. */
typedef struct RidgeSolver
{
	const RidgeSystem *system;
	double alpha;  /* 0 before the first */
	float *factor; /* its lower triangle, row after row */
	double *solution;
} RidgeSolver;

extern RidgeSolver ridge_solver_create(const RidgeSystem *system);

/* A solution that is close enough to judge the penalty by. */
extern const double *ridge_solve_approximately(RidgeSolver *solver, double alpha);

#endif
