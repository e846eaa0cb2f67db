/*
 * ridge_dual.c
 *	  The ridge for no more rows than features: w = Z' (Z Z' + alpha I)^-1 y.
 */
#include "heads/linear/ridge_forms.h"

#include <string.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "heads/linear/rounded.h"

#define TILE_FEATURES 256

static double *
transposed(const double *matrix, int32_t n_rows, int32_t width)
{
	double *result = NEW_ARRAY((size_t) n_rows * width, double);

	for (int64_t i = 0; i < n_rows; i++)
		for (int64_t j = 0; j < width; j++)
			result[j * n_rows + i] = matrix[i * width + j];
	return result;
}

/* Subtracts the means of rows and columns, which is what centring the features would do. */
static void
center_gram(double *gram, int64_t n)
{
	double *means = NEW_ZEROS(n, double);
	double overall = 0;

	for (int64_t i = 0; i < n; i++)
	{
		for (int64_t j = 0; j <= i; j++)
		{
			means[i] += gram[i * n + j];
			means[j] += j < i ? gram[i * n + j] : 0;
		}
		check_cancel();
	}
	for (int64_t i = 0; i < n; i++)
		overall += (means[i] /= (double) n) / (double) n;
	for (int64_t i = 0; i < n; i++)
	{
		for (int64_t j = 0; j <= i; j++)
			gram[i * n + j] += overall - means[i] - means[j];
		check_cancel();
	}
}

/* A tile of Z', rounded.  tile has room for as many floats. */
static void
round_features(const Design *design, const RowOrder *order, int32_t first, int32_t width,
               float *tile, Rounded *rounded)
{
	design_read(design, order->rows, order->count, first, width, (Tile){width, .floats = tile});
	rounded_fill(rounded, TRANSPOSED, tile, width, width);
}

double *
row_gram(const Design *design, const RowOrder *order, int32_t first, int32_t count)
{
	const int32_t n = order->count;
	double *gram = ridge_empty_gram(n);
	MemoryScope *scope = scope_enter();
	const bool rounds = ridge_rounds(order);
	const int32_t tile_width = rounds ? MAX_ROUNDED_ROWS : TILE_FEATURES;
	void *tile =
	    mem_alloc_scratch((size_t) n * tile_width, rounds ? sizeof(float) : sizeof(double));
	Rounded rounded = rounded_create(rounds ? n : 0);

	for (int32_t done = 0; done < count; done += tile_width)
	{
		const int32_t width = LESSER(tile_width, count - done);

		host_progress("fitting the ridge", (double) (first + done) / design->n_features);
		if (rounds)
		{
			round_features(design, order, first + done, width, tile, &rounded);
			rounded_add_gram(&rounded, gram);
		}
		else
		{
			design_read(design, order->rows, n, first + done, width,
			            (Tile){width, .doubles = tile});
			linalg_add_gram(AS_IS, n, width, 1, tile, width, gram, n);
		}
	}
	center_gram(gram, n);
	scope_leave(scope);
	return gram;
}

/* The system in which every row is both learned from and checked. */
static RidgeSystem
system_of_rows(const Design *design, const RowOrder *order, const double *gram, const double *means)
{
	const int32_t n = order->count;
	const double *targets = ridge_centered_targets(design, order->rows, n, means);

	return (RidgeSystem){.order = n,
	                     .n_columns = design->n_columns,
	                     .gram = gram,
	                     .gram_stride = n,
	                     .sides = transposed(targets, n, design->n_columns),
	                     .n_checked = n,
	                     .targets = targets};
}

RidgeChoice
solve_for_rows(const Design *design, const RowOrder *order, const double *gram, LinearFit *fit)
{
	const int32_t n = order->count;
	const int32_t n_kept = n - order->n_held_out;
	const int32_t n_columns = design->n_columns;
	double *means = ridge_target_means(design, order->rows, n);
	const RidgeSystem whole = system_of_rows(design, order, gram, means);
	const double *targets = whole.targets;
	RidgeChoice choice;

	if (order->n_held_out == 0)
		choice = ridge_choose_by_leave_one_out(&whole, n);
	else
	{
		RidgeSystem part = whole;

		part.order = n_kept;
		part.sides = transposed(targets, n_kept, n_columns);
		part.n_checked = order->n_held_out;
		part.basis = gram + (int64_t) n_kept * n;
		part.basis_stride = n;
		part.targets = targets + (int64_t) n_kept * n_columns;
		choice = ridge_choose_by_hold_out(&part);

		double *factor = NEW_ARRAY((size_t) n * n, double);

		choice.solution = ridge_solve(&whole, choice.alpha, factor);
		mem_free(factor);
	}
	fit->n_checked = order->n_held_out == 0 ? n : order->n_held_out;
	fit->checked = order->rows + n - fit->n_checked;
	fit->scores = choice.scores;
	fit->intercepts = means;
	ridge_shift_rows(fit->scores, fit->n_checked, n_columns, 1, means);
	return choice;
}

/* Completes a fit with w = Z'x, for the solution x. */
static void
weights_from_rows(const Design *design, const RowOrder *order, double *solution, LinearFit *fit)
{
	const int32_t n = order->count;
	const int32_t p = design->n_features;
	const int32_t n_columns = design->n_columns;
	const bool rounds = ridge_rounds(order);
	double *tile = NEW_ARRAY((size_t) n * TILE_FEATURES, double);
	float *unrounded = rounds ? NEW_ARRAY((size_t) n * MAX_ROUNDED_ROWS, float) : NULL;
	Rounded rounded = rounded_create(rounds ? n : 0);

	/* One more row of 1/n in x gives the features' means in the same product. */
	solution = mem_resize(solution, n_columns + 1, n * sizeof(double));
	for (int32_t i = 0; i < n; i++)
		solution[(int64_t) n_columns * n + i] = 1.0 / n;
	fit->weights = NEW_ARRAY((size_t) (n_columns + 1) * p, double);
	for (int32_t first = 0; first < p; first += TILE_FEATURES)
	{
		const int32_t width = LESSER(TILE_FEATURES, p - first);

		if (rounds && first % MAX_ROUNDED_ROWS == 0)
			round_features(design, order, first, LESSER(MAX_ROUNDED_ROWS, p - first), unrounded,
			               &rounded);
		if (rounds)
			rounded_read_transposed(&rounded, first % MAX_ROUNDED_ROWS, width, tile);
		else
			design_read(design, order->rows, n, first, width, (Tile){width, .doubles = tile});
		linalg_dgemm(AS_IS, AS_IS, n_columns + 1, width, n, 1, solution, n, tile, width, 0,
		             fit->weights + first, p);
		check_cancel();
	}
	ridge_center_intercepts(design, fit->weights + (int64_t) n_columns * p, fit);
}

/* Scores the rows from first to end - 1 by a fit to all others. */
static void
score_fold(const Design *design, const RowOrder *order, const double *gram, double alpha,
           int32_t first, int32_t end, LinearFit *fit)
{
	MemoryScope *scope = scope_enter();
	const int64_t n = order->count;
	const int32_t size = end - first;
	const int32_t m = order->count - size;
	int32_t *others = NEW_ARRAY(m, int32_t);
	double *part = NEW_ARRAY((size_t) m * m, double);
	double *basis = NEW_ARRAY((size_t) size * m, double);

	for (int64_t i = 0; i < m; i++)
	{
		const int64_t row = i < first ? i : i + size;

		others[i] = order->rows[row];
		for (int64_t j = 0; j <= i; j++)
			part[i * m + j] = gram[row * n + (j < first ? j : j + size)];
		for (int64_t k = first; k < end; k++)
			basis[(k - first) * m + i] = gram[GREATER(k, row) * n + LESSER(k, row)];
		check_cancel();
	}

	const double *means = ridge_target_means(design, order->rows, order->count);
	const RidgeSystem system = {
	    .order = m,
	    .n_columns = design->n_columns,
	    .gram = part,
	    .gram_stride = m,
	    .sides = transposed(ridge_centered_targets(design, others, m, means), m, design->n_columns),
	    .n_checked = size,
	    .basis = basis,
	    .basis_stride = m};

	ridge_add_scores(design, &system, ridge_solve(&system, alpha, part), means, order->rows + first,
	                 fit);
	scope_leave(scope);
}

static void
score_extra_folds(const Design *design, const RowOrder *order, const double *gram, double alpha,
                  LinearFit *fit)
{
	for (int32_t fold = 0; fold < order->n_extra_folds; fold++)
		score_fold(design, order, gram, alpha, order->fold_starts[fold],
		           order->fold_starts[fold + 1], fit);
}

double
ridge_fit_dual(const Design *design, const RowOrder *order, const double *gram, LinearFit *fit)
{
	if (gram == NULL)
		gram = row_gram(design, order, 0, design->n_features);

	const RidgeChoice choice = solve_for_rows(design, order, gram, fit);

	ridge_reserve_scores(design, order->fold_starts[order->n_extra_folds], fit);
	score_extra_folds(design, order, gram, choice.alpha, fit);
	weights_from_rows(design, order, choice.solution, fit);
	return choice.alpha;
}

void
ridge_rescore_dual(const Design *design, const RowOrder *order, const double *gram, double alpha,
                   LinearFit *fit)
{
	const int32_t n = order->count;

	if (order->n_held_out > 0)
	{
		fit->n_checked = 0;
		score_fold(design, order, gram, alpha, n - order->n_held_out, n, fit);
		score_extra_folds(design, order, gram, alpha, fit);
		return;
	}

	const double *means = ridge_target_means(design, order->rows, n);
	const RidgeSystem system = system_of_rows(design, order, gram, means);

	ridge_leave_one_out(&system, n, alpha, fit->scores);
	ridge_shift_rows(fit->scores, n, design->n_columns, 1, means);
}
