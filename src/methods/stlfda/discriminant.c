/*
 * discriminant.c
 *	  Maximises b' S_b b / b' S_w b, over all vectors b or over sparse ones.
 *
 * With S_w = L L', the dense columns B are the leading eigenvectors A of L^-1 S_b L'^-1, times
 * L'^-1.  Sparse ones start there, and two steps alternate:
 *
 *	1. each b minimises b' (S_b + lambda S_w) b - 2 b' S_b L'^-1 a + mu |b|_1, an elastic net;
 *	2. A = U V', where L^-1 S_b B = U D V', which solves a Procrustes problem.
 *
 * With mu = 0 the dense columns are a fixed point.  In memory, each column is a row.
 */
#include "methods/stlfda/discriminant.h"

#include <math.h>
#include <string.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "methods/stlfda/elastic_net.h"

/* The scatter is summed in floats, so a smaller share of it is rounding error. */
#define NOISE_SHARE 1e-6

/* Where the rows of each class are equal, the ridge is measured by this share of S_b instead. */
#define MIN_WITHIN_SHARE 1e-3

#define MAX_ALTERNATIONS 6

/* The alternation ends once every column's cosine with its last value is this close to 1. */
#define TOLERANCE 1e-3

typedef struct Pencil
{
	int32_t size;
	const double *between;
	const double *within; /* with its ridge */
	const double *lower;  /* L */
} Pencil;

static double
dot(const double *a, const double *b, int32_t size)
{
	double sum = 0;

	for (int32_t i = 0; i < size; i++)
		sum += a[i] * b[i];
	return sum;
}

/* Multiplies count columns by a symmetric matrix. */
static void
multiply(const double *matrix, int32_t size, const double *columns, int32_t count, double *products)
{
	linalg_dgemm(AS_IS, AS_IS, count, size, size, 1, columns, size, matrix, size, 0, products,
	             size);
}

/* b' M b for each column b. */
static double *
quadratic_forms(const double *matrix, int32_t size, const double *columns, int32_t count)
{
	double *products = NEW_ARRAY((size_t) count * size, double);
	double *forms = NEW_ARRAY(count, double);

	multiply(matrix, size, columns, count, products);
	for (int64_t j = 0; j < count; j++)
		forms[j] = dot(columns + j * size, products + j * size, size);
	return forms;
}

const double *
cholesky_with_ridge(double *matrix, int32_t size, double ridge)
{
	const size_t count = (size_t) size * size;
	double *lower = NEW_ARRAY(count, double);

	ASSERT(ridge != 0); /* or the loop might never end */
	do
	{
		if (!isfinite(ridge))
			raise_error(ERROR_OUT_OF_RANGE, "Look for extreme values in the series.",
			            "a scatter matrix of order %d has overflowed", size);
		for (int64_t i = 0; i < size; i++)
			matrix[i * size + i] += ridge;
		memcpy(lower, matrix, count * sizeof(double));
		ridge *= 10;
	} while (!linalg_cholesky(size, lower));
	return lower;
}

/* The rows of A and then, as one more row, their eigenvalues in ascending order. */
static double *
whitened_eigenvectors(const Pencil *pencil, Memo memo)
{
	const int32_t size = pencil->size;
	const size_t count = (size_t) size * size;
	double *whitened = NEW_ARRAY(count + size, double);

	if (memo_recall(memo, whitened, (count + size) * sizeof(double)))
		return whitened;

	double *half = mem_copy(pencil->between, count, sizeof(double));

	linalg_solve_lower(AS_IS, size, pencil->lower, size, size, half, size);
	for (int64_t i = 0; i < size; i++)
		for (int64_t j = 0; j < size; j++)
			whitened[i * size + j] = half[j * size + i];
	linalg_solve_lower(AS_IS, size, pencil->lower, size, size, whitened, size);
	linalg_eigen(size, whitened, whitened + count);
	memo_keep(memo, whitened, (count + size) * sizeof(double));
	return whitened;
}

/* Fills up to dims generalised eigenvectors, and returns how many are more than rounding error. */
static int32_t
find_dense(const Pencil *pencil, int32_t dims, Memo memo, double *columns, double *ratios)
{
	const int32_t size = pencil->size;
	const double noise = NOISE_SHARE * linalg_trace(pencil->between, size);
	double *whitened = whitened_eigenvectors(pencil, memo);
	const double *values = whitened + (int64_t) size * size;
	int32_t count = 0;
	const int32_t last = GREATER(size - dims, 0);

	linalg_solve_lower(TRANSPOSED, size, pencil->lower, size, size - last,
	                   whitened + (int64_t) last * size, size);
	for (int64_t i = size - 1; i >= last; i--)
	{
		const double *vector = whitened + i * size;

		if (values[i] > noise * dot(vector, vector, size))
		{
			memcpy(columns + (int64_t) count * size, vector, size * sizeof(double));
			ratios[count++] = values[i];
		}
	}
	return count;
}

/* Step 2.  Sets the directions, which are the columns of L'^-1 A. */
static void
solve_procrustes(const Pencil *pencil, const double *columns, int32_t count, double *directions)
{
	const int32_t size = pencil->size;
	double *u = NEW_ARRAY((size_t) count * count, double);
	double *values = NEW_ARRAY(count, double);
	double *vt = NEW_ARRAY((size_t) count * size, double);

	multiply(pencil->between, size, columns, count, directions);
	linalg_solve_lower(AS_IS, size, pencil->lower, size, count, directions, size);
	linalg_svd(count, size, directions, u, values, vt);
	linalg_dgemm(AS_IS, AS_IS, count, size, count, 1, u, count, vt, size, 0, directions, size);
	linalg_solve_lower(TRANSPOSED, size, pencil->lower, size, count, directions, size);
}

/* Step 1.  Returns whether the columns have converged. */
static bool
solve_elastic_nets(const Pencil *pencil, ElasticNet *net, const double *directions, int32_t count,
                   double *columns)
{
	const int32_t size = pencil->size;
	double *targets = NEW_ARRAY((size_t) count * size, double);
	double *fresh = NEW_ARRAY(size, double);
	bool converged = true;

	multiply(pencil->between, size, directions, count, targets);
	for (int64_t j = 0; j < count; j++)
	{
		double *target = targets + j * size;
		double *column = columns + j * size;

		for (int32_t i = 0; i < size; i++)
			target[i] *= 1 - TIE_BREAK * i;
		elastic_net_solve(net, target, fresh);
		converged &= dot(fresh, column, size) >=
		             (1 - TOLERANCE) * sqrt(dot(fresh, fresh, size) * dot(column, column, size));
		memcpy(column, fresh, size * sizeof(double));
	}
	return converged;
}

static void
make_sparse(const Pencil *pencil, double lambda, int32_t sparsity, int32_t count, double *columns)
{
	const int64_t size = pencil->size;
	double *gram = NEW_ARRAY(size * size, double);
	double *directions = mem_copy(columns, count * size, sizeof(double));
	ElasticNet *net = elastic_net_create(gram, pencil->size, sparsity);

	for (int64_t i = 0; i < size * size; i++)
		gram[i] = pencil->between[i] + lambda * pencil->within[i];
	for (int32_t round = 1;
	     !solve_elastic_nets(pencil, net, directions, count, columns) && round < MAX_ALTERNATIONS;
	     round++)
		solve_procrustes(pencil, columns, count, directions);
}

/*
 * An eigenvector's sign is arbitrary, so choose the one that makes its first large entry positive.
 * The threshold is irrational, so that no entry of a regular pattern lies exactly on it.
 */
static double
orientation(const double *column, int32_t size)
{
	const double mean_square = dot(column, column, size) / size;
	int32_t first = 0;

	while (first < size - 1 && column[first] * column[first] < mean_square / M_PI)
		first++;
	return copysign(1, column[first]);
}

/*
 * A weighted column is Sugiyama's: of length 1 under S_w, times the root of its Fisher ratio.  All
 * are then scaled alike, so that the longest has length 1.
 */
static void
scale_columns(const Pencil *pencil, const double *columns, int32_t count, bool weighted,
              float *scaled)
{
	const int32_t size = pencil->size;
	const double *between = quadratic_forms(pencil->between, size, columns, count);
	const double *within = quadratic_forms(pencil->within, size, columns, count);
	double *gains = NEW_ZEROS(count, double);
	double longest = 0;

	for (int64_t j = 0; j < count; j++)
	{
		const double length = sqrt(dot(columns + j * size, columns + j * size, size));

		if (between[j] > 0)
			gains[j] = weighted ? sqrt(between[j]) / within[j] : 1 / length;
		longest = GREATER(longest, gains[j] * length);
	}
	for (int64_t j = 0; j < count && longest > 0; j++)
	{
		const double gain = orientation(columns + j * size, size) * gains[j] / longest;

		for (int64_t at = j * size; at < (j + 1) * size; at++)
			scaled[at] = (float) (gain * columns[at]);
	}
}

void
find_discriminants(const Scatter *scatter, int32_t full_size, const ModeGoal *goal, Memo memo,
                   float *columns)
{
	const int32_t size = scatter->size;
	const double separation = linalg_trace(scatter->between, size);

	memset(columns, 0, (size_t) goal->dims * size * sizeof(float));
	if (!(separation > 0))
		return;

	const double spread = fmax(linalg_trace(scatter->within, size), MIN_WITHIN_SHARE * separation);
	const double ridge = fmax(goal->regularization, NOISE_SHARE) * spread / full_size;
	double *within = mem_copy(scatter->within, (size_t) size * size, sizeof(double));
	const Pencil pencil = {size, scatter->between, within,
	                       cholesky_with_ridge(within, size, ridge)};
	double *found = NEW_ARRAY((size_t) goal->dims * size, double);
	double *ratios = NEW_ARRAY(goal->dims, double);
	const int32_t count = find_dense(&pencil, goal->dims, memo_given(memo, ridge), found, ratios);

	if (count == 0)
		return;

	/* The leading ratio, as lambda, puts the two terms of the elastic net on one scale. */
	if (goal->sparsity > 0 && goal->sparsity < size)
		make_sparse(&pencil, ratios[0], goal->sparsity, count, found);
	scale_columns(&pencil, found, count, goal->weighted, columns);
}
