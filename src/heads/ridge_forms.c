/*
 * ridge_forms.c
 *	  Solves a ridge through the smaller of its two Gram matrices.
 *
 * With no more rows than features that is Z Z', and w = Z' (Z Z' + alpha I)^-1 y.  Otherwise it is
 * Z'Z, which is summed over tiles of rows whose features are computed and then dropped, and
 * w = (Z'Z + alpha I)^-1 Z'y.
 *
 * On many rows the Gram matrix is most of the work, so Z is rounded to 16 bits, without which
 * mts_fit takes 1.7 to 2 times as long from 2,000 rows up.  Both factors of w must then come from
 *the rounded Z, or a small penalty would magnify their disagreement.
 */
#include "heads/ridge_forms.h"

#include <math.h>
#include <string.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "heads/rounded.h"

#define TILE_FEATURES 256
#define TILE_ROWS MAX_ROUNDED_ROWS

RowOrder
row_order_sample(RowOrder order, int32_t at_most)
{
	RowOrder thin = {LESSER(order.count, at_most), 0,
	                 NEW_ARRAY(LESSER(order.count, at_most), int32_t)};

	for (int64_t i = 0; i < thin.count; i++)
	{
		const int64_t position = i * order.count / thin.count;

		thin.rows[i] = order.rows[position];
		thin.n_held_out += position >= order.count - order.n_held_out;
	}
	return thin;
}

/* Leave-one-out divides by 1 - leverage, which would magnify the rounding, so it gets exact values.
 */
static bool
is_rounded(const RowOrder *order)
{
	return order->count > PILOT_ROWS && order->n_held_out > 0;
}

/* Only the lower triangle is zeroed, since the system gives no memory to pages never touched. */
static double *
empty_gram(int64_t order)
{
	double *gram = NEW_ARRAY(order * order, double);

	for (int64_t i = 0; i < order; i++)
	{
		memset(gram + i * order, 0, (i + 1) * sizeof(double));
		check_cancel();
	}
	return gram;
}

static double *
target_means(const Design *design, const int32_t *rows, int32_t count)
{
	double *means = NEW_ZEROS(design->n_columns, double);
	double targets[MAX_LABELS];

	for (int32_t i = 0; i < count; i++)
	{
		design_read_targets(design, rows + i, 1, targets);
		for (int32_t k = 0; k < design->n_columns; k++)
			means[k] += targets[k];
		check_cancel();
	}
	for (int32_t k = 0; k < design->n_columns; k++)
		means[k] /= count;
	return means;
}

/* Adds factor * offsets to each row. */
static void
shift_rows(double *matrix, int32_t n_rows, int32_t width, double factor, const double *offsets)
{
	for (int64_t i = 0; i < n_rows; i++)
		for (int64_t j = 0; j < width; j++)
			matrix[i * width + j] += factor * offsets[j];
}

static double *
centered_targets(const Design *design, const int32_t *rows, int32_t count, const double *means)
{
	double *targets = NEW_ARRAY((size_t) count * design->n_columns, double);

	design_read_targets(design, rows, count, targets);
	shift_rows(targets, count, design->n_columns, -1, means);
	return targets;
}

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
	double *gram = empty_gram(n);
	MemoryScope *scope = scope_enter();
	const bool rounds = is_rounded(order);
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

RidgeChoice
solve_for_rows(const Design *design, const RowOrder *order, const double *gram, LinearFit *fit)
{
	const int32_t n = order->count;
	const int32_t n_kept = n - order->n_held_out;
	const int32_t n_columns = design->n_columns;
	double *means = target_means(design, order->rows, n);
	const double *targets = centered_targets(design, order->rows, n, means);
	const RidgeSystem whole = {.order = n,
	                           .n_columns = n_columns,
	                           .gram = gram,
	                           .gram_stride = n,
	                           .sides = transposed(targets, n, n_columns),
	                           .n_checked = n,
	                           .targets = targets};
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
		choice.solution = ridge_solve(&whole, choice.alpha, NEW_ARRAY((size_t) n * n, double));
	}
	fit->n_checked = order->n_held_out == 0 ? n : order->n_held_out;
	fit->checked = order->rows + n - fit->n_checked;
	fit->scores = choice.scores;
	fit->intercepts = means;
	shift_rows(fit->scores, fit->n_checked, n_columns, 1, means);
	return choice;
}

/* Takes from the intercepts what the weights make of the features' means. */
static void
center_intercepts(const Design *design, const double *feature_means, LinearFit *fit)
{
	const int32_t p = design->n_features;

	linalg_dgemm(AS_IS, TRANSPOSED, 1, design->n_columns, p, -1, feature_means, p, fit->weights, p,
	             1, fit->intercepts, design->n_columns);
}

void
weights_from_rows(const Design *design, const RowOrder *order, double *solution, LinearFit *fit)
{
	const int32_t n = order->count;
	const int32_t p = design->n_features;
	const int32_t n_columns = design->n_columns;
	const bool rounds = is_rounded(order);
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
	center_intercepts(design, fit->weights + (int64_t) n_columns * p, fit);
}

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

	shift_rows(shift, 1, p, 1 / sqrt(n_rows), totals);
	for (int64_t k = 0; k < design->n_columns; k++)
		for (int64_t j = 0; j < p; j++)
			sides[k * p + j] =
			    sums->gram[(p + k) * sums->width + j] - totals[p + k] / n_rows * totals[j];
	design_read(design, checked, n_checked, 0, p, (Tile){p, .doubles = basis});
	shift_rows(basis, n_checked, p, -1 / n_rows, totals);
	return (RidgeSystem){.order = p,
	                     .n_columns = design->n_columns,
	                     .gram = sums->gram,
	                     .gram_stride = sums->width,
	                     .shift = shift,
	                     .sides = sides,
	                     .n_checked = n_checked,
	                     .basis = basis,
	                     .basis_stride = p,
	                     .targets = centered_targets(design, checked, n_checked, target_means)};
}

double
fit_by_features(const Design *design, const RowOrder *order, LinearFit *fit)
{
	const int32_t n = order->count;
	const int32_t n_kept = n - order->n_held_out;
	const int32_t width = design->n_features + design->n_columns + 1;
	double *means = target_means(design, order->rows, n);
	const FeatureSums sums = {width, is_rounded(order), empty_gram(width)};
	const RowOrder held_out = {order->n_held_out, 0, order->rows + n_kept};
	const RowOrder checked =
	    row_order_sample(held_out.count == 0 ? *order : held_out, MAX_CHECKED_ROWS);
	RidgeChoice choice;

	add_rows(design, order->rows, n_kept, &sums);

	RidgeSystem system = feature_system(design, &sums, means, checked.rows, checked.count);

	if (order->n_held_out == 0)
		choice = ridge_choose_by_leave_one_out(&system, n);
	else
	{
		choice = ridge_choose_by_hold_out(&system);
		mem_free((void *) system.basis);
		add_rows(design, held_out.rows, held_out.count, &sums);
		system = feature_system(design, &sums, means, checked.rows, 0);
		choice.solution = ridge_solve(&system, choice.alpha, sums.gram);
	}
	shift_rows(choice.scores, checked.count, design->n_columns, 1, means);
	*fit = (LinearFit){choice.solution, means, checked.count, checked.rows, choice.scores};

	/* The factor may have taken the place of the features' products, but not of the totals. */
	double *feature_means = NEW_ZEROS(design->n_features, double);

	shift_rows(feature_means, 1, design->n_features, 1.0 / n, totals_of(&sums));
	center_intercepts(design, feature_means, fit);
	return choice.alpha;
}

void
ridge_require_memory(int64_t n, int64_t p, int64_t n_held)
{
	const int64_t order = LESSER(n, p);
	const int64_t tile = n <= p ? n * LESSER(n, TILE_ROWS) : LESSER(n, MAX_CHECKED_ROWS) * p;

	/* The Gram matrix and its factor, and a quarter as much for a triangle of floats. */
	host_require(n_held * p * sizeof(float) + (9 * order * order / 4 + tile) * sizeof(double),
	             format_text("a ridge on %d rows of %d features", (int32_t) n, (int32_t) p));
}
