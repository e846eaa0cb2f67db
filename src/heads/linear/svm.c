/*
 * svm.c
 *	  The SVM head: for each class against the rest, minimise
 *
 *		|w|^2 / 2 + C * sum over rows of max(0, 1 - y w.z)^2
 *
 *	  where z is a row's standardised features followed by a 1.
 *
 * The solver is dual coordinate descent (Hsieh and others, 2008).  With w = sum of a y z, the
 * dual's gradient for one row is y w.z - 1 + a / 2C, and each step is the exact minimum that keeps
 * a from being negative.  Cross-validation chooses C and supplies the scores for calibration.
 *
 * With fewer rows than features it is quicker to keep every row's score w.z in place of w.  A step
 * then adds a multiple of a row of the Gram matrix, and a row that takes no step costs nothing.
 */
#include <math.h>
#include <string.h>

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"
#include "heads/linear/linear.h"
#include "heads/linear/rounded.h"

#define N_FOLDS 3
#define MAX_VALIDATION_ROWS 2000
#define MAX_EPOCHS 300
#define AVERAGED_EPOCHS 100
#define GRADIENT_TOLERANCE 0.02

/* More rows than this repay the Gram matrix, and the setting aside of those beyond the margin. */
#define FEW_ROWS 700
#define MIN_IDLE_GRADIENT 0.1

#define TILE_ROWS 256

static const double costs[] = {1, 16, 256};

/* The Gram matrix only saves time, and at 12 bytes for each pair must not be what refuses a fit. */
#define MAX_GRAM_ROWS 3000

typedef struct SvmProblem
{
	const Design *design;
	uint64_t seed;
	int32_t width;        /* the features and the 1 */
	const float *z;       /* all rows by width */
	const float *squares; /* of each row's length */
	const float *gram;    /* all rows by all rows; or NULL */

	int32_t n_used;
	const int32_t *used;
	double cost;
	float *weights; /* n_columns by width */

	/* For each worker, n_used of each. */
	double *duals;
	double *mean_duals;
	int32_t *visits;
	float *scores; /* for each worker, of all rows */
} SvmProblem;

/* The state of the descent for one column. */
typedef struct Descent
{
	int32_t label;
	float *w;
	float *scores; /* with a Gram matrix, these follow the steps instead of w */
	double *duals;
	int32_t *visits;
	int32_t n_active; /* the visits that are not set aside, which come first */
} Descent;

static double
side_of(const SvmProblem *problem, const Descent *descent, int32_t row)
{
	return problem->design->set->classes[row] == descent->label ? 1 : -1;
}

/* Takes a step for each active row, and returns the greatest gradient that led to one. */
static double
run_epoch(const SvmProblem *problem, Descent *descent)
{
	const ArrayKernels *kernels = array_kernels();
	const double damping = 1 / (2 * problem->cost);
	const int32_t n_rows = problem->design->set->n_rows;
	const int32_t n_visits = descent->n_active;
	int32_t *visits = descent->visits;
	double violation = 0;

	descent->n_active = 0;
	for (int32_t v = 0; v < n_visits; v++)
	{
		const int32_t visit = visits[v];
		const int32_t row = problem->used[visit];
		const float *z = problem->z + (int64_t) row * problem->width;
		const double y = side_of(problem, descent, row);
		const double dual = descent->duals[visit];
		float score;

		check_cancel();
		if (problem->gram != NULL)
			score = descent->scores[row];
		else
			kernels->dots(z, 1, descent->w, problem->width, &score);

		const double gradient = y * score - 1 + dual * damping;
		const double next = GREATER(dual - gradient / (problem->squares[row] + damping), 0);

		if (dual > 0 || gradient < MIN_IDLE_GRADIENT || problem->n_used <= FEW_ROWS)
		{
			visits[v] = visits[descent->n_active];
			visits[descent->n_active++] = visit;
		}
		if (next == dual)
			continue;
		violation = GREATER(violation, fabs(gradient));
		descent->duals[visit] = next;
		if (problem->gram != NULL)
			kernels->add_multiple((float) ((next - dual) * y),
			                      problem->gram + (int64_t) row * n_rows, n_rows, descent->scores);
		else
			kernels->add_multiple((float) ((next - dual) * y), z, problem->width, descent->w);
	}
	return violation;
}

static void
set_weights(const SvmProblem *problem, const Descent *descent, const double *duals)
{
	memset(descent->w, 0, problem->width * sizeof(float));
	for (int32_t i = 0; i < problem->n_used; i++)
	{
		const int32_t row = problem->used[i];

		if (duals[i] > 0)
			array_kernels()->add_multiple((float) (duals[i] * side_of(problem, descent, row)),
			                              problem->z + (int64_t) row * problem->width,
			                              problem->width, descent->w);
		check_cancel();
	}
}

/*
 * It ends when an epoch over all rows changes little.  At a high cost, many rows whose classes
 * overlap keep pulling w to and fro, and then the mean of the last epochs is the answer.
 */
static void
solve_column(void *arg, int64_t column, int32_t worker)
{
	const SvmProblem *problem = arg;
	const int32_t n = problem->n_used;
	const int64_t n_rows = problem->design->set->n_rows;
	Random random = random_start(problem->seed, column);
	Descent descent = {
	    problem->design->n_columns == 1 ? 1 : (int32_t) column,
	    memset(problem->weights + column * problem->width, 0, problem->width * sizeof(float)),
	    memset(problem->scores + worker * n_rows, 0, n_rows * sizeof(float)),
	    memset(problem->duals + (int64_t) worker * n, 0, n * sizeof(double)),
	    problem->visits + (int64_t) worker * n,
	    n};
	double *mean_duals = memset(problem->mean_duals + (int64_t) worker * n, 0, n * sizeof(double));
	bool settled = false;

	for (int32_t i = 0; i < n; i++)
		descent.visits[i] = i;
	for (int32_t epoch = 1; epoch <= MAX_EPOCHS && !settled; epoch++)
	{
		const bool visits_all = descent.n_active == n;

		random_shuffle(&random, descent.visits, descent.n_active);

		const bool converged = run_epoch(problem, &descent) <= GRADIENT_TOLERANCE;

		settled = converged && visits_all;

		/* Rows also come back at doubling intervals, in case the rest never converge. */
		if (converged || (epoch & (epoch - 1)) == 0)
			descent.n_active = n;
		for (int32_t i = 0; i < n && epoch > MAX_EPOCHS - AVERAGED_EPOCHS; i++)
			mean_duals[i] += descent.duals[i] / AVERAGED_EPOCHS;
	}
	if (!settled)
		set_weights(problem, &descent, mean_duals);
	else if (problem->gram != NULL)
		set_weights(problem, &descent, descent.duals);
}

static void
solve(SvmProblem *problem, const int32_t *used, int32_t n_used, double cost)
{
	problem->used = used;
	problem->n_used = n_used;
	problem->cost = cost;
	parallel_for("fitting the SVM", problem->design->n_columns, solve_column, problem);
}

/* The products of all rows of z. */
static float *
gram_of(const float *z, int32_t n, int32_t width)
{
	host_require((size_t) n * n * (sizeof(float) + sizeof(double)), "the SVM's Gram matrix");

	float *gram = NEW_ARRAY((size_t) n * n, float);
	MemoryScope *scope = scope_enter();
	double *lower = NEW_ZEROS((size_t) n * n, double);
	Rounded rounded = rounded_create(n);

	for (int32_t first = 0; first < width; first += MAX_ROUNDED_ROWS)
	{
		rounded_fill(&rounded, TRANSPOSED, z + first, width,
		             LESSER(MAX_ROUNDED_ROWS, width - first));
		rounded_add_gram(&rounded, lower);
	}
	for (int64_t i = 0; i < n; i++)
	{
		for (int64_t j = 0; j <= i; j++)
			gram[i * n + j] = gram[j * n + i] = (float) lower[i * n + j];
		check_cancel();
	}
	scope_leave(scope);
	return gram;
}

static SvmProblem
pose_problem(const Design *design, uint64_t seed)
{
	const int32_t n = design->set->n_rows;
	const int32_t width = design->n_features + 1;
	const size_t n_slots = (size_t) parallel_workers(design->n_columns) * n;
	float *z = NEW_ARRAY((size_t) n * width, float);
	float *squares = NEW_ARRAY(n, float);
	int32_t rows[TILE_ROWS];

	for (int32_t first = 0; first < n; first += TILE_ROWS)
	{
		const int32_t count = LESSER(TILE_ROWS, n - first);

		for (int32_t i = 0; i < count; i++)
			rows[i] = first + i;
		design_read(design, rows, count, 0, width - 1,
		            (Tile){width, .floats = z + (int64_t) first * width});
		for (int64_t i = first; i < first + count; i++)
		{
			z[(i + 1) * width - 1] = 1;
			array_kernels()->dots(z + i * width, 1, z + i * width, width, &squares[i]);
		}
	}
	return (SvmProblem){design,
	                    seed,
	                    width,
	                    z,
	                    squares,
	                    n > FEW_ROWS && n < LESSER(width, MAX_GRAM_ROWS) ? gram_of(z, n, width)
	                                                                     : NULL,
	                    .weights = NEW_ARRAY((size_t) design->n_columns * width, float),
	                    .duals = NEW_ARRAY(n_slots, double),
	                    .mean_duals = NEW_ARRAY(n_slots, double),
	                    .visits = NEW_ARRAY(n_slots, int32_t),
	                    .scores = NEW_ARRAY(n_slots, float)};
}

/* Scores each of fit's checked rows by a fit to the checked rows of the other folds. */
static void
cross_validate(SvmProblem *problem, const int32_t *folds, double cost, LinearFit *fit)
{
	const int32_t n_columns = problem->design->n_columns;
	int32_t *used = NEW_ARRAY(fit->n_checked, int32_t);
	float scores[MAX_LABELS];

	fit->scores = NEW_ARRAY((size_t) fit->n_checked * n_columns, double);
	for (int32_t fold = 0; fold < N_FOLDS; fold++)
	{
		int32_t n_used = 0;

		for (int32_t i = 0; i < fit->n_checked; i++)
			if (folds[fit->checked[i]] != fold)
				used[n_used++] = fit->checked[i];
		solve(problem, used, n_used, cost);
		for (int64_t i = 0; i < fit->n_checked; i++)
		{
			if (folds[fit->checked[i]] != fold)
				continue;
			array_kernels()->dots(problem->weights, n_columns,
			                      problem->z + (int64_t) fit->checked[i] * problem->width,
			                      problem->width, scores);
			for (int32_t k = 0; k < n_columns; k++)
				fit->scores[i * n_columns + k] = scores[k];
			check_cancel();
		}
	}
}

static void
svm_fit(Fit *request, const Extractor *extractor, Writer *out)
{
	const TrainingSet *set = &request->head_rows;
	const int64_t p = extractor->n_features;
	const bool held = p * set->n_rows <= MAX_HELD_FEATURES;
	const TrainingSet pilot = held ? *set : training_set_sample(set, PILOT_ROWS, request->seed);

	host_require(p * (set->n_rows + pilot.n_rows) * sizeof(float), "the SVM's features");

	Design design = design_create(&pilot, extractor, design_extract(&pilot, extractor));

	if (!held)
		design_stream(&design, set);

	const int32_t *folds = training_set_folds(set, N_FOLDS, request->seed);
	Random random = random_start(request->seed, MAX_LABELS);
	const int32_t *shuffled = random_permutation(&random, set->n_rows);
	SvmProblem problem = pose_problem(&design, request->seed);
	int32_t n_checked = set->n_rows;
	const int32_t *checked =
	    training_set_spaced_rows(set, shuffled, &n_checked, MAX_VALIDATION_ROWS);
	LinearFit best = {0};
	double least = INFINITY;
	double cost = 0;

	for (int32_t c = 0; c < COUNT_OF(costs); c++)
	{
		LinearFit fit = {.n_checked = n_checked, .checked = checked};

		cross_validate(&problem, folds, costs[c], &fit);

		const double error = linear_error_rate(&design, &fit);

		if (error < least)
		{
			least = error;
			best = fit;
			cost = costs[c];
		}
	}

	solve(&problem, shuffled, set->n_rows, cost);
	best.weights = NEW_ARRAY(design.n_columns * p, double);
	best.intercepts = NEW_ARRAY(design.n_columns, double);
	for (int64_t k = 0; k < design.n_columns; k++)
	{
		for (int64_t j = 0; j < p; j++)
			best.weights[k * p + j] = problem.weights[k * (p + 1) + j];
		best.intercepts[k] = problem.weights[k * (p + 1) + p];
		check_cancel();
	}
	write_setting_number(request->facts, "svm_cost", cost);
	request->held_out = linear_write(&design, &best, out);
}

const HeadType svm_head = {
    .name = "svm",
    .fit = svm_fit,
    .load = linear_load,
    .decide = linear_decide,
    .attribute = linear_attribute,
    .weigh = linear_weigh,
    .additive = true,
    .slopes = linear_slopes,
};
