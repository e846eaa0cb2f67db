/*
 * boosting.c
 *	  Gradient boosting of randomised trees, by least squares (Friedman, 2001).
 *
 * Each tree is fitted to what the trees before it left unexplained, on a fresh sample of the
 * rows, and adds a small share of its fit.  A split is the best of a few random features, each at
 * one random threshold, as in extremely randomised trees (Geurts, Ernst and Wehenkel, 2006).
 * That needs no sorting or binning, and gives a smoother fit to noisy readings than the best
 * threshold would.  One tree serves all columns of the target.
 */
#include "heads/trees/boosting.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"
#include "heads/trees/boosting_kernels.h"

#define LEARNING_RATE 0.05

/* A node tries this many splits for each root of the number of features. */
#define SPLITS_PER_ROOT 4

/* Of those, so many go to the feature of the node's parent, and so many to its own best so far. */
#define N_RETRIES 3

/* A leaf's value is shrunk as if it had this many more rows with no residual. */
#define PRIOR_ROWS 4.0

/* A tree sees half of the rows, but no more than this. */
#define MAX_TREE_ROWS 2048

/* Boosting stops when so many trees have not lowered the held-out error by this share. */
#define PATIENCE 40
#define MIN_GAIN 0.01

typedef struct Grower
{
	const BoostingTable *table;
	Random random;
	int32_t width;        /* of a row's residuals, with padding */
	int32_t n_candidates; /* splits that are tried at a node */
	const int32_t *varying;
	int32_t n_varying;

	/* The sampled rows and their residuals, with those of each node together. */
	int32_t *rows;
	float *residuals;
	int32_t *spare_rows;
	float *spare_residuals;
	float *sums; /* of a node, and then of the rows above a threshold */

	/* The tree in hand. */
	int32_t depth;
	int32_t *features;
	float *thresholds;
	float *shares;
	float *leaves;
} Grower;

static const float *
feature_values(const BoostingTable *table, int64_t feature)
{
	return table->features + feature * table->n_rows;
}

/*
 * Splitting lowers the squared error by the sum over both sides of |sum|^2 / count, less the
 * node's.
 */
static double
split_merit(const Grower *grower, const float *above, int32_t n_above, int32_t count)
{
	float squares_above = 0;
	float squares_below = 0;

	for (int32_t k = 0; k < grower->table->n_columns; k++)
	{
		squares_above += above[k] * above[k];
		squares_below += (grower->sums[k] - above[k]) * (grower->sums[k] - above[k]);
	}
	return squares_above / (n_above + PRIOR_ROWS) + squares_below / (count - n_above + PRIOR_ROWS);
}

/* Where one feature decides, a random choice would often miss it, or try it at a poor threshold. */
static int32_t
candidate_feature(Grower *grower, int32_t node, int32_t tries)
{
	const int32_t n_retries = LESSER(N_RETRIES, grower->n_candidates / 4);

	if (tries < n_retries && node > 1)
		return grower->features[node / 2];
	if (tries >= grower->n_candidates - n_retries)
		return grower->features[node];
	return grower->varying[random_below(&grower->random, grower->n_varying)];
}

/* Leaves the node with an endless threshold if no split lowers the error. */
static void
choose_split(Grower *grower, int32_t node, int32_t first, int32_t count)
{
	const int32_t *rows = grower->rows + first;
	float *above = grower->sums + grower->width;
	double best = split_merit(grower, grower->sums, count, count);

	for (int32_t tries = 0; tries < grower->n_candidates && count > PRIOR_ROWS; tries++)
	{
		const int32_t feature = candidate_feature(grower, node, tries);
		const float *values = feature_values(grower->table, feature);
		const float one = values[rows[random_below(&grower->random, count)]];
		const float other = values[rows[random_below(&grower->random, count)]];
		const float threshold = one + (float) random_uniform(&grower->random) * (other - one);
		const int32_t n_above = boosting_kernels()->sum_above(
		    values, rows, count, threshold, grower->residuals + (int64_t) first * grower->width,
		    grower->width, grower->spare_rows, above);
		const double merit = split_merit(grower, above, n_above, count);

		if (merit > best && n_above > 0 && n_above < count)
		{
			best = merit;
			grower->features[node] = feature;
			grower->thresholds[node] = threshold;
		}
	}
}

/* Moves the rows that go to the second child after the others, and returns how many stay. */
static int32_t
partition(const Grower *grower, int32_t node, int32_t first, int32_t count)
{
	const float *values = feature_values(grower->table, grower->features[node]);
	const int64_t width = grower->width;
	int32_t *rows = grower->rows + first;
	float *residuals = grower->residuals + first * width;
	int32_t ends[2] = {0, count - 1};

	for (int32_t i = 0; i < count; i++)
	{
		const int32_t above = values[rows[i]] > grower->thresholds[node];
		const int32_t to = ends[above];

		ends[0] += !above;
		ends[1] -= above;
		grower->spare_rows[to] = rows[i];
		if (width == 1)
			grower->spare_residuals[to] = residuals[i];
		else
			memcpy(grower->spare_residuals + to * width, residuals + i * width,
			       width * sizeof(float));
	}
	memcpy(rows, grower->spare_rows, count * sizeof(int32_t));
	memcpy(residuals, grower->spare_residuals, count * width * sizeof(float));
	return ends[0];
}

static void
grow_node(Grower *grower, int32_t node, int32_t first, int32_t count)
{
	const int32_t n_columns = grower->table->n_columns;
	const int64_t leaf = node - (1 << grower->depth);

	boosting_kernels()->sum_above(grower->table->features, grower->rows + first, count, -INFINITY,
	                              grower->residuals + (int64_t) first * grower->width,
	                              grower->width, grower->spare_rows, grower->sums);
	if (leaf >= 0)
	{
		for (int32_t k = 0; k < n_columns; k++)
			grower->leaves[leaf * n_columns + k] =
			    (float) (LEARNING_RATE * grower->sums[k] / (count + PRIOR_ROWS));
		return;
	}
	grower->thresholds[node] = FLT_MAX;
	choose_split(grower, node, first, count);
	check_cancel();

	const int32_t n_below = partition(grower, node, first, count);

	grower->shares[node] = (float) (count - n_below) / (float) GREATER(count, 1);
	grow_node(grower, 2 * node, first, n_below);
	grow_node(grower, 2 * node + 1, first + n_below, count - n_below);
}

/* Takes the tree in hand off every row's residuals. */
static void
apply_tree(const Grower *grower, int32_t *nodes, float *residuals)
{
	const BoostingTable *table = grower->table;

	for (int32_t i = 0; i < table->n_rows; i++)
		nodes[i] = 1;
	for (int32_t level = 0; level < grower->depth; level++)
	{
		for (int32_t i = 0; i < table->n_rows; i++)
			nodes[i] += nodes[i] + (feature_values(table, grower->features[nodes[i]])[i] >
			                        grower->thresholds[nodes[i]]);
		check_cancel();
	}
	for (int64_t i = 0; i < table->n_rows; i++)
	{
		const float *leaf =
		    grower->leaves + (int64_t) (nodes[i] - (1 << grower->depth)) * table->n_columns;

		if (table->n_columns == 1)
			residuals[i] -= leaf[0];
		else
			array_kernels()->add_multiple(-1, leaf, table->n_columns,
			                              residuals + i * grower->width);
	}
}

/* More rows, and more columns to tell apart, repay deeper trees. */
static int32_t
choose_depth(int32_t n_sampled, int32_t n_columns)
{
	return (int32_t) CLAMP(lround(log2((double) n_sampled * n_columns) / 2), 1, MAX_TREE_DEPTH);
}

static Grower
start_grower(const BoostingTable *table, int32_t n_sampled, uint64_t seed)
{
	const int32_t width =
	    table->n_columns == 1 ? 1 : (int32_t) round_up(table->n_columns, MAX_LANES);
	int32_t *varying = NEW_ZEROS(table->n_features, int32_t);
	int32_t n_varying = 0;

	for (int32_t feature = 0; feature < table->n_features; feature++)
	{
		const float *values = feature_values(table, feature);

		if (memcmp(values, values + 1, (table->n_rows - 1) * sizeof(float)) != 0)
			varying[n_varying++] = feature;
		check_cancel();
	}
	return (Grower){table,
	                random_start(seed, 0),
	                width,
	                (int32_t) (SPLITS_PER_ROOT * sqrt(n_varying)),
	                varying,
	                n_varying,
	                NEW_ARRAY(n_sampled, int32_t),
	                NEW_SCRATCH((size_t) n_sampled * width, float),
	                NEW_ARRAY(n_sampled, int32_t),
	                NEW_SCRATCH((size_t) n_sampled * width, float),
	                NEW_ARRAY(2 * (size_t) width, float)};
}

/* Draws rows in their order, which keeps the reads of a feature close together. */
static void
sample_rows(Grower *grower, const bool *held_out, int32_t n_kept, int32_t n_sampled,
            const float *residuals)
{
	const int64_t width = grower->width;

	for (int32_t i = 0, count = 0; count < n_sampled; i++)
		if (held_out == NULL || !held_out[i])
		{
			grower->rows[count] = i;
			count += random_below(&grower->random, n_kept--) < n_sampled - count;
		}
	for (int64_t i = 0; i < n_sampled; i++)
		for (int64_t k = 0; k < width; k++)
			grower->residuals[i * width + k] = residuals[grower->rows[i] * width + k];
}

/* Returns the squared error of the held-out rows, and writes their scores if they are wanted. */
static double
score_held_out(const Grower *grower, const bool *held_out, const float *residuals, double *scores)
{
	const BoostingTable *table = grower->table;
	double squares = 0;

	check_cancel();
	for (int64_t i = 0; i < table->n_rows; i++)
		for (int64_t k = 0; k < table->n_columns && held_out[i]; k++)
		{
			const double residual = residuals[i * grower->width + k];

			squares += residual * residual;
			if (scores != NULL)
				scores[i * table->n_columns + k] =
				    table->targets[i * table->n_columns + k] - residual;
		}
	return squares;
}

/* Starts every row from the mean of the rows that are kept, and returns those means. */
static const double *
start_residuals(const Grower *grower, const bool *held_out, int32_t n_kept, float *residuals)
{
	const BoostingTable *table = grower->table;
	double *means = NEW_ZEROS(table->n_columns, double);

	for (int64_t i = 0; i < table->n_rows; i++)
		for (int64_t k = 0; k < table->n_columns && (held_out == NULL || !held_out[i]); k++)
			means[k] += table->targets[i * table->n_columns + k] / n_kept;
	check_cancel();
	for (int64_t i = 0; i < table->n_rows; i++)
		for (int64_t k = 0; k < table->n_columns; k++)
			residuals[i * grower->width + k] =
			    (float) (table->targets[i * table->n_columns + k] - means[k]);
	return means;
}

/* Takes a spline in one feature off the residuals of a single column. */
static Spline
start_from_spline(const BoostingTable *table, const bool *held_out, float *residuals)
{
	const Spline spline =
	    spline_fit(table->features, table->n_features, residuals, table->n_rows, held_out);
	const float *values = feature_values(table, spline.feature);

	for (int32_t i = 0; i < table->n_rows; i++)
		residuals[i] -= (float) spline_at(&spline, values[i]);
	return spline;
}

Trees
boost_trees(const BoostingTable *table, const bool *held_out, int32_t max_trees, uint64_t seed,
            double *scores)
{
	int32_t n_kept = table->n_rows;

	for (int32_t i = 0; held_out != NULL && i < table->n_rows; i++)
		n_kept -= held_out[i];
	ASSERT(n_kept > 0 && max_trees > 0);
	ASSERT(!table->from_spline || table->n_columns == 1);

	const int32_t n_sampled = LESSER((n_kept + 1) / 2, MAX_TREE_ROWS);
	const int32_t depth = choose_depth(n_sampled, table->n_columns);
	const size_t n_nodes = (size_t) max_trees << depth;
	Trees trees = {0,
	               depth,
	               table->n_columns,
	               NEW_ZEROS(n_nodes, int32_t),
	               NEW_ZEROS(n_nodes, float),
	               NEW_ZEROS(n_nodes, float),
	               NEW_ARRAY(n_nodes * table->n_columns, float)};
	MemoryScope *scope = scope_enter();
	Grower grower = start_grower(table, n_sampled, seed);
	float *residuals = NEW_ZEROS((size_t) table->n_rows * grower.width, float);
	int32_t *nodes = NEW_ARRAY(table->n_rows, int32_t);
	const double *means = start_residuals(&grower, held_out, n_kept, residuals);
	double least = INFINITY;

	if (table->from_spline)
		trees.spline = start_from_spline(table, held_out, residuals);
	grower.depth = depth;
	for (int64_t t = 0; t < max_trees && t - trees.n_trees < PATIENCE; t++)
	{
		grower.features = trees.features + (t << depth);
		grower.thresholds = trees.thresholds + (t << depth);
		grower.shares = trees.shares + (t << depth);
		grower.leaves = trees.leaves + (t << depth) * table->n_columns;
		host_progress("boosting trees", (double) t / max_trees);
		sample_rows(&grower, held_out, n_kept, n_sampled, residuals);
		grow_node(&grower, 1, 0, n_sampled);
		apply_tree(&grower, nodes, residuals);
		if (held_out != NULL &&
		    score_held_out(&grower, held_out, residuals, NULL) >= least * (1 - MIN_GAIN))
			continue;
		if (held_out != NULL)
			least = score_held_out(&grower, held_out, residuals, scores);
		trees.n_trees = (int32_t) t + 1;
	}

	/* Every row ends in one leaf of the first tree, so that can carry the means. */
	for (int64_t at = 0; at < (int64_t) table->n_columns << depth; at++)
		trees.leaves[at] += (float) means[at % table->n_columns];
	scope_leave(scope);
	return trees;
}
