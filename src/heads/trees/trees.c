/*
 * trees.c
 *	  The head of boosted trees, which can bend where a linear head cannot.
 *
 * The trees fit the same targets as the ridge does, so the scores of the two can be blended.  An
 * answer is explained by its path through each tree: a split's feature is credited with the
 * change that it makes to the expected score (Saabas, 2014).
 */
#include "heads/trees/trees.h"

#include <math.h>
#include <string.h>

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "heads/design.h"

/* As many as the ridge has, so that both hold out the same rows. */
#define N_FOLDS 5

/* Trees stop at this many, or where their leaves would hold more numbers than the second. */
#define MOST_TREES 600
#define MAX_LEAF_VALUES 2000000

/* Alone, the head scores every fold of so few rows, and otherwise one. */
#define FEW_ROWS 1024

/* With fewer rows for each column of the target, trees seldom help and the gain cannot be judged.
 */
#define MIN_ROWS_PER_COLUMN 100

/* A spline must leave less than this share of the squared error that trees leave. */
#define MAX_SPLINE_ERROR 0.5

#define TRANSFORMED_ROWS 256
#define TREES_AT_ONCE 16

typedef struct TreeHead
{
	const Schema *schema;
	int32_t n_all_features;
	int32_t first_feature; /* of those that the trees split on */
	int32_t n_features;
	Trees trees;
	float *expected; /* 2^depth by n_columns a tree: the mean scores at each split */
	const float *means;
	const int32_t *outputs; /* with the weights, what weigh() gives */
	const float *weights;
} TreeHead;

bool
trees_have_enough_rows(const TrainingSet *set)
{
	return set->n_rows >= MIN_ROWS_PER_COLUMN * design_n_columns(set->schema);
}

static const Extractor *
tabular_part(const Extractor *extractor)
{
	return extractor->tabular != NULL ? extractor->tabular : extractor;
}

TreeProblem
trees_pose(const TrainingSet *set, const Extractor *extractor, uint64_t seed)
{
	const Extractor *part = tabular_part(extractor);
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
		for (int64_t j = 0; j < p; j++)
			for (int64_t i = 0; i < count; i++)
				features[j * n + first + i] = tile[i * p + j];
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

/* Stored: the number of trees, their depth, the four arrays, the spline, and the features' weights.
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

static void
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

static Spline
read_spline(Reader *in, int32_t max_pieces, int32_t n_features)
{
	Spline spline = {read_int(in, 0, max_pieces)};

	if (spline.n_pieces == 0)
		return spline;
	spline.feature = read_int(in, 0, n_features - 1);
	spline.least = *read_floats(in, 1);
	spline.greatest = *read_floats(in, 1);
	if (spline.least >= spline.greatest)
		reader_fail(in, "the range of its spline is empty");
	memcpy(spline.heights, read_floats(in, spline.n_pieces + 1),
	       (spline.n_pieces + 1) * sizeof(float));
	return spline;
}

static const float *
leaf_of(const Trees *trees, int64_t tree, int32_t leaf)
{
	return trees->leaves + ((tree << trees->depth) + leaf) * trees->n_columns;
}

/* The mean scores of the training rows that reach a node. */
static const float *
expected_at(const TreeHead *head, int64_t tree, int32_t node)
{
	const Trees *trees = &head->trees;
	const int32_t leaf = node - (1 << trees->depth);

	return leaf >= 0 ? leaf_of(trees, tree, leaf)
	                 : head->expected + ((tree << trees->depth) + node) * trees->n_columns;
}

/* Averages the leaves upwards once, so that an explanation need only follow its own paths. */
static void
average_leaves(TreeHead *head, const Reader *in)
{
	const Trees *trees = &head->trees;

	head->expected = NEW_ARRAY(((size_t) trees->n_trees << trees->depth) * trees->n_columns, float);
	for (int64_t t = 0; t < trees->n_trees; t++)
	{
		for (int32_t node = (1 << trees->depth) - 1; node > 0; node--)
		{
			const int64_t at = (t << trees->depth) + node;
			const double share = trees->shares[at];
			const float *below = expected_at(head, t, 2 * node);
			const float *above = expected_at(head, t, 2 * node + 1);

			if (share < 0 || share > 1)
				reader_fail(in, "the share of a split is out of range");
			for (int32_t k = 0; k < trees->n_columns; k++)
				head->expected[at * trees->n_columns + k] =
				    (float) ((1 - share) * below[k] + share * above[k]);
		}
		check_cancel();
	}
}

static const void *
trees_load(const Extractor *extractor, Reader *in)
{
	TreeHead *head = NEW(TreeHead);
	Trees *trees = &head->trees;

	head->schema = extractor->schema;
	head->n_all_features = extractor->n_features;
	head->first_feature = extractor->first_tabular;
	head->n_features = tabular_part(extractor)->n_features;
	trees->n_trees = read_int(in, 1, MAX_TREES);
	trees->depth = read_int(in, 1, MAX_TREE_DEPTH);
	trees->n_columns = design_n_columns(extractor->schema);

	const int64_t n_nodes = (int64_t) trees->n_trees << trees->depth;

	trees->features = read_ints(in, n_nodes, 0, head->n_features - 1);
	trees->thresholds = read_floats(in, n_nodes);
	trees->shares = read_floats(in, n_nodes);
	trees->leaves = read_floats(in, n_nodes * trees->n_columns);
	trees->spline =
	    read_spline(in, head->schema->n_labels == 0 ? MAX_SPLINE_PIECES : 0, head->n_features);
	head->means = read_floats(in, head->n_features);
	head->outputs = read_ints(in, head->n_features, 0, schema_n_outputs(head->schema) - 1);
	head->weights = read_floats(in, head->n_features);
	average_leaves(head, in);
	return head;
}

static void
trees_decide(const void *state, const float *features, double *outputs)
{
	const TreeHead *head = state;
	const Trees *trees = &head->trees;
	double columns[MAX_LABELS];

	memset(columns, 0, trees->n_columns * sizeof(double));
	columns[0] = spline_at(&trees->spline, features[head->first_feature + trees->spline.feature]);
	for (int32_t first = 0; first < trees->n_trees; first += TREES_AT_ONCE)
	{
		const int32_t count = LESSER(TREES_AT_ONCE, trees->n_trees - first);
		int32_t leaves[TREES_AT_ONCE];

		trees_find_leaves(trees, first, count, features + head->first_feature, leaves);
		for (int32_t t = 0; t < count; t++)
			if (trees->n_columns == 1)
				columns[0] += *leaf_of(trees, first + t, leaves[t]);
			else
				array_kernels()->accumulate(leaf_of(trees, first + t, leaves[t]), trees->n_columns,
				                            columns);
	}
	columns_to_outputs(head->schema, columns, outputs);
}

/* How far scores put output above rival.  Two labels share one column, with opposite signs. */
static double
margin(const TreeHead *head, const float *scores, int32_t output, int32_t rival)
{
	if (head->trees.n_columns > 1)
		return scores[output] - scores[rival];
	return rival < 0 ? scores[0] : 2.0 * (output - rival) * scores[0];
}

static void
trees_attribute(const void *state, const float *features, int32_t output, int32_t rival,
                double *contributions)
{
	const TreeHead *head = state;
	const Trees *trees = &head->trees;
	const Spline *spline = &trees->spline;
	const float *own_features = features + head->first_feature;
	double *own = contributions + head->first_feature;

	memset(contributions, 0, head->n_all_features * sizeof(double));
	own[spline->feature] = spline_at(spline, own_features[spline->feature]);
	for (int64_t t = 0; t < trees->n_trees; t++)
	{
		int32_t leaf;

		trees_find_leaves(trees, t, 1, own_features, &leaf);

		double after = margin(head, leaf_of(trees, t, leaf), output, rival);

		for (int32_t node = ((1 << trees->depth) + leaf) / 2; node > 0; node /= 2)
		{
			const double before = margin(head, expected_at(head, t, node), output, rival);

			own[trees->features[(t << trees->depth) + node]] += after - before;
			after = before;
		}
	}
}

static FeatureWeight
trees_weigh(const void *state, int32_t feature)
{
	const TreeHead *head = state;
	const int32_t j = feature - head->first_feature;

	return j >= 0 && j < head->n_features
	           ? (FeatureWeight){head->outputs[j], head->weights[j], head->means[j]}
	           : (FeatureWeight){0};
}

const HeadType trees_head = {
    .name = "trees",
    .fit = trees_fit,
    .load = trees_load,
    .decide = trees_decide,
    .attribute = trees_attribute,
    .weigh = trees_weigh,
    .additive = true,
};
