/*
 * ridge_primal.c
 *	  The ridge for more rows than features: w = (Z'Z + alpha I)^-1 Z'y.
 *
 * Z'Z is summed over tiles of rows, whose features may be computed and then dropped.  Very many
 * rows are added in doublings, until one no longer lowers the error on the rows held out.
 */
#include "heads/linear/ridge_forms.h"

#include <math.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "heads/linear/rounded.h"

#define TILE_ROWS MAX_ROUNDED_ROWS

/*
 * The doublings start from at least so many rows.  On fewer, judging them costs more than it saves.
 */
#define FIRST_ROWS 8000
#define FIRST_ROWS_PER_FEATURE 8

/* The sum over rows of v v', where v is a row's features, then its targets, then 1. */
typedef struct FeatureSums
{
	int32_t width;
	bool rounds;
	double *gram;
} FeatureSums;

static void
read_rows(const Design *design, const int32_t *rows, int32_t count, Tile out)
{
	double rest[MAX_LABELS + 1];

	ASSERT(out.floats != NULL || out.doubles != NULL);
	design_read(design, rows, count, 0, design->n_features, out);
	rest[design->n_columns] = 1;
	for (int64_t i = 0; i < count; i++)
	{
		design_read_targets(design, rows + i, 1, rest);
		for (int64_t k = 0, at = i * out.stride + design->n_features; k <= design->n_columns; k++)
			if (out.floats != NULL)
				out.floats[at + k] = (float) rest[k];
			else
				out.doubles[at + k] = rest[k];
	}
}

/* Rows are dealt to the tiles in turn.  A tile of one class would give it a rounding of its own. */
static void
add_rows(const Design *design, const int32_t *rows, int32_t count, const FeatureSums *sums)
{
	MemoryScope *scope = scope_enter();
	const int32_t width = sums->width;
	const int64_t n_tiles = ceil_div(count, TILE_ROWS);
	void *tile = mem_alloc((size_t) LESSER(count, TILE_ROWS) * width,
	                       sums->rounds ? sizeof(float) : sizeof(double));
	Rounded rounded = rounded_create(sums->rounds ? width : 0);
	int32_t dealt[TILE_ROWS];

	for (int64_t t = 0; t < n_tiles; t++)
	{
		int32_t height = 0;

		for (int64_t i = t; i < count; i += n_tiles)
			dealt[height++] = rows[i];
		host_progress("fitting the ridge", (double) t / (double) n_tiles);
		if (sums->rounds)
		{
			read_rows(design, dealt, height, (Tile){width, .floats = tile});
			rounded_fill(&rounded, AS_IS, tile, width, height);
			rounded_add_gram(&rounded, sums->gram);
		}
		else
		{
			read_rows(design, dealt, height, (Tile){width, .doubles = tile});
			linalg_add_gram(TRANSPOSED, width, height, 1, tile, width, sums->gram, width);
		}
	}
	scope_leave(scope);
}

/* The products with the 1: the sums of the features and of the targets, and the number of rows. */
static const double *
totals_of(const FeatureSums *sums)
{
	return sums->gram + (int64_t) (sums->width - 1) * sums->width;
}

/* The centred system of the rows summed so far, with the given rows to check it on. */
static RidgeSystem
feature_system(const Design *design, const FeatureSums *sums, const double *target_means,
               const int32_t *checked, int32_t n_checked)
{
	const int32_t p = design->n_features;
	const double *totals = totals_of(sums);
	const double n_rows = totals[sums->width - 1];
	double *shift = NEW_ZEROS(p, double);
	double *sides = NEW_ARRAY((size_t) design->n_columns * p, double);
	double *basis = NEW_ARRAY((size_t) n_checked * p, double);

	ridge_shift_rows(shift, 1, p, 1 / sqrt(n_rows), totals);
	for (int64_t k = 0; k < design->n_columns; k++)
		for (int64_t j = 0; j < p; j++)
			sides[k * p + j] =
			    sums->gram[(p + k) * sums->width + j] - totals[p + k] / n_rows * totals[j];
	design_read(design, checked, n_checked, 0, p, (Tile){p, .doubles = basis});
	ridge_shift_rows(basis, n_checked, p, -1 / n_rows, totals);
	return (RidgeSystem){.order = p,
	                     .n_columns = design->n_columns,
	                     .gram = sums->gram,
	                     .gram_stride = sums->width,
	                     .shift = shift,
	                     .sides = sides,
	                     .n_checked = n_checked,
	                     .basis = basis,
	                     .basis_stride = p,
	                     .targets =
	                         ridge_centered_targets(design, checked, n_checked, target_means)};
}

/*
 * Scores one extra fold by a fit to all other rows, whose sums are the total less the fold's own.
 * The fold is rounded exactly as it was in the total, so the difference is a true Gram matrix.
 */
static void
score_fold(const Design *design, const FeatureSums *total, const double *means, double alpha,
           RowOrder fold, LinearFit *fit)
{
	MemoryScope *scope = scope_enter();
	const int64_t width = total->width;
	const FeatureSums rest = {total->width, total->rounds, ridge_empty_gram(width)};
	const RowOrder checked = row_order_sample(design->set, fold, MAX_CHECKED_ROWS);

	add_rows(design, fold.rows, fold.count, &rest);
	for (int64_t i = 0; i < width; i++)
	{
		for (int64_t at = i * width; at <= i * width + i; at++)
			rest.gram[at] = total->gram[at] - rest.gram[at];
		check_cancel();
	}

	const RidgeSystem system = feature_system(design, &rest, means, checked.rows, checked.count);

	ridge_add_scores(design, &system, ridge_solve(&system, alpha, rest.gram), means, checked.rows,
	                 fit);
	scope_leave(scope);
}

/* Adds the listed rows at first, first + step and so on. */
static void
add_spaced_rows(const Design *design, RowOrder rows, int32_t first, int32_t step,
                const FeatureSums *sums)
{
	int32_t *spaced = NEW_ARRAY(rows.count / step + 1, int32_t);
	int32_t count = 0;

	for (int64_t i = first; i < rows.count; i += step)
		spaced[count++] = rows.rows[i];
	add_rows(design, spaced, count, sums);
	mem_free(spaced);
}

/* The error on the checked rows of a fit to the rows summed so far. */
static double
held_out_error(const Design *design, const FeatureSums *sums, const double *means, RowOrder checked)
{
	MemoryScope *scope = scope_enter();
	const RidgeSystem system = feature_system(design, sums, means, checked.rows, checked.count);
	const LinearFit fit = {.n_checked = checked.count,
	                       .checked = checked.rows,
	                       .scores = ridge_choose_by_hold_out(&system).scores};

	ridge_shift_rows(fit.scores, checked.count, design->n_columns, 1, means);

	const double error = linear_balanced_error(design, &fit);

	scope_leave(scope);
	return error;
}

/*
 * The step between the rows that are added first, a power of 2.  It takes two trials to see no
 * gain, so a step of 2 would save nothing.  A rare label needs all of its rows, and so do folds
 * that are scored in turn.
 */
static int32_t
first_step(const Design *design, const RowOrder *order)
{
	const TrainingSet *set = design->set;
	const int32_t *starts = training_set_class_starts(set);
	const int64_t enough = GREATER(FIRST_ROWS_PER_FEATURE * design->n_features, FIRST_ROWS);
	int32_t step = 1;

	for (int32_t k = 0; k < set->schema->n_labels; k++)
		if (class_is_rare(starts[k + 1] - starts[k], set->n_rows, set->n_classes))
			return 1;
	while (enough * 2 * step <= order->count - order->n_held_out)
		step *= 2;
	return step > 2 && order->n_held_out > 0 && order->n_extra_folds == 0 ? step : 1;
}

/* Returns whether all of the rows were added.  They lie class by class, so each keeps its share. */
static bool
add_rows_that_repay(const Design *design, RowOrder rows, int32_t step, const double *means,
                    RowOrder checked, const FeatureSums *sums)
{
	double before = INFINITY;

	add_spaced_rows(design, rows, 0, step, sums);
	for (; step > 1; step /= 2)
	{
		const double error = held_out_error(design, sums, means, checked);

		if (!ridge_gain_repays(design, before, error))
			return false;
		before = error;
		add_spaced_rows(design, rows, step / 2, step, sums);
	}
	return true;
}

static RowOrder
extra_fold(const RowOrder *order, int32_t fold)
{
	return (RowOrder){order->fold_starts[fold + 1] - order->fold_starts[fold], 0,
	                  order->rows + order->fold_starts[fold]};
}

double
ridge_fit_primal(const Design *design, const RowOrder *order, LinearFit *fit)
{
	const int32_t n = order->count;
	const int32_t n_kept = n - order->n_held_out;
	const int32_t n_extra = order->fold_starts[order->n_extra_folds];
	const int32_t width = design->n_features + design->n_columns + 1;
	double *means = ridge_target_means(design, order->rows, n);
	const FeatureSums sums = {width, ridge_rounds(order), ridge_empty_gram(width)};
	const RowOrder held_out = {order->n_held_out, 0, order->rows + n_kept};
	const RowOrder checked =
	    row_order_sample(design->set, held_out.count == 0 ? *order : held_out, MAX_CHECKED_ROWS);
	RidgeChoice choice;

	for (int32_t fold = 0; fold < order->n_extra_folds; fold++)
		add_rows(design, extra_fold(order, fold).rows, extra_fold(order, fold).count, &sums);

	const bool wants_all =
	    add_rows_that_repay(design, (RowOrder){n_kept - n_extra, 0, order->rows + n_extra},
	                        first_step(design, order), means, checked, &sums);
	RidgeSystem system = feature_system(design, &sums, means, checked.rows, checked.count);

	if (order->n_held_out == 0)
		choice = ridge_choose_by_leave_one_out(&system, n);
	else
	{
		choice = ridge_choose_by_hold_out(&system);
		mem_free((void *) system.basis);
		if (wants_all)
			add_rows(design, held_out.rows, held_out.count, &sums);
	}
	ridge_shift_rows(choice.scores, checked.count, design->n_columns, 1, means);
	*fit = (LinearFit){choice.solution, means, checked.count, checked.rows, choice.scores};
	ridge_reserve_scores(design, LESSER(n_extra, 2 * RIDGE_FOLDS * MAX_CHECKED_ROWS), fit);
	for (int32_t fold = 0; fold < order->n_extra_folds; fold++)
		score_fold(design, &sums, means, choice.alpha, extra_fold(order, fold), fit);
	if (order->n_held_out > 0)
	{
		system = feature_system(design, &sums, means, checked.rows, 0);
		fit->weights = ridge_solve(&system, choice.alpha, sums.gram);
	}

	/* The factor may have taken the place of the features' products, but not of the totals. */
	const double *totals = totals_of(&sums);
	double *feature_means = NEW_ZEROS(design->n_features, double);

	ridge_shift_rows(feature_means, 1, design->n_features, 1 / totals[width - 1], totals);
	for (int32_t k = 0; k < design->n_columns && !wants_all; k++)
		fit->intercepts[k] = totals[design->n_features + k] / totals[width - 1];
	fit->n_sampled = wants_all ? 0 : (int32_t) lround(totals[width - 1]);
	ridge_center_intercepts(design, feature_means, fit);
	return choice.alpha;
}
