/*
 * svm.c
 *	  The SVM head: for each class against the rest, minimise
 *
 *		|w|^2 / 2 + C * sum over rows of max(0, 1 - y w.z)^2
 *
 *	  where z is a row's standardised features followed by a 1.
 *
 * The solver is dual coordinate descent (Hsieh and others, 2008).  With w = sum of a y z, the
 * dual's gradient for one row is y w.z - 1 + a / 2C, and each step is the exact minimum along a >=
 * 0. Cross-validation chooses C and supplies the scores for calibration.
 */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"
#include "learn/learn_kernels.h"
#include "learn/linear.h"

#define N_FOLDS 3
#define MAX_VALIDATION_ROWS 2000
#define MAX_EPOCHS 300
#define GRADIENT_TOLERANCE 0.02

static const double costs[] = {1, 16, 256};

typedef struct SvmProblem
{
	const Design *design;
	uint64_t seed;
	int32_t width;        /* the features and the 1 */
	const float *z;       /* all rows by width */
	const float *squares; /* of each row's length */

	int32_t n_used;
	const int32_t *used;
	double cost;
	float *weights; /* n_columns by width */

	/* For each worker, n_used of each. */
	double *duals;
	int32_t *visits;
} SvmProblem;

static void
solve_column(void *arg, int64_t column, int32_t worker)
{
	const SvmProblem *problem = arg;
	const LearnKernels *kernels = KERNELS(learn_kernels);
	const int32_t n = problem->n_used;
	const int32_t label = problem->design->n_columns == 1 ? 1 : (int32_t) column;
	const double damping = 1 / (2 * problem->cost);
	float *w =
	    memset(problem->weights + column * problem->width, 0, problem->width * sizeof(float));
	double *duals = memset(problem->duals + (int64_t) worker * n, 0, n * sizeof(double));
	int32_t *visits = problem->visits + (int64_t) worker * n;
	Random random = random_start(problem->seed, column);
	double violation = INFINITY;

	for (int32_t i = 0; i < n; i++)
		visits[i] = i;
	for (int32_t epoch = 0; epoch < MAX_EPOCHS && violation > GRADIENT_TOLERANCE; epoch++)
	{
		violation = 0;
		random_shuffle(&random, visits, n);
		for (int32_t v = 0; v < n; v++)
		{
			const int32_t row = problem->used[visits[v]];
			const float *z = problem->z + (int64_t) row * problem->width;
			const double y = problem->design->set->classes[row] == label ? 1 : -1;
			double *dual = &duals[visits[v]];
			float score;

			check_cancel();
			kernels->dots(z, 1, w, problem->width, &score);

			const double gradient = y * score - 1 + *dual * damping;
			const double next = GREATER(*dual - gradient / (problem->squares[row] + damping), 0);

			if (next == *dual)
				continue;
			violation = GREATER(violation, fabs(gradient));
			kernels->add_multiple((float) ((next - *dual) * y), z, problem->width, w);
			*dual = next;
		}
	}
}

static void
solve(SvmProblem *problem, const int32_t *used, int32_t n_used, double cost)
{
	problem->used = used;
	problem->n_used = n_used;
	problem->cost = cost;
	parallel_for("fitting the SVM", problem->design->n_columns, solve_column, problem);
}

static SvmProblem
pose_problem(const Design *design, uint64_t seed)
{
	const int32_t n = design->set->n_rows;
	const int32_t width = design->n_features + 1;
	const size_t n_slots = (size_t) parallel_workers(design->n_columns) * n;
	float *z = NEW_ARRAY(float, (size_t) n *width);
	float *squares = NEW_ARRAY(float, n);

	for (int32_t i = 0; i < n; i++)
	{
		float *row = z + (int64_t) i * width;

		design_read_floats(design, &i, 1, 0, width - 1, row);
		row[width - 1] = 1;
		KERNELS(learn_kernels)->dots(row, 1, row, width, &squares[i]);
	}
	return (SvmProblem){design,
	                    seed,
	                    width,
	                    z,
	                    squares,
	                    .weights = NEW_ARRAY(float, (size_t) design->n_columns *width),
	                    .duals = NEW_ARRAY(double, n_slots),
	                    .visits = NEW_ARRAY(int32_t, n_slots)};
}

/* Scores each of fit's checked rows by a fit to the checked rows of the other folds. */
static void
cross_validate(SvmProblem *problem, const int32_t *folds, double cost, LinearFit *fit)
{
	const int32_t n_columns = problem->design->n_columns;
	int32_t *used = NEW_ARRAY(int32_t, fit->n_checked);
	float scores[MAX_LABELS];

	fit->scores = NEW_ARRAY(double, (size_t) fit->n_checked *n_columns);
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
			KERNELS(learn_kernels)
			    ->dots(problem->weights, n_columns,
			           problem->z + (int64_t) fit->checked[i] * problem->width, problem->width,
			           scores);
			for (int32_t k = 0; k < n_columns; k++)
				fit->scores[i * n_columns + k] = scores[k];
			check_cancel();
		}
	}
}

static void
svm_fit(const Fit *request, const Extractor *extractor, Writer *out)
{
	const TrainingSet *set = &request->head_rows;
	const int64_t p = extractor->n_features;

	host_require(2 * p * set->n_rows * sizeof(float), "the SVM's features");

	const Design design = design_create(set, extractor, design_extract(set, extractor));
	const int32_t *folds = training_set_folds(set, N_FOLDS, request->seed);
	Random random = random_start(request->seed, MAX_LABELS);
	const int32_t *shuffled = random_permutation(&random, set->n_rows);
	SvmProblem problem = pose_problem(&design, request->seed);
	LinearFit best = {0};
	double least = INFINITY;
	double cost = 0;

	for (int32_t c = 0; c < COUNT_OF(costs); c++)
	{
		LinearFit fit = {.n_checked = LESSER(set->n_rows, MAX_VALIDATION_ROWS),
		                 .checked = shuffled};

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
	best.weights = NEW_ARRAY(double, design.n_columns *p);
	best.intercepts = NEW_ARRAY(double, design.n_columns);
	for (int64_t k = 0; k < design.n_columns; k++)
	{
		for (int64_t j = 0; j < p; j++)
			best.weights[k * p + j] = problem.weights[k * (p + 1) + j];
		best.intercepts[k] = problem.weights[k * (p + 1) + p];
	}
	write_setting(request->facts, "svm_cost", (SettingValue) NUMBER_VALUE(cost));
	linear_write(&design, &best, out);
}

const HeadType svm_head = {"svm",         svm_fit,          linear_load,
                           linear_decide, linear_attribute, linear_weigh};
