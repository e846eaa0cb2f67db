/*
 * ridge.c
 *	  The ridge head: minimise |Z w + b - y|^2 + alpha |w|^2 over standardised features Z.
 *
 * It is solved through the smaller Gram matrix, in doubles.  With no more rows than features that
 * is Z Z', and w = Z' (Z Z' + alpha I)^-1 y.  Otherwise it is Z'Z, which is summed over tiles of
 * rows whose features are computed and then dropped, and w = (Z'Z + alpha I)^-1 Z'y.
 */
#include "learn/ridge.h"

#include <math.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "learn/linear.h"
#include "learn/ridge_penalty.h"

#define TILE_FEATURES 256
#define TILE_ROWS 1024

/* With more rows than features, the features of all rows are held only up to this many. */
#define MAX_HELD_FEATURES 32000000

/* Enough rows to standardise by, to weigh blocks by, and to judge a penalty by. */
#define PILOT_ROWS 1024
#define WEIGHING_ROWS 512
#define MAX_CHECKED_ROWS 2000
#define N_FOLDS 5

/* The rows of a fit.  If some are held out, they come last. */
typedef struct RowOrder
{
	int32_t count;
	int32_t n_held_out;
	int32_t *rows;
} RowOrder;

/* Rows are sorted by class, so rows at even intervals are a stratified sample. */
static RowOrder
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

/* Leaving out one row is no test while related rows stay in, so those call for a hold-out too. */
static RowOrder
order_rows(const TrainingSet *set, int32_t system_order, uint64_t seed)
{
	const int32_t n = set->n_rows;
	const bool hold_out = system_order > MAX_EIGEN_ORDER || set->groups != NULL;
	const int32_t *folds = training_set_folds(set, N_FOLDS, seed);
	RowOrder order = {n, 0, NEW_ARRAY(int32_t, n)};

	/* The first group goes to fold 0, so fold 1 is never all of the rows. */
	for (int32_t i = 0, n_kept = 0; i < n; i++)
		order.rows[hold_out && folds[i] == 1 ? n - ++order.n_held_out : n_kept++] = i;
	return order;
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

/* The centred Z Z' over count features from first. */
static double *
row_gram(const Design *design, const RowOrder *order, int32_t first, int32_t count)
{
	const int32_t n = order->count;
	double *gram = NEW_ZEROS(double, (size_t) n *n);
	double *tile = NEW_ARRAY(double, (size_t) n *TILE_FEATURES);

	for (int32_t done = 0; done < count; done += TILE_FEATURES)
	{
		const int32_t width = LESSER(TILE_FEATURES, count - done);

		host_progress("fitting the ridge", (double) (first + done) / design->n_features);
		design_read(design, order->rows, n, first + done, width, tile);
		linalg_add_gram(AS_IS, n, width, 1, tile, width, gram, n);
	}
	mem_free(tile);
	center_gram(gram, n);
	return gram;
}

/* Chooses the penalty on Z Z', and fills in fit's scores, with the targets' means as intercepts. */
static RidgeChoice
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

/* w = Z'x.  One more row of 1/n in x gives the features' means in the same product. */
static void
weights_from_rows(const Design *design, const RowOrder *order, double *solution, LinearFit *fit)
{
	const int32_t n = order->count;
	const int32_t p = design->n_features;
	const int32_t n_columns = design->n_columns;
	double *tile = NEW_ARRAY(double, (size_t) n *TILE_FEATURES);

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

/* Fits through Z'Z, and returns the penalty. */
static double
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

/*
 * Gives each block a share of the variance in proportion to the inverse fourth power of its own
 * error on unseen rows.  Returns Z Z' of the weighted blocks over the given rows.
 */
static double *
weigh_blocks(Design *design, const RowOrder *order, Writer *facts)
{
	const Extractor *extractor = design->extractor;
	const int64_t size = (int64_t) order->count * order->count;
	double *total = NEW_ZEROS(double, size);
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
		for (int64_t at = 0; at < size; at++)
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

/* All that the fit will hold at once, so that one which cannot finish is refused at the start. */
static void
require_memory(int64_t n, int64_t p, bool held)
{
	const int64_t order = LESSER(n, p);
	const int64_t tile = n <= p ? n * TILE_FEATURES : LESSER(n, TILE_ROWS + MAX_CHECKED_ROWS) * p;

	host_require((held ? n : PILOT_ROWS) * p * sizeof(float) +
	                 (2 * order * order + tile) * sizeof(double),
	             format_text("a ridge on %d rows of %d features", (int32_t) n, (int32_t) p));
}

static void
ridge_fit(const Fit *request, const Extractor *extractor, Writer *out)
{
	const TrainingSet *set = &request->head_rows;
	const int32_t n = set->n_rows;
	const int32_t p = extractor->n_features;
	const bool held = n <= p || (int64_t) n * p <= MAX_HELD_FEATURES;

	require_memory(n, p, held);
	linalg_load();

	const TrainingSet pilot = held ? *set : training_set_sample(set, PILOT_ROWS, request->seed);
	const RowOrder order = order_rows(set, LESSER(n, p), request->seed);
	const bool all_weigh = n <= p && n <= (set->groups != NULL ? PILOT_ROWS : MAX_EIGEN_ORDER);
	float *features = design_extract(&pilot, extractor);
	Design design = design_create(&pilot, extractor, features);
	const double *gram = NULL;
	LinearFit fit;
	double alpha;

	if (extractor->n_blocks > 1)
	{
		const RowOrder weighing = all_weigh
		                              ? order
		                              : thinned(order_rows(&pilot, 0, request->seed),
		                                        set->groups != NULL ? PILOT_ROWS : WEIGHING_ROWS);

		gram = weigh_blocks(&design, &weighing, request->facts);
	}
	if (!held)
	{
		mem_free(features);
		design.set = set;
		design.features = NULL;
	}

	if (n > p)
		alpha = fit_by_features(&design, &order, &fit);
	else
	{
		if (gram == NULL || !all_weigh)
			gram = row_gram(&design, &order, 0, p);

		const RidgeChoice choice = solve_for_rows(&design, &order, gram, &fit);

		weights_from_rows(&design, &order, choice.solution, &fit);
		alpha = choice.alpha;
	}
	write_setting(request->facts, "ridge_penalty", (SettingValue) NUMBER_VALUE(alpha));
	linear_write(&design, &fit, out);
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
	if (set->schema->task == TASK_CLASSIFICATION)
		loss = linear_error_rate(&design, &fit) + loss / (1 + loss) / fit.n_checked;
	scope_leave(scope);
	return loss;
}

const HeadType ridge_head = {"ridge",       ridge_fit,        linear_load,
                             linear_decide, linear_attribute, linear_weigh};
