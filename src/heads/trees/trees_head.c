/*
 * trees_head.c
 *	  Loads boosted trees, and answers by them.
 *
 * An answer is explained by its path through each tree: a split's feature is credited with the
 * change that it makes to the expected score (Saabas, 2014).
 */
#include "heads/trees/trees.h"

#include <string.h>

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "heads/design.h"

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
	head->n_features = extractor_tabular_part(extractor)->n_features;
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
