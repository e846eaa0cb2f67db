/*
 * ridge.c
 *	  The ridge head: minimise |Z w + b - y|^2 + alpha |w|^2 over standardised features Z.
 *
 * This file decides which rows judge the penalty, and what weight each block of features gets.
 * ridge_forms.c builds the smaller of the two Gram matrices, ridge_penalty.c chooses alpha on it,
 * and ridge_solve.c solves for one alpha.
 */
#include "heads/ridge.h"

#include <math.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "heads/ridge_forms.h"

/* Enough rows to weigh blocks by, unless they are related. */
#define WEIGHING_ROWS 512
#define N_FOLDS 5

/*
 * Leave-one-out is exact and needs no second fit, but it takes an eigendecomposition, which must be
 * small enough to finish before a cancel is due.  It also tests nothing while related rows stay in.
 * Those cases use a hold-out.  So do more than 10,000 rows, where it is as reliable and cheaper.
 */
static RowOrder
order_rows(const TrainingSet *set, int32_t system_order, uint64_t seed)
{
	const int32_t n = set->n_rows;
	const bool hold_out =
	    system_order > MAX_EIGEN_ORDER || set->groups != NULL || n > N_FOLDS * MAX_CHECKED_ROWS;
	const int32_t *folds = training_set_folds(set, N_FOLDS, seed);
	RowOrder order = {n, 0, NEW_ARRAY(n, int32_t)};

	/* The first group goes to fold 0, so fold 1 is never all of the rows. */
	for (int32_t i = 0, n_kept = 0; i < n; i++)
		order.rows[hold_out && folds[i] == 1 ? n - ++order.n_held_out : n_kept++] = i;
	return order;
}

/*
 * Gives each block a share of the variance in proportion to the inverse fourth power of its own
 * error on unseen rows.  Returns Z Z' of the weighted blocks over the given rows.
 */
static double *
weigh_blocks(Design *design, const RowOrder *order, Writer *facts)
{
	const Extractor *extractor = design->extractor;
	const int64_t size = (int64_t) order->count * order->count;
	double *total = NEW_ZEROS(size, double);
	double weights[MAX_FEATURE_BLOCKS];
	double weight_sum = 0;

	for (int32_t b = 0, first = 0; b < extractor->n_blocks; first += extractor->blocks[b++].count)
	{
		MemoryScope *scope = scope_enter();
		const double *gram = row_gram(design, order, first, extractor->blocks[b].count);
		LinearFit fit;

		solve_for_rows(design, order, gram, &fit);

		const double error = linear_squared_error(design, &fit) + 1e-4;

		weight_sum += weights[b] = ldexp(pow(error, -4), -extractor->blocks[b].halvings);
		for (int64_t i = 0; i < order->count; i++)
			for (int64_t at = i * order->count; at <= i * order->count + i; at++)
				total[at] += weights[b] * gram[at];
		scope_leave(scope);
	}
	for (int64_t at = 0; at < size; at++)
		total[at] /= weight_sum;
	for (int32_t b = 0, j = 0; b < extractor->n_blocks; b++)
	{
		const double share = weights[b] / weight_sum;

		write_setting(facts, format_text("weight_of_%s", extractor->blocks[b].name),
		              (SettingValue) NUMBER_VALUE(share));
		for (const int32_t end = j + extractor->blocks[b].count; j < end; j++)
			design->gains[j] *= (float) sqrt(share);
	}
	return total;
}

/* gram is NULL unless it is already at hand.  Returns the penalty. */
static double
fit_by_rows(const Design *design, const RowOrder *order, const double *gram, LinearFit *fit)
{
	const int32_t p = design->n_features;
	const RidgeChoice choice =
	    solve_for_rows(design, order, gram != NULL ? gram : row_gram(design, order, 0, p), fit);

	weights_from_rows(design, order, choice.solution, fit);
	return choice.alpha;
}

static void
ridge_fit(Fit *request, const Extractor *extractor, Writer *out)
{
	const TrainingSet *set = &request->head_rows;
	const int32_t n = set->n_rows;
	const int32_t p = extractor->n_features;
	const bool held = n <= p || (int64_t) n * p <= MAX_HELD_FEATURES;

	ridge_require_memory(n, p, held ? n : PILOT_ROWS);
	linalg_load();

	const TrainingSet pilot = held ? *set : training_set_sample(set, PILOT_ROWS, request->seed);
	const RowOrder order = order_rows(set, LESSER(n, p), request->seed);
	const bool all_weigh = n <= p && n <= (set->groups != NULL ? PILOT_ROWS : MAX_EIGEN_ORDER);
	Design design = design_create(&pilot, extractor, design_extract(&pilot, extractor));
	const double *gram = NULL;
	LinearFit fit;

	if (extractor->n_blocks > 1)
	{
		const RowOrder weighing =
		    all_weigh ? order
		              : row_order_sample(order_rows(&pilot, 0, request->seed),
		                                 set->groups != NULL ? PILOT_ROWS : WEIGHING_ROWS);

		gram = weigh_blocks(&design, &weighing, request->facts);
	}
	if (!held)
		design_stream(&design, set);

	const double alpha = n > p ? fit_by_features(&design, &order, &fit)
	                           : fit_by_rows(&design, &order, all_weigh ? gram : NULL, &fit);

	write_setting(request->facts, "ridge_penalty", (SettingValue) NUMBER_VALUE(alpha));
	request->held_out = linear_write(&design, &fit, out);
}

double
ridge_validation_loss(const TrainingSet *set, const float *features, int32_t n_features)
{
	linalg_load();

	MemoryScope *scope = scope_enter();
	const Extractor plain = {
	    .n_features = n_features, .n_blocks = 1, .blocks = {{.count = n_features}}};
	const Design design = design_create(set, &plain, features);
	const RowOrder order = order_rows(set, LESSER(set->n_rows, n_features), 0);
	LinearFit fit;

	if (set->n_rows > n_features)
		fit_by_features(&design, &order, &fit);
	else
		solve_for_rows(&design, &order, row_gram(&design, &order, 0, n_features), &fit);

	double loss = linear_squared_error(&design, &fit);

	/* The second term is less than one wrong row. */
	if (set->schema->n_labels > 0)
		loss = linear_error_rate(&design, &fit) + loss / (1 + loss) / fit.n_checked;
	scope_leave(scope);
	return loss;
}

const HeadType ridge_head = {
    .name = "ridge",
    .fit = ridge_fit,
    .load = linear_load,
    .decide = linear_decide,
    .attribute = linear_attribute,
    .weigh = linear_weigh,
    .additive = true,
};
