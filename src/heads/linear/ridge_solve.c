/*
 * ridge_solve.c
 *	  Solves a ridge's system for a given penalty.
 *
 * Once M = G + alpha I is factored and M x0 = b is solved, the penalty alpha + d has the system
 *
 *		(I + d M^-1) x = x0
 *
 * whose eigenvalues lie between 1 and the ratio of the two penalties.  Chebyshev's iteration solves
 * that in a few passes over the factor, which for few columns is far less work than another factor.
 * Without it, mts_fit on 7,000 rows or more takes 1.2 to 1.5 times as long.
 */
#include "heads/linear/ridge_solve.h"

#include <math.h>
#include <string.h>

#include "base/array_kernels.h"
#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/*
 * The ratio k of the two penalties is the condition number of that system.  After n iterations the
 * error of x has shrunk by about 2 exp(-2 n / sqrt(k)), which is 0.4% for n = 3.1 sqrt(k).
 */
#define ITERATIONS_PER_ROOT 3.1

/*
 * In units of the order squared, an iteration costs 1 for each column, and this to load the factor.
 */
#define READING_COST 5

/* In the same unit, a factorisation costs at least this much times the order. */
#define FACTORING_COST (1.0 / 9)

void
ridge_matrix(const RidgeSystem *system, double alpha, double *matrix)
{
	for (int64_t i = 0; i < system->order; i++)
	{
		double *row = memmove(matrix + i * system->order, system->gram + i * system->gram_stride,
		                      (i + 1) * sizeof(double));

		for (int64_t j = 0; system->shift != NULL && j <= i; j++)
			row[j] -= system->shift[i] * system->shift[j];
		row[i] += alpha;
		check_cancel();
	}
}

static int64_t
triangle_size(int64_t order)
{
	return order * (order + 1) / 2;
}

double *
ridge_solve(const RidgeSystem *system, double alpha, double *factor)
{
	const int32_t m = system->order;
	double *solution = mem_copy(system->sides, system->n_columns, m * sizeof(double));

	ridge_matrix(system, alpha, factor);
	if (!linalg_cholesky(m, factor))
		raise_error(ERROR_OUT_OF_RANGE, "Look for extreme values in the series.",
		            "the ridge's system of order %d cannot be solved with a penalty of %g", m,
		            alpha);
	for (int64_t k = 0; k < system->n_columns; k += SIDES_PER_CALL)
	{
		const int32_t count = (int32_t) LESSER(SIDES_PER_CALL, system->n_columns - k);

		linalg_solve_lower(AS_IS, m, factor, m, count, solution + k * m, m);
		linalg_solve_lower(TRANSPOSED, m, factor, m, count, solution + k * m, m);
		check_cancel();
	}
	return solution;
}

RidgeSolver
ridge_solver_create(const RidgeSystem *system)
{
	return (RidgeSolver){system, 0, NEW_ARRAY(triangle_size(system->order), float),
	                     NEW_ARRAY((size_t) system->n_columns * system->order, double)};
}

/* x = M^-1 b for each column.  Each row of the factor serves all of them while it is at hand. */
static void
apply_inverse(const RidgeSolver *solver, const double *b, float *x)
{
	const ArrayKernels *kernels = array_kernels();
	const int32_t m = solver->system->order;
	const int64_t size = (int64_t) solver->system->n_columns * m;

	for (int32_t i = 0; i < m; i++)
	{
		const float *row = solver->factor + triangle_size(i);

		for (int64_t start = 0; start < size; start += m)
		{
			float known;

			kernels->dots(row, 1, x + start, i, &known);
			x[start + i] = (float) (b[start + i] - known) / row[i];
		}
		check_cancel();
	}
	for (int32_t i = m - 1; i >= 0; i--)
	{
		const float *row = solver->factor + triangle_size(i);

		for (int64_t start = 0; start < size; start += m)
		{
			x[start + i] /= row[i];
			kernels->add_multiple(-x[start + i], row, i, x + start);
		}
		check_cancel();
	}
}

static double *
iterate(const RidgeSolver *solver, double alpha, int32_t n_iterations)
{
	const int64_t size = (int64_t) solver->system->n_columns * solver->system->order;
	const double d = alpha - solver->alpha;
	const double center = (alpha / solver->alpha + 1) / 2;
	const double radius = fabs(center - 1);
	double *x = mem_copy(solver->solution, size, sizeof(double));
	double *residual = mem_copy(x, size, sizeof(double));
	double *step = mem_copy(x, size, sizeof(double)); /* the first leads from 0 to x0 */
	float *inverse = NEW_ARRAY(size, float);
	double rho = radius / center;

	for (int32_t iteration = 0; iteration < n_iterations; iteration++)
	{
		const double next_rho = iteration == 0 ? rho : 1 / (2 * center / radius - rho);
		const double momentum = iteration == 0 ? 0 : next_rho * rho;
		const double rate = iteration == 0 ? 1 / center : 2 * next_rho / radius;

		apply_inverse(solver, step, inverse);
		for (int64_t at = 0; at < size; at++)
		{
			residual[at] -= step[at] + d * inverse[at];
			step[at] = momentum * step[at] + rate * residual[at];
			x[at] += step[at];
		}
		rho = next_rho;
	}
	return x;
}

static void
refactor(RidgeSolver *solver, double alpha)
{
	MemoryScope *scope = scope_enter();
	const int64_t m = solver->system->order;
	double *factor = NEW_ARRAY(m * m, double);

	solver->alpha = alpha;
	memcpy(solver->solution, ridge_solve(solver->system, alpha, factor),
	       solver->system->n_columns * m * sizeof(double));
	for (int64_t i = 0; i < m; i++)
	{
		float *row = solver->factor + triangle_size(i);

		for (int64_t j = 0; j <= i; j++)
			row[j] = (float) factor[i * m + j];
		check_cancel();
	}
	scope_leave(scope);
}

const double *
ridge_solve_approximately(RidgeSolver *solver, double alpha)
{
	const RidgeSystem *system = solver->system;

	if (solver->alpha > 0 && system->order > MAX_EIGEN_ORDER)
	{
		const double ratio = GREATER(alpha / solver->alpha, solver->alpha / alpha);
		const double n_iterations = ceil(ITERATIONS_PER_ROOT * sqrt(ratio));

		if (n_iterations * (system->n_columns + READING_COST) < FACTORING_COST * system->order)
			return iterate(solver, alpha, (int32_t) n_iterations);
	}
	refactor(solver, alpha);
	return solver->solution;
}
