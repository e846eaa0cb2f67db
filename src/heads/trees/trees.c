/*
 * trees.c
 *	  Fits the head of boosted trees, which can bend where a linear head cannot.
 *
 * The trees fit the same targets as the ridge does, so the scores of the two can be blended.
 */
#include "heads/trees/trees.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/simd.h"
#include "heads/design.h"

/* As many as the ridge has, so that both hold out the same rows. */
#define N_FOLDS 5

/* Trees stop at this many, or where their leaves would hold more numbers than the second. */
#define MOST_TREES 600
#define MAX_LEAF_VALUES 2000000

/* Alone, the head scores every fold of so few rows, and otherwise one. */
#define FEW_ROWS 1024

/*
 * With fewer rows for each column of the target, trees seldom help and the gain cannot be judged.
 */
#define MIN_ROWS_PER_COLUMN 100

/* A spline must leave less than this share of the squared error that trees leave. */
#define MAX_SPLINE_ERROR 0.5

#define TRANSFORMED_ROWS 256

bool
trees_have_enough_rows(const TrainingSet *set)
{
	return set->n_rows >= MIN_ROWS_PER_COLUMN * design_n_columns(set->schema);
}

TreeProblem
trees_pose(const TrainingSet *set, const Extractor *extractor, uint64_t seed)
{
	const Extractor *part = extractor_tabular_part(extractor);
	const int64_t n = set->n_rows;
	const int64_t p = part->n_features;
	const Design design = {.set = set, .n_columns = design_n_columns(set->schema)};

	host_require(n * (p * sizeof(float) + 3 * sizeof(double) * (design.n_columns + MAX_LANES)),
	             "the features of the trees");

	float *features = NEW_ARRAY(n * p, float);
	float *tile = NEW_ARRAY(TRANSFORMED_ROWS * p, float);
	double *targets = NEW_ARRAY(n * design.n_columns, double);

	for (int32_t first = 0; first < n; first += TRANSFORMED_ROWS)
	{
		const int32_t count = (int32_t) LESSER(TRANSFORMED_ROWS, n - first);

		extractor_transform_rows(part, set->rows + first, count, tile);

		/* With huge pages, the first tile makes the system clear all of the table's memory. */
		for (int64_t j = 0; j < p; j++)
		{
			check_cancel();
			for (int64_t i = 0; i < count; i++)
				features[j * n + first + i] = tile[i * p + j];
		}
		for (int32_t row = first; row < first + count; row++)
			design_read_targets(&design, &row, 1, targets + (int64_t) row * design.n_columns);
	}
	mem_free(tile);
	return (TreeProblem){
	    set, {set->n_rows, part->n_features, design.n_columns, features, targets}, seed, 1};
}

/*
 * Boosts without each fold that has a listed row, and writes the scores of that fold.  Returns the
 * mean number of trees.
 */
static int32_t
boost_folds(const TreeProblem *problem, const HeldOut *listed, int32_t max_trees, double *scores)
{
	const TrainingSet *set = problem->set;
	const int32_t *folds = training_set_folds(set, N_FOLDS, problem->seed);
	bool *held_out = NEW_ARRAY(set->n_rows, bool);
	bool wanted[N_FOLDS] = {0};
	int32_t n_folds = 0;
	int32_t n_trees = 0;

	for (int32_t i = 0; i < listed->count; i++)
		wanted[folds[listed->rows[i]]] = true;
	for (int32_t fold = 0; fold < N_FOLDS; fold++)
	{
		int32_t n_kept = 0;

		for (int32_t i = 0; i < set->n_rows; i++)
			n_kept += !(held_out[i] = folds[i] == fold);
		if (!wanted[fold] || n_kept == 0)
			continue;

		MemoryScope *fold_scope = scope_enter();

		n_trees += boost_trees(&problem->table, held_out, max_trees, problem->seed, scores).n_trees;
		n_folds++;
		scope_leave(fold_scope);
	}
	return GREATER(n_trees / GREATER(n_folds, 1), 1);
}

static double
squared_error(const HeldOut *listed, const double *targets, const double *scores)
{
	double squares = 0;

	for (int32_t i = 0; i < listed->count; i++)
		squares += pow(scores[listed->rows[i]] - targets[listed->rows[i]], 2);
	return squares;
}

/*
 * Steps follow a smooth function poorly, above all in its tails, but a spline misleads the trees
 * where many features matter.  So they start from one only if, with a single tree, it clearly wins.
 */
static bool
spline_beats_trees(const TreeProblem *problem, const HeldOut *listed, const double *tree_scores)
{
	const double *targets = problem->table.targets;
	double *scores = NEW_ZEROS(problem->table.n_rows, double);
	TreeProblem trial = *problem;

	trial.table.from_spline = true;
	boost_folds(&trial, listed, 1, scores);
	return squared_error(listed, targets, scores) <
	       MAX_SPLINE_ERROR * squared_error(listed, targets, tree_scores);
}

HeldOut
trees_validate(TreeProblem *problem, const int32_t *rows, int32_t count)
{
	const TrainingSet *set = problem->set;
	const int64_t n_columns = problem->table.n_columns;
	const int64_t n_outputs = schema_n_outputs(set->schema);
	const HeldOut result = {count, rows, NEW_ARRAY(count * n_outputs, double), *set};
	MemoryScope *scope = scope_enter();
	const int32_t max_trees =
	    (int32_t) CLAMP((MAX_LEAF_VALUES >> MAX_TREE_DEPTH) / n_columns, 1, MOST_TREES);
	double *scores = NEW_ZEROS(set->n_rows * n_columns, double);

	problem->n_trees = boost_folds(problem, &result, max_trees, scores);
	if (set->schema->n_labels == 0 && spline_beats_trees(problem, &result, scores))
	{
		problem->table.from_spline = true;
		problem->n_trees = boost_folds(problem, &result, max_trees, scores);
	}
	for (int64_t i = 0; i < count; i++)
		columns_to_outputs(set->schema, scores + rows[i] * n_columns,
		                   result.scores + i * n_outputs);
	scope_leave(scope);
	return result;
}

/* As for knn, a feature speaks for the column with which it varies most, by that covariance. */
static void
write_feature_weights(const TreeProblem *problem, Writer *out)
{
	const BoostingTable *table = &problem->table;
	const Schema *schema = problem->set->schema;
	float *means = NEW_ARRAY(table->n_features, float);
	float *weights = NEW_ARRAY(table->n_features, float);
	int32_t *outputs = NEW_ARRAY(table->n_features, int32_t);

	for (int64_t j = 0; j < table->n_features; j++)
	{
		const float *values = table->features + j * table->n_rows;
		double covariances[MAX_LABELS] = {0};
		double mean = 0;
		double squares = 0;

		for (int32_t i = 0; i < table->n_rows; i++)
			mean += values[i];
		mean /= table->n_rows;
		for (int32_t i = 0; i < table->n_rows; i++)
		{
			squares += (values[i] - mean) * (values[i] - mean);
			if (schema->n_labels > 0)
				covariances[problem->set->classes[i]] += values[i] - mean;
			else
				covariances[0] += (values[i] - mean) * table->targets[i];
		}
		means[j] = (float) mean;
		outputs[j] = index_of_max(covariances, schema_n_outputs(schema));
		weights[j] =
		    squares > 0 ? (float) (covariances[outputs[j]] / sqrt(squares * table->n_rows)) : 0;
		check_cancel();
	}
	write_floats(out, means, table->n_features);
	write_ints(out, outputs, table->n_features);
	write_floats(out, weights, table->n_features);
}

static void
write_spline(const Spline *spline, Writer *out)
{
	write_int(out, spline->n_pieces);
	if (spline->n_pieces == 0)
		return;
	write_int(out, spline->feature);
	write_floats(out, &spline->least, 1);
	write_floats(out, &spline->greatest, 1);
	write_floats(out, spline->heights, spline->n_pieces + 1);
}

/*
 * Stored: the number of trees, their depth, the four arrays, the spline, and the features' weights.
 */
void
trees_write(const TreeProblem *problem, Writer *out, Writer *facts)
{
	const Trees trees = boost_trees(&problem->table, NULL, problem->n_trees, problem->seed, NULL);
	const int64_t n_nodes = (int64_t) trees.n_trees << trees.depth;

	write_int(out, trees.n_trees);
	write_int(out, trees.depth);
	write_ints(out, trees.features, n_nodes);
	write_floats(out, trees.thresholds, n_nodes);
	write_floats(out, trees.shares, n_nodes);
	write_floats(out, trees.leaves, n_nodes * trees.n_columns);
	write_spline(&trees.spline, out);
	write_feature_weights(problem, out);
	write_setting_number(facts, "trees", trees.n_trees);
}

void
trees_fit(Fit *fit, const Extractor *extractor, Writer *out)
{
	const TrainingSet *set = &fit->head_rows;
	const int32_t *folds = training_set_folds(set, N_FOLDS, fit->seed);
	TreeProblem problem = trees_pose(set, extractor, fit->seed);
	int32_t *rows = NEW_ARRAY(set->n_rows, int32_t);
	int32_t count = 0;

	for (int32_t i = 0; i < set->n_rows; i++)
		if (set->n_rows <= FEW_ROWS || folds[i] == 1)
			rows[count++] = i;
	fit->held_out = trees_validate(&problem, rows, count);
	trees_write(&problem, out, fit->facts);
}
