/*
 * ridge_forms.c
 *	  What the ridge's two forms share.
 *
 * On many rows the Gram matrix is most of the work, so Z is rounded to 16 bits, without which
 * mts_fit takes 1.7 to 2 times as long from 2,000 rows up.  Both factors of w must then come from
 * the rounded Z, or a small penalty would magnify their disagreement.
 */
#include "heads/linear/ridge_forms.h"

#include <string.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "heads/linear/rounded.h"

/* More features or rows must lower the squared error by this share. */
#define MIN_GAIN 0.01

/*
 * A wrong label costs a squared error of about 1 in each column that it touches, which is one of
 * them for two labels and otherwise two.  So this much is worth one answer in a thousand.
 */
#define MIN_GAIN_PER_COLUMN 0.001

bool
ridge_gain_repays(const Design *design, double without, double with)
{
	const int32_t n_touched = design->set->schema->n_labels > 0 ? LESSER(design->n_columns, 2) : 0;

	return without - with > MIN_GAIN * with + MIN_GAIN_PER_COLUMN * n_touched;
}

RowOrder
row_order_sample(const TrainingSet *set, RowOrder order, int32_t at_most)
{
	int32_t n_kept = order.count - order.n_held_out;
	const int32_t *held_out = order.rows + n_kept;
	const int32_t held_out_share = (int32_t) ((int64_t) at_most * order.n_held_out / order.count);
	RowOrder sample = {.n_held_out = order.n_held_out};

	if (order.count <= at_most)
		return (RowOrder){order.count, order.n_held_out, order.rows};
	sample.rows = training_set_spaced_rows(set, order.rows, &n_kept, at_most - held_out_share);
	held_out = training_set_spaced_rows(set, held_out, &sample.n_held_out, held_out_share);
	sample.count = n_kept + sample.n_held_out;
	sample.rows = mem_resize(sample.rows, sample.count, sizeof(int32_t));
	memcpy(sample.rows + n_kept, held_out, sample.n_held_out * sizeof(int32_t));
	return sample;
}

/*
 * Leave-one-out divides by 1 - leverage, which would magnify the rounding, so it gets exact values.
 */
bool
ridge_rounds(const RowOrder *order)
{
	return order->count > PILOT_ROWS && order->n_held_out > 0;
}

/* Only the lower triangle is zeroed, since the system gives no memory to pages never touched. */
double *
ridge_empty_gram(int64_t order)
{
	double *gram = NEW_ARRAY(order * order, double);

	for (int64_t i = 0; i < order; i++)
	{
		memset(gram + i * order, 0, (i + 1) * sizeof(double));
		check_cancel();
	}
	return gram;
}

double *
ridge_target_means(const Design *design, const int32_t *rows, int32_t count)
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

void
ridge_shift_rows(double *matrix, int32_t n_rows, int32_t width, double factor,
                 const double *offsets)
{
	for (int64_t i = 0; i < n_rows; i++)
		for (int64_t j = 0; j < width; j++)
			matrix[i * width + j] += factor * offsets[j];
}

double *
ridge_centered_targets(const Design *design, const int32_t *rows, int32_t count,
                       const double *means)
{
	double *targets = NEW_ARRAY((size_t) count * design->n_columns, double);

	design_read_targets(design, rows, count, targets);
	ridge_shift_rows(targets, count, design->n_columns, -1, means);
	return targets;
}

void
ridge_center_intercepts(const Design *design, const double *feature_means, LinearFit *fit)
{
	const int32_t p = design->n_features;

	linalg_dgemm(AS_IS, TRANSPOSED, 1, design->n_columns, p, -1, feature_means, p, fit->weights, p,
	             1, fit->intercepts, design->n_columns);
}

void
ridge_add_scores(const Design *design, const RidgeSystem *system, const double *solution,
                 const double *means, const int32_t *rows, LinearFit *fit)
{
	const int64_t n_before = fit->n_checked;
	const int64_t n_columns = design->n_columns;
	double *scores = fit->scores + n_before * n_columns;

	ridge_score_rows(system, system->basis, system->basis_stride, solution, scores);
	ridge_shift_rows(scores, system->n_checked, design->n_columns, 1, means);
	memcpy((int32_t *) fit->checked + n_before, rows, system->n_checked * sizeof(int32_t));
	fit->n_checked += system->n_checked;
}

void
ridge_reserve_scores(const Design *design, int32_t n_more, LinearFit *fit)
{
	const size_t count = (size_t) fit->n_checked + n_more;

	fit->checked =
	    memcpy(NEW_ARRAY(count, int32_t), fit->checked, fit->n_checked * sizeof(int32_t));
	fit->scores = mem_resize(fit->scores, count, design->n_columns * sizeof(double));
}

void
ridge_require_memory(int64_t n, int64_t p, int64_t n_held)
{
	const int64_t order = LESSER(n, p);
	const int64_t tile = n <= p ? n * LESSER(n, MAX_ROUNDED_ROWS) : LESSER(n, MAX_CHECKED_ROWS) * p;

	/* The Gram matrix and its factor, and a quarter as much for a triangle of floats. */
	host_require(n_held * p * sizeof(float) + (9 * order * order / 4 + tile) * sizeof(double),
	             format_text("a ridge on %d rows of %d features", (int32_t) n, (int32_t) p));
}
