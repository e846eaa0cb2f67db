/*
 * graph.c
 *	  The leading eigenvectors of D^-1/2 W D^-1/2, where W has the weights of a graph and D the
 *	  degrees.
 *
 * An edge to a near neighbour weighs 1/2, and 1 if it is mutual.  Those edges alone may leave more
 * separate pieces than there are to be clusters, and would not say which belong together.  So every
 * two points also have a faint edge, in proportion to 1 + cos / 2 of the angle between them.  That
 * part of W has a low rank, and is held as its factor.
 */
#include "methods/clusters/graph.h"

#include <math.h>

#include "base/array_kernels.h"
#include "base/error.h"
#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* What a point's faint edges weigh together, as a share of those to its neighbours. */
#define FAINT_SHARE 0.05

/* If the vectors would be this share of all there are, it is quicker to solve for all at once. */
#define DENSE_SHARE 0.25

#define FILTER_DEGREE 8
#define MAX_ROUNDS 12

/* The iteration ends when no wanted eigenvalue of the Laplacian changes by this share. */
#define TOLERANCE 1e-3

typedef struct NeighbourGraph
{
	int32_t n_points;
	int32_t n_neighbours;
	const int32_t *neighbours; /* n_points by n_neighbours */
	Subspace factor;           /* F, where the faint edges are F F' */
	double *gains;             /* D^-1/2 */
} NeighbourGraph;

/* Of points that are equally near, the earlier is taken. */
static void
list_nearest(const float *squares, int32_t count, int32_t own, int32_t n_nearest, int32_t *nearest)
{
	float limit = INFINITY;

	for (int32_t other = 0, n_listed = 0; other < count; other++)
	{
		if (squares[other] >= limit || other == own)
			continue;

		int32_t at = n_listed < n_nearest ? n_listed++ : n_nearest - 1;

		for (; at > 0 && squares[nearest[at - 1]] > squares[other]; at--)
			nearest[at] = nearest[at - 1];
		nearest[at] = other;
		if (n_listed == n_nearest)
			limit = squares[nearest[n_nearest - 1]];
	}
}

static const int32_t *
find_neighbours(const Points *points, int32_t n_neighbours)
{
	int32_t *neighbours = NEW_ZEROS((size_t) points->count * n_neighbours, int32_t);
	float *squares = NEW_ARRAY(points->count, float);

	for (int32_t i = 0; i < points->count; i++)
	{
		array_kernels()->distances(points->values, points->count, point_at(points, i), points->dims,
		                           squares);
		list_nearest(squares, points->count, i, n_neighbours,
		             neighbours + (int64_t) i * n_neighbours);
		check_cancel();
	}
	return neighbours;
}

static Subspace
faint_factor(const Points *points, int32_t n_neighbours)
{
	const Subspace factor = subspace_zeros(points->count, points->dims + 1);
	const double unit = sqrt(FAINT_SHARE * n_neighbours / points->count);

	for (int64_t i = 0; i < points->count; i++)
	{
		const float *point = point_at(points, i);
		double *row = factor.values + i * factor.width;
		float square;

		array_kernels()->dots(point, 1, point, points->dims, &square);
		for (int32_t d = 0; d < points->dims && square > 0; d++)
			row[d] = unit * point[d] / sqrt(2.0 * square);
		row[points->dims] = unit;
	}
	return factor;
}

static inline void
add_both_ways(double weight, int32_t width, const double *x_own, const double *x_other,
              double *restrict y_own, double *restrict y_other)
{
	for (int32_t j = 0; j < width; j++)
	{
		y_own[j] += weight * x_other[j];
		y_other[j] += weight * x_own[j];
	}
}

/* y = scale * A x + keep * y, where A is the normalised matrix. */
static void
multiply(const NeighbourGraph *graph, double scale, const Subspace *x, double keep,
         const Subspace *y)
{
	const Subspace *factor = &graph->factor;
	const int32_t width = x->width;
	const Subspace inner = subspace_zeros(factor->width, width);

	linalg_dgemm(TRANSPOSED, AS_IS, factor->width, width, x->order, 1, factor->values,
	             factor->width, x->values, width, 0, inner.values, width);
	linalg_dgemm(AS_IS, AS_IS, x->order, width, factor->width, scale, factor->values, factor->width,
	             inner.values, width, keep, y->values, width);
	mem_free(inner.values);
	for (int64_t i = 0; i < graph->n_points; i++)
		for (int32_t e = 0; e < graph->n_neighbours; e++)
		{
			const int64_t other = graph->neighbours[i * graph->n_neighbours + e];

			add_both_ways(scale * graph->gains[i] * graph->gains[other] / 2, width,
			              x->values + i * width, x->values + other * width, y->values + i * width,
			              y->values + other * width);
		}
	check_cancel();
}

/* The degrees are W times a vector of ones.  The factor takes its share of the normalisation. */
static NeighbourGraph
build_graph(const Points *points, int32_t n_neighbours)
{
	const int32_t n = points->count;
	const NeighbourGraph graph = {n, n_neighbours, find_neighbours(points, n_neighbours),
	                              faint_factor(points, n_neighbours), NEW_ARRAY(n, double)};
	const Subspace degrees = subspace_zeros(n, 1);

	for (int32_t i = 0; i < n; i++)
		graph.gains[i] = 1;
	multiply(&graph, 1, &(Subspace){n, 1, graph.gains}, 0, &degrees);
	for (int64_t i = 0; i < n; i++)
	{
		graph.gains[i] = 1 / sqrt(degrees.values[i]);
		for (int32_t d = 0; d < graph.factor.width; d++)
			graph.factor.values[i * graph.factor.width + d] *= graph.gains[i];
	}
	return graph;
}

/*
 * Multiplies basis by a Chebyshev polynomial of the matrix, which is within 1 for the eigenvalues
 * from -1 to cutoff and grows as fast as any can above (Zhou, Saad, Tiago and Chelikowsky, 2006).
 */
static void
amplify_above(const NeighbourGraph *graph, double cutoff, const Subspace *basis,
              const Subspace *spare)
{
	const double middle = (cutoff - 1) / 2;
	const double radius = (cutoff + 1) / 2;

	_Static_assert(FILTER_DEGREE % 2 == 0, "the last term must land in basis");
	for (int32_t degree = 1; degree <= FILTER_DEGREE; degree++)
	{
		const Subspace *x = degree % 2 == 1 ? basis : spare;
		const Subspace *y = degree % 2 == 1 ? spare : basis;
		const double scale = (degree == 1 ? 1 : 2) / radius;

		multiply(graph, scale, x, degree == 1 ? 0 : -1, y);
		for (int32_t at = 0; at < x->order * x->width; at++)
			y->values[at] -= scale * middle * x->values[at];
	}
}

static GraphSpectrum
estimate_spectrum(const NeighbourGraph *graph, const Subspace *basis, const Subspace *spare)
{
	multiply(graph, 1, basis, 0, spare);

	double *eigenvalues = subspace_diagonalize(basis, spare);

	for (int32_t j = 0; j < basis->width; j++)
		eigenvalues[j] = 1 - eigenvalues[j];
	return (GraphSpectrum){*basis, eigenvalues};
}

static GraphSpectrum
whole_spectrum(const NeighbourGraph *graph)
{
	const int32_t n = graph->n_points;
	const Subspace basis = subspace_zeros(n, n);
	const Subspace spare = subspace_zeros(n, n);

	for (int32_t i = 0; i < n; i++)
		basis.values[i * n + i] = 1;
	return estimate_spectrum(graph, &basis, &spare);
}

GraphSpectrum
graph_spectrum(const Points *points, int32_t n_neighbours, int32_t count, Random *random)
{
	ASSERT(n_neighbours >= 1 && n_neighbours < points->count);

	const NeighbourGraph graph = build_graph(points, n_neighbours);
	const int32_t width = count + SPARE_VECTORS;

	if (width >= DENSE_SHARE * points->count)
		return whole_spectrum(&graph);

	const Subspace basis = subspace_random(points->count, width, random);
	const Subspace spare = subspace_zeros(points->count, width);
	GraphSpectrum spectrum = {0};
	bool settled = false;

	for (int32_t round = 0; round < MAX_ROUNDS && !settled; round++)
	{
		const double *before = spectrum.eigenvalues;

		/* The cutoff stays below the band in which separate pieces of the graph have theirs. */
		amplify_above(&graph, round == 0 ? 0 : CLAMP(1 - before[width - 1], 0, 1 - 2 * FAINT_SHARE),
		              &basis, &spare);
		subspace_orthonormalize(&basis);
		spectrum = estimate_spectrum(&graph, &basis, &spare);
		settled = round > 0;
		for (int32_t j = 1; j < count && settled; j++)
			settled = fabs(before[j] - spectrum.eigenvalues[j]) < TOLERANCE * before[j];
	}
	return spectrum;
}
