/*
 * ridge_penalty.c
 *	  Chooses a ridge's penalty.
 *
 * With G = V diag(e) V', one decomposition serves every alpha: a row with coordinates u = V'z has
 * the fitted scores f = sum of u (V'b) / (e + alpha), and the leverage
 * h = 1/n + sum of u^2 / (e + alpha).  Left out, it would score y - (y - f) / (1 - h).
 *
 * A decomposition cannot be cancelled, so a large system is solved for each of a few penalties,
 * which are judged on rows held out.
 */
#include "heads/linear/ridge_penalty.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array_kernels.h"
#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* Powers of ten.  A row's standardised features have a mean square length of 1. */
#define MIN_LOG_ALPHA (-6)
#define MAX_LOG_ALPHA 3
#define FIRST_LOG_ALPHA (-1)
#define STEPS_PER_DECADE 2

static double
squared_error(const RidgeSystem *system, const double *scores)
{
	double squares = 0;

	for (int64_t i = 0; i < (int64_t) system->n_checked * system->n_columns; i++)
		squares += (scores[i] - system->targets[i]) * (scores[i] - system->targets[i]);
	return squares;
}

void
ridge_score_rows(const RidgeSystem *system, const double *basis, int32_t stride,
                 const double *solution, double *scores)
{
	for (int64_t k = 0; k < system->n_columns; k += SIDES_PER_CALL)
	{
		linalg_dgemm(AS_IS, TRANSPOSED, system->n_checked,
		             (int32_t) LESSER(SIDES_PER_CALL, system->n_columns - k), system->order, 1,
		             basis, stride, solution + k * system->order, system->order, 0, scores + k,
		             system->n_columns);
		check_cancel();
	}
}

typedef struct Eigensystem
{
	double *values;
	double *vectors;
	double *sides;       /* n_columns by order: V'b */
	double *coordinates; /* n_checked by order: V'z */
} Eigensystem;

static Eigensystem
decompose(const RidgeSystem *system)
{
	const int32_t m = system->order;
	Eigensystem eigen = {NEW_ARRAY(m, double), NEW_ZEROS((size_t) m * m, double),
	                     NEW_ARRAY((size_t) system->n_columns * m, double),
	                     NEW_ARRAY((size_t) system->n_checked * m, double)};

	ridge_matrix(system, 0, eigen.vectors);
	linalg_eigen(m, eigen.vectors, eigen.values);
	for (int32_t j = 0; j < m; j++)
		eigen.values[j] = GREATER(eigen.values[j], 0);
	linalg_dgemm(AS_IS, TRANSPOSED, system->n_columns, m, m, 1, system->sides, m, eigen.vectors, m,
	             0, eigen.sides, m);
	if (system->basis != NULL)
		linalg_dgemm(AS_IS, TRANSPOSED, system->n_checked, m, m, 1, system->basis,
		             system->basis_stride, eigen.vectors, m, 0, eigen.coordinates, m);
	else
		for (int64_t i = 0; i < m; i++)
			for (int64_t j = 0; j < m; j++)
				eigen.coordinates[i * m + j] = eigen.vectors[j * m + i];
	return eigen;
}

/*
 * Where the basis is G itself, a row's coordinates are the vectors' own entries, and each term of
 * f and h has the further factor e.
 */
static void
leave_one_out(const RidgeSystem *system, const Eigensystem *eigen, int32_t n_rows, double alpha,
              double *scores)
{
	MemoryScope *scope = scope_enter();
	const int64_t m = system->order;
	double *shrinks = NEW_ARRAY(m, double);
	double *shrunk = NEW_ARRAY(system->n_columns * m, double);

	for (int64_t j = 0; j < m; j++)
		shrinks[j] = (system->basis == NULL ? eigen->values[j] : 1) / (eigen->values[j] + alpha);
	for (int64_t k = 0; k < system->n_columns; k++)
		for (int64_t j = 0; j < m; j++)
			shrunk[k * m + j] = eigen->sides[k * m + j] * shrinks[j];
	ridge_score_rows(system, eigen->coordinates, (int32_t) m, shrunk, scores);

	for (int64_t i = 0; i < system->n_checked; i++)
	{
		const double leverage =
		    1.0 / n_rows +
		    array_kernels()->weighted_squares(eigen->coordinates + i * m, shrinks, (int32_t) m);
		const double inflation = 1 / GREATER(1 - leverage, 1e-12);

		for (int64_t at = i * system->n_columns; at < (i + 1) * system->n_columns; at++)
			scores[at] = system->targets[at] - (system->targets[at] - scores[at]) * inflation;
	}
	scope_leave(scope);
}

void
ridge_leave_one_out(const RidgeSystem *system, int32_t n_rows, double alpha, double *scores)
{
	MemoryScope *scope = scope_enter();
	const Eigensystem eigen = decompose(system);

	leave_one_out(system, &eigen, n_rows, alpha, scores);
	scope_leave(scope);
}

RidgeChoice
ridge_choose_by_leave_one_out(const RidgeSystem *system, int32_t n_rows)
{
	const int32_t m = system->order;
	const size_t n_scores = (size_t) system->n_checked * system->n_columns;
	RidgeChoice choice = {0, NEW_ARRAY(n_scores, double),
	                      NEW_ARRAY((size_t) system->n_columns * m, double)};
	MemoryScope *scope = scope_enter();
	const Eigensystem eigen = decompose(system);
	double *scores = NEW_ARRAY(n_scores, double);
	double least = 0;

	/* From the least penalty up, and only for a real gain: two rows score alike at any penalty. */
	for (int32_t step = MIN_LOG_ALPHA * STEPS_PER_DECADE; step <= MAX_LOG_ALPHA * STEPS_PER_DECADE;
	     step++)
	{
		const double alpha = pow(10, (double) step / STEPS_PER_DECADE);

		leave_one_out(system, &eigen, n_rows, alpha, scores);

		const double error = squared_error(system, scores);

		if (choice.alpha == 0 || error < least * (1 - 1e-5))
		{
			least = error;
			choice.alpha = alpha;
			memcpy(choice.scores, scores, n_scores * sizeof(double));
		}
	}

	for (int64_t at = 0; at < (int64_t) system->n_columns * m; at++)
		eigen.sides[at] /= eigen.values[at % m] + choice.alpha;
	linalg_dgemm(AS_IS, AS_IS, system->n_columns, m, m, 1, eigen.sides, m, eigen.vectors, m, 0,
	             choice.solution, m);
	scope_leave(scope);
	return choice;
}

/* Keeps the penalty if its error is the least so far. */
static bool
try_penalty(RidgeSolver *solver, int32_t log_alpha, RidgeChoice *choice, double *least)
{
	const RidgeSystem *system = solver->system;
	const size_t n_scores = (size_t) system->n_checked * system->n_columns;
	const double alpha = pow(10, log_alpha);
	MemoryScope *scope = scope_enter();
	double *scores = NEW_ARRAY(n_scores, double);

	host_progress("choosing the penalty",
	              (double) abs(log_alpha - FIRST_LOG_ALPHA) / (MAX_LOG_ALPHA - MIN_LOG_ALPHA));
	ridge_score_rows(system, system->basis, system->basis_stride,
	                 ridge_solve_approximately(solver, alpha), scores);

	const double error = squared_error(system, scores);
	const bool better = choice->alpha == 0 || error < *least * (1 - 1e-3);

	if (better)
	{
		*least = error;
		choice->alpha = alpha;
		memcpy(choice->scores, scores, n_scores * sizeof(double));
	}
	scope_leave(scope);
	return better;
}

/* Walks downhill from a typical penalty, a decade at a time. */
RidgeChoice
ridge_choose_by_hold_out(const RidgeSystem *system)
{
	RidgeChoice choice = {0, NEW_ARRAY((size_t) system->n_checked * system->n_columns, double)};
	MemoryScope *scope = scope_enter();
	RidgeSolver solver = ridge_solver_create(system);
	double least = 0;
	int32_t log_alpha = FIRST_LOG_ALPHA;

	while (log_alpha >= MIN_LOG_ALPHA && try_penalty(&solver, log_alpha, &choice, &least))
		log_alpha--;
	if (log_alpha == FIRST_LOG_ALPHA - 1)
		for (log_alpha = FIRST_LOG_ALPHA + 1; log_alpha <= MAX_LOG_ALPHA; log_alpha++)
			if (!try_penalty(&solver, log_alpha, &choice, &least))
				break;
	scope_leave(scope);
	return choice;
}
