/*
 * ridge_forms.c
 *	  Solves a ridge through the smaller of its two Gram matrices.
 *
 * With no more rows than features that is Z Z', and w = Z' (Z Z' + alpha I)^-1 y.  Otherwise it is
 * Z'Z, which is summed over tiles of rows whose features are computed and then dropped, and
 * w = (Z'Z + alpha I)^-1 Z'y.
 */
#include "learn/ridge_forms.h"

#include <math.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "learn/learn_kernels.h"

#define TILE_FEATURES 256
#define TILE_ROWS 1024

/* Enough rows to judge a penalty by. */
#define MAX_CHECKED_ROWS 2000

RowOrder
thinned(RowOrder order, int32_t at_most)
{
	RowOrder thin = {LESSER(order.count, at_most), 0,
	                 NEW_ARRAY(int32_t, LESSER(order.count, at_most))};

	for (int64_t i = 0; i < thin.count; i++)
	{
		const int64_t position = i * order.count / thin.count;

		thin.rows[i] = order.rows[position];
		thin.n_held_out += position >= order.count - order.n_held_out;
	}
	return thin;
}

static double *
target_means(const Design *design, const int32_t *rows, int32_t count)
{
	double *means = NEW_ZEROS(double, design->n_columns);
	double targets[MAX_LABELS];

	for (int32_t i = 0; i < count; i++)
	{
		design_read_targets(design, rows + i, 1, targets);
		for (int32_t k = 0; k < design->n_columns; k++)
			means[k] += targets[k];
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
	double *targets = NEW_ARRAY(double, (size_t) count * design->n_columns);

	design_read_targets(design, rows, count, targets);
	shift_rows(targets, count, design->n_columns, -1, means);
	return targets;
}

static double *
transposed(const double *matrix, int32_t n_rows, int32_t width)
{
	double *result = NEW_ARRAY(double, (size_t) n_rows *width);

	for (int64_t i = 0; i < n_rows; i++)
		for (int64_t j = 0; j < width; j++)
			result[j * n_rows + i] = matrix[i * width + j];
	return result;
}

/* Subtracts the means of rows and columns, which is what centring the features would do. */
static void
center_gram(double *gram, int64_t n)
{
	double *means = NEW_ZEROS(double, n);
	double overall = 0;

	for (int64_t i = 0; i < n; i++)
		for (int64_t j = 0; j <= i; j++)
		{
			means[i] += gram[i * n + j];
			means[j] += j < i ? gram[i * n + j] : 0;
		}
	for (int64_t i = 0; i < n; i++)
		overall += (means[i] /= (double) n) / (double) n;
	for (int64_t i = 0; i < n; i++)
		for (int64_t j = 0; j <= i; j++)
			gram[i * n + j] += overall - means[i] - means[j];
}

/* Tiles of 4-byte products are summed as doubles, so the error does not grow with the features. */
static void
add_rough_gram(int64_t n, int32_t width, const float *tile, float *product, double *gram)
{
	linalg_ssyrk(AS_IS, (int32_t) n, width, 1, tile, width, 0, product, (int32_t) n);
	for (int32_t i = 0; i < n; i++)
		KERNELS(learn_kernels)->accumulate(product + i * n, i + 1, gram + i * n);
}

double *
row_gram(const Design *design, const RowOrder *order, int32_t first, int32_t count, bool rough)
{
	const int32_t n = order->count;
	double *gram = NEW_ZEROS(double, (size_t) n *n);
	MemoryScope *scope = scope_enter();
	void *tile = NEW_SCRATCH(double, (size_t) n *TILE_FEATURES);
	float *product = rough ? NEW_SCRATCH(float, (size_t) n *n) : NULL;
	const int32_t tile_width = rough ? 2 * TILE_FEATURES : TILE_FEATURES;

	for (int32_t done = 0; done < count; done += tile_width)
	{
		const int32_t width = LESSER(tile_width, count - done);

		host_progress("fitting the ridge", (double) (first + done) / design->n_features);
		if (rough)
		{
			design_read_floats(design, order->rows, n, first + done, width, tile);
			add_rough_gram(n, width, tile, product, gram);
		}
		else
		{
			design_read(design, order->rows, n, first + done, width, tile);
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
	const RidgeSystem whole = {n, n_columns, gram, n,      NULL, transposed(targets, n, n_columns),
	                           n, NULL,      0,    targets};
	RidgeChoice choice;

	if (order->n_held_out == 0)
		choice = ridge_choose_by_leave_one_out(&whole, n);
	else
	{
		const RidgeSystem part = {n_kept,
		                          n_columns,
		                          gram,
		                          n,
		                          NULL,
		                          transposed(targets, n_kept, n_columns),
		                          order->n_held_out,
		                          gram + (int64_t) n_kept * n,
		                          n,
		                          targets + (int64_t) n_kept * n_columns};

		choice = ridge_choose_by_hold_out(&part);
		choice.solution = ridge_solve(&whole, choice.alpha);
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
	double *tile = NEW_ARRAY(double, (size_t) n *TILE_FEATURES);

	/* One more row of 1/n in x gives the features' means in the same product. */
	solution = mem_resize(solution, n_columns + 1, n * sizeof(double));
	for (int32_t i = 0; i < n; i++)
		solution[(int64_t) n_columns * n + i] = 1.0 / n;
	fit->weights = NEW_ARRAY(double, (size_t) (n_columns + 1) * p);
	for (int32_t first = 0; first < p; first += TILE_FEATURES)
	{
		const int32_t width = LESSER(TILE_FEATURES, p - first);

		design_read(design, order->rows, n, first, width, tile);
		linalg_dgemm(AS_IS, AS_IS, n_columns + 1, width, n, 1, solution, n, tile, width, 0,
		             fit->weights + first, p);
	}
	center_intercepts(design, fit->weights + (int64_t) n_columns * p, fit);
}

/* Sums over rows of z z', and of [y 1]' z with y centred on target_means. */
typedef struct FeatureSums
{
	int32_t n_rows;
	const double *target_means;
	double *gram;
	double *cross; /* n_columns + 1 by n_features */
	double *target_sums;
} FeatureSums;

static void
add_rows(const Design *design, const int32_t *rows, int32_t count, FeatureSums *sums)
{
	const int32_t p = design->n_features;
	const int32_t n_columns = design->n_columns;
	double *tile = NEW_ARRAY(double, (size_t) LESSER(count, TILE_ROWS) * p);

	for (int32_t done = 0; done < count; done += TILE_ROWS)
	{
		MemoryScope *scope = scope_enter();
		const int32_t height = LESSER(TILE_ROWS, count - done);
		double *sides =
		    mem_resize(transposed(centered_targets(design, rows + done, height, sums->target_means),
		                          height, n_columns),
		               n_columns + 1, height * sizeof(double));

		for (int64_t i = 0; i < height; i++)
		{
			sides[(int64_t) n_columns * height + i] = 1;
			for (int64_t k = 0; k < n_columns; k++)
				sums->target_sums[k] += sides[k * height + i];
		}
		host_progress("fitting the ridge", (double) sums->n_rows / design->set->n_rows);
		design_read(design, rows + done, height, 0, p, tile);
		linalg_add_gram(TRANSPOSED, p, height, 1, tile, p, sums->gram, p);
		for (int32_t first = 0; first < p; first += TILE_FEATURES)
		{
			linalg_dgemm(AS_IS, AS_IS, n_columns + 1, LESSER(TILE_FEATURES, p - first), height, 1,
			             sides, height, tile + first, p, 1, sums->cross + first, p);
			check_cancel();
		}
		sums->n_rows += height;
		scope_leave(scope);
	}
	mem_free(tile);
}

/* The centred system of the rows summed so far, with the given rows to check it on. */
static RidgeSystem
feature_system(const Design *design, const FeatureSums *sums, const int32_t *checked,
               int32_t n_checked)
{
	const int32_t p = design->n_features;
	const double *feature_sums = sums->cross + (int64_t) design->n_columns * p;
	double *shift = NEW_ZEROS(double, p);
	double *sides = mem_copy(sums->cross, design->n_columns, p * sizeof(double));
	double *basis = NEW_ARRAY(double, (size_t) n_checked *p);

	shift_rows(shift, 1, p, 1 / sqrt(sums->n_rows), feature_sums);
	for (int64_t k = 0; k < design->n_columns; k++)
		shift_rows(sides + k * p, 1, p, -sums->target_sums[k] / sums->n_rows, feature_sums);
	design_read(design, checked, n_checked, 0, p, basis);
	shift_rows(basis, n_checked, p, -1.0 / sums->n_rows, feature_sums);
	return (RidgeSystem){
	    p,          design->n_columns,
	    sums->gram, p,
	    shift,      sides,
	    n_checked,  basis,
	    p,          centered_targets(design, checked, n_checked, sums->target_means)};
}

double
fit_by_features(const Design *design, const RowOrder *order, LinearFit *fit)
{
	const int32_t n = order->count;
	const int32_t n_kept = n - order->n_held_out;
	const size_t p = design->n_features;
	double *means = target_means(design, order->rows, n);
	FeatureSums sums = {0, means, NEW_ZEROS(double, p *p),
	                    NEW_ZEROS(double, (design->n_columns + 1) * p),
	                    NEW_ZEROS(double, design->n_columns)};
	const RowOrder held_out = {order->n_held_out, 0, order->rows + n_kept};
	const RowOrder checked = thinned(held_out.count == 0 ? *order : held_out, MAX_CHECKED_ROWS);
	RidgeChoice choice;

	add_rows(design, order->rows, n_kept, &sums);

	RidgeSystem system = feature_system(design, &sums, checked.rows, checked.count);

	if (order->n_held_out == 0)
		choice = ridge_choose_by_leave_one_out(&system, n);
	else
	{
		choice = ridge_choose_by_hold_out(&system);
		add_rows(design, held_out.rows, held_out.count, &sums);
		system = feature_system(design, &sums, checked.rows, 0);
		choice.solution = ridge_solve(&system, choice.alpha);
	}
	shift_rows(choice.scores, checked.count, design->n_columns, 1, means);
	*fit = (LinearFit){choice.solution, means, checked.count, checked.rows, choice.scores};

	double *feature_means = NEW_ZEROS(double, p);

	shift_rows(feature_means, 1, (int32_t) p, 1.0 / n, sums.cross + design->n_columns * p);
	center_intercepts(design, feature_means, fit);
	return choice.alpha;
}

void
ridge_require_memory(int64_t n, int64_t p, int64_t n_held)
{
	const int64_t order = LESSER(n, p);
	const int64_t tile = n <= p ? n * TILE_FEATURES : LESSER(n, TILE_ROWS + MAX_CHECKED_ROWS) * p;

	host_require(n_held * p * sizeof(float) + (2 * order * order + tile) * sizeof(double),
	             format_text("a ridge on %d rows of %d features", (int32_t) n, (int32_t) p));
}
