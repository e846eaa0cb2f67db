/*
 * ridge.c
 *	  The ridge head: minimise |Z w + b - y|^2 + alpha |w|^2 over standardised features Z.
 *
 * This file decides which rows judge the penalty.  ridge_blocks.c weighs the blocks of features,
 * ridge_dual.c or ridge_primal.c builds the smaller of the two Gram matrices, ridge_penalty.c
 * chooses alpha on it, and ridge_solve.c solves for one alpha.
 */
#include "heads/linear/ridge.h"

#include <math.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "heads/linear/ridge_blocks.h"

/* Enough rows to weigh blocks by, unless they are related. */
#define WEIGHING_ROWS 512

/* From so many rows, computing the pilot's features twice costs less than dropped blocks save. */
#define MANY_ROWS (4 * PILOT_ROWS)

/* Calibration wants held-out scores of so many rows of each rare label, and of so many groups. */
#define ENOUGH_RARE_ROWS 50
#define ENOUGH_GROUPS 8

/* How many folds must be scored for the calibration.  On few rows they all are, at little cost. */
static int32_t
folds_wanted(const TrainingSet *set)
{
	const int32_t *starts = training_set_class_starts(set);
	double share = set->groups != NULL && set->n_rows <= PILOT_ROWS ? 1 : 0;

	for (int32_t k = 0; k < set->schema->n_labels; k++)
	{
		const int32_t n_own = starts[k + 1] - starts[k];

		if (n_own > 1 && class_is_rare(n_own, set->n_rows, set->n_classes))
			share = GREATER(share, (double) ENOUGH_RARE_ROWS / n_own);
	}
	if (set->groups_given)
		share = GREATER(share, (double) ENOUGH_GROUPS / training_set_count_groups(set));
	return (int32_t) CLAMP(ceil(share * RIDGE_FOLDS), 1, RIDGE_FOLDS);
}

/*
 * Leave-one-out is exact and needs no second fit, but it takes an eigendecomposition, which must be
 * small enough to finish before a cancel is due.  It also tests nothing while related rows stay in.
 * Those cases use a hold-out.  So do more than 10,000 rows, where it is as reliable and cheaper.
 */
static RowOrder
order_rows(const TrainingSet *set, int32_t system_order, int32_t n_scored_folds, uint64_t seed)
{
	const int32_t n = set->n_rows;
	const bool hold_out =
	    system_order > MAX_EIGEN_ORDER || set->groups != NULL || n > RIDGE_FOLDS * MAX_CHECKED_ROWS;
	const int32_t *folds = training_set_folds(set, RIDGE_FOLDS, seed);
	RowOrder order = {n, 0, NEW_ARRAY(n, int32_t)};
	int32_t n_placed = 0;

	/* The first group goes to fold 0, so fold 1, which is held out, is never all of the rows. */
	for (int32_t fold = 0; fold < RIDGE_FOLDS; fold++)
	{
		const int32_t start = n_placed;

		for (int32_t i = 0; i < n && fold != 1; i++)
			if (folds[i] == fold)
				order.rows[n_placed++] = i;
		if (hold_out && n_placed > start && n_placed - start < n &&
		    order.n_extra_folds + 1 < n_scored_folds)
			order.fold_starts[++order.n_extra_folds] = n_placed;
	}
	order.n_held_out = hold_out ? n - n_placed : 0;
	for (int32_t i = 0; i < n; i++)
		if (folds[i] == 1)
			order.rows[n_placed++] = i;
	return order;
}

/* Whether the features of all rows are kept in memory, rather than computed as they are needed. */
static bool
holds_features(int64_t n_rows, int64_t n_features)
{
	return n_rows <= n_features || n_rows * n_features <= MAX_HELD_FEATURES;
}

/* Records the weights, and takes the dropped blocks out of the model and out of the design. */
static void
settle_blocks(Fit *request, const BlockWeights *weights, Design *design)
{
	const Extractor *whole = design->extractor;

	for (int32_t b = 0; b < whole->n_blocks; b++)
		write_setting_number(request->facts, format_text("weight_of_%s", whole->blocks[b].name),
		                     weights->shares[b]);
	if (weights->n_kept == whole->n_blocks)
		return;

	Extractor *narrow = NEW(Extractor);

	whole->method->keep_blocks(whole, weights->kept, request->out);

	Reader in = reader_of(request->out);

	*narrow = extractor_load(whole->table, whole->method, whole->schema, &in);
	design_keep_blocks(design, weights->kept, narrow);
}

static void
ridge_fit(Fit *request, const Extractor *extractor, Writer *out)
{
	const TrainingSet *set = &request->head_rows;
	const int32_t n = set->n_rows;
	const int32_t p = extractor->n_features;
	const bool weighs = extractor->n_blocks > 1;
	const bool piloted = !holds_features(n, p) || (weighs && n > MANY_ROWS);
	const bool all_weigh =
	    weighs && n <= p && n <= (set->groups != NULL ? PILOT_ROWS : MAX_EIGEN_ORDER);

	ridge_require_memory(n, p, holds_features(n, p) ? n : PILOT_ROWS);
	linalg_load();

	const TrainingSet pilot = piloted ? training_set_sample(set, PILOT_ROWS, request->seed) : *set;
	Design design = design_create(&pilot, extractor, design_extract(&pilot, extractor));
	const RowOrder order = order_rows(set, LESSER(n, p), folds_wanted(set), request->seed);
	BlockWeights weights = {.kept = {true}, .n_kept = 1, .shares = {1}};
	LinearFit fit = {0};

	if (weighs)
	{
		const RowOrder weighing =
		    all_weigh ? order
		              : row_order_sample(&pilot, order_rows(&pilot, 0, 1, request->seed),
		                                 set->groups != NULL ? PILOT_ROWS : WEIGHING_ROWS);

		weights = ridge_weigh_blocks(&design, &weighing);
		settle_blocks(request, &weights, &design);
	}
	if (piloted)
		design_stream(&design, set);
	if (piloted && holds_features(n, p))
		design = design_create(set, design.extractor, design_extract(set, design.extractor));
	ridge_apply_weights(&weights, &design);

	const double alpha =
	    n > design.n_features && !all_weigh
	        ? ridge_fit_primal(&design, &order, &fit)
	        : ridge_fit_dual(&design, &order, all_weigh ? weights.gram : NULL, &fit);

	/*
	 * Rows that shaped the features score too well even when held out, so the calibration goes by
	 * the other blocks.  Where the rows are too many for all to weigh, few of them shaped any.
	 */
	if (all_weigh && weights.blind_gram != NULL)
		ridge_rescore_dual(&design, &order, weights.blind_gram, alpha, &fit);
	write_setting_number(request->facts, "ridge_penalty", alpha);
	if (fit.n_sampled > 0)
		write_setting_number(request->facts, "ridge_rows", fit.n_sampled);
	request->held_out = linear_write(&design, &fit, out);
}

double
ridge_validation_loss(const TrainingSet *set, const float *features, int32_t n_features,
                      bool every_fold)
{
	linalg_load();

	MemoryScope *scope = scope_enter();
	const Extractor plain = {
	    .n_features = n_features, .n_blocks = 1, .blocks = {{.count = n_features}}};
	const Design design = design_create(set, &plain, features);
	const RowOrder order =
	    order_rows(set, LESSER(set->n_rows, n_features), every_fold ? RIDGE_FOLDS : 1, 0);
	LinearFit fit;

	if (set->n_rows > n_features)
		ridge_fit_primal(&design, &order, &fit);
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
    .slopes = linear_slopes,
};
