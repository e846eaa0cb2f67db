/*
 * subspace.c
 *	  The steps of subspace iteration (Saad, Numerical Methods for Large Eigenvalue Problems).
 *
 * LAPACK only meets matrices whose order is the number of vectors, so no call of it is long.
 */
#include "methods/clusters/subspace.h"

#include <math.h>

#include "base/error.h"
#include "base/linalg.h"
#include "base/memory.h"
#include "base/parallel.h"

/* An eigenvalue of a Gram matrix below this share of the greatest is rounding. */
#define LEAST_EIGENVALUE_SHARE 1e-14

Subspace
subspace_zeros(int32_t order, int32_t width)
{
	ASSERT(width >= 1 && width <= MAX_EIGEN_ORDER);
	return (Subspace){order, width, NEW_ZEROS((size_t) order * width, double)};
}

Subspace
subspace_random(int32_t order, int32_t width, Random *random)
{
	const Subspace basis = subspace_zeros(order, width);

	for (int32_t at = 0; at < order * width; at++)
		basis.values[at] = random_uniform(random) - 0.5;
	return basis;
}

double *
subspace_diagonalize(const Subspace *basis, const Subspace *image)
{
	const int32_t n = basis->order;
	const int32_t width = basis->width;
	double *eigenvalues = NEW_ARRAY(width, double);
	MemoryScope *scope = scope_enter();
	const Subspace small = subspace_zeros(width, width);
	const Subspace rotated = subspace_zeros(n, width);

	/* The matrix is negated, so that LAPACK's ascending order puts the greatest first. */
	linalg_dgemm(TRANSPOSED, AS_IS, width, width, n, -1, basis->values, width, image->values, width,
	             0, small.values, width);
	linalg_eigen(width, small.values, eigenvalues);
	check_cancel();
	linalg_dgemm(AS_IS, TRANSPOSED, n, width, width, 1, basis->values, width, small.values, width,
	             0, rotated.values, width);
	mem_copy_to(basis->values, rotated.values, sizeof(double) * n * width);
	scope_leave(scope);
	for (int32_t j = 0; j < width; j++)
		eigenvalues[j] = -eigenvalues[j];
	return eigenvalues;
}

/* The eigenvectors of its Gram matrix make a basis orthogonal, and their values give the norms. */
void
subspace_orthonormalize(const Subspace *basis)
{
	double *gains = subspace_diagonalize(basis, basis);
	const double least = LEAST_EIGENVALUE_SHARE * gains[0];

	for (int32_t j = 0; j < basis->width; j++)
		gains[j] = gains[j] > least ? 1 / sqrt(gains[j]) : 0;
	for (int64_t i = 0; i < basis->order; i++)
		for (int32_t j = 0; j < basis->width; j++)
			basis->values[i * basis->width + j] *= gains[j];
	mem_free(gains);
}
