/*
 * subspace.h
 *	  The steps of subspace iteration, which finds a few leading eigenvectors of a large matrix.
 */
#ifndef MTS_CLUSTERS_SUBSPACE_H
#define MTS_CLUSTERS_SUBSPACE_H

#include "base/random.h"

/* The vectors that are iterated beyond the wanted ones, so that the last of those converge too. */
#define SPARE_VECTORS 10

/* A row-major matrix whose columns are the vectors. */
typedef struct Subspace
{
	int32_t order;
	int32_t width; /* at most MAX_EIGEN_ORDER */
	double *values;
} Subspace;

extern Subspace subspace_zeros(int32_t order, int32_t width);
extern Subspace subspace_random(int32_t order, int32_t width, Random *random);

/* A vector that depends on the others becomes zero. */
extern void subspace_orthonormalize(const Subspace *basis);

/*
 * The Rayleigh-Ritz step.  Given an orthonormal basis and the matrix times it, turns the basis into
 * the best eigenvectors that it spans, and returns their eigenvalues, the greatest first.
 */
extern double *subspace_diagonalize(const Subspace *basis, const Subspace *image);

#endif
