/*
 * components.c
 *	  Principal components by subspace iteration (Halko, Martinsson and Tropp, 2011), and their
 *	  whitening within clusters, after which the nearest centre is the linear discriminant's answer.
 */
#include "methods/clusters/components.h"

#include <math.h>

#include "base/array_kernels.h"
#include "base/error.h"
#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "methods/clusters/subspace.h"

/* Only distances within the subspace matter, and they have settled by then. */
#define N_ITERATIONS 2

/* This share of the mean variance within clusters is added in every direction. */
#define SHRINKAGE 0.1

/* Against a total variance of 1, for clusters whose members are all equal. */
#define LEAST_VARIANCE 1e-6

/* image = Z' Z basis, where Z has the standardised rows. */
static void
multiply_by_scatter(const Design *design, const double *rows, const Subspace *basis,
                    const Subspace *image)
{
	const int32_t n = design->set->n_rows;
	const int32_t p = design->n_features;
	const int32_t width = basis->width;
	const Subspace scores = subspace_zeros(n, width);

	linalg_dgemm(AS_IS, AS_IS, n, width, p, 1, rows, p, basis->values, width, 0, scores.values,
	             width);
	check_cancel();
	linalg_dgemm(TRANSPOSED, AS_IS, p, width, n, 1, rows, p, scores.values, width, 0, image->values,
	             width);
	mem_free(scores.values);
}

Components
components_fit(const Design *design, Random *random)
{
	const int32_t n = design->set->n_rows;
	const int32_t p = design->n_features;
	const Points axes = points_zeros(LESSER(MAX_COMPONENTS, n - 1), p);
	MemoryScope *scope = scope_enter();
	const Subspace basis = subspace_random(p, axes.count + SPARE_VECTORS, random);
	const Subspace image = subspace_zeros(p, basis.width);
	double *rows = NEW_SCRATCH((size_t) n * p, double);

	design_read(design, indexes_below(n), n, 0, p, (Tile){p, NULL, rows});
	for (int32_t iteration = 0; iteration < N_ITERATIONS; iteration++)
	{
		multiply_by_scatter(design, rows, &basis, &basis);
		subspace_orthonormalize(&basis);
	}
	multiply_by_scatter(design, rows, &basis, &image);
	subspace_diagonalize(&basis, &image);
	for (int32_t d = 0; d < axes.count; d++)
		for (int32_t j = 0; j < p; j++)
			point_at(&axes, d)[j] = (float) (basis.values[j * basis.width + d] * design->gains[j]);
	scope_leave(scope);
	return (Components){design->means, design->deviations, design->limits, axes};
}

Points
components_project(const Components *components, const float *features, int32_t count)
{
	const Points *axes = &components->axes;
	const Points points = points_zeros(count, axes->count);
	float *offsets = NEW_ARRAY(axes->dims, float);

	for (int64_t i = 0; i < count; i++)
	{
		array_kernels()->deviate(features + i * axes->dims, components->means, components->limits,
		                         axes->dims, offsets);
		array_kernels()->dots(axes->values, axes->count, offsets, axes->dims, point_at(&points, i));
	}
	mem_free(offsets);
	return points;
}

/* Its lower triangle, after shrinkage. */
static double *
covariance_within(const Points *points, const Partition *partition)
{
	const int32_t m = points->dims;
	const Subspace offsets = subspace_zeros(points->count, m);
	double *covariance = NEW_ZEROS((size_t) m * m, double);

	for (int32_t i = 0; i < points->count; i++)
		for (int32_t d = 0; d < m; d++)
			offsets.values[i * m + d] =
			    point_at(points, i)[d] - point_at(&partition->centres, partition->clusters[i])[d];
	linalg_dsyrk(TRANSPOSED, m, points->count, 1.0 / points->count, offsets.values, m, 0,
	             covariance, m);

	const double trace = linalg_trace(covariance, m);

	for (int32_t d = 0; d < m; d++)
		covariance[d * m + d] += SHRINKAGE * trace / m + LEAST_VARIANCE;
	return covariance;
}

void
components_whiten(const Components *components, const Points *points, const Partition *partition)
{
	const Points *axes = &components->axes;
	const int32_t m = axes->count;
	MemoryScope *scope = scope_enter();
	double *lower = covariance_within(points, partition);
	const Subspace loadings = subspace_zeros(axes->dims, m);
	const bool is_definite = linalg_cholesky(m, lower);

	ASSERT(is_definite);
	for (int32_t d = 0; d < m; d++)
		for (int32_t j = 0; j < axes->dims; j++)
			loadings.values[j * m + d] = point_at(axes, d)[j];
	linalg_solve_lower(AS_IS, m, lower, m, axes->dims, loadings.values, m);
	for (int32_t d = 0; d < m; d++)
		for (int32_t j = 0; j < axes->dims; j++)
			point_at(axes, d)[j] = (float) loadings.values[j * m + d];
	scope_leave(scope);
}
