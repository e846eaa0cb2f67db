/*
 * boosting.h
 *	  Gradient boosting of randomised trees, by least squares.
 */
#ifndef MTS_BOOSTING_H
#define MTS_BOOSTING_H

#include <stdbool.h>
#include <stdint.h>

#include "heads/trees/spline.h"

#define MAX_TREE_DEPTH 8
#define MAX_TREES 2000

/*
 * Complete binary trees of one depth.  Node 1 is the root, node i has the children 2 i and 2 i + 1,
 * and a row goes to the second if its feature exceeds the threshold.  The leaves follow the splits.
 */
typedef struct Trees
{
	int32_t n_trees;
	int32_t depth;
	int32_t n_columns;

	/* Each of these three has 2^depth entries a tree, of which the first is unused. */
	int32_t *features;
	float *thresholds;
	float *shares; /* of a split's training rows that went to its second child */

	float *leaves; /* 2^depth by n_columns a tree.  The score is their sum over the trees */
	Spline spline; /* adds to the score of a single column */
} Trees;

/* Rows to learn from. */
typedef struct BoostingTable
{
	int32_t n_rows;
	int32_t n_features;
	int32_t n_columns;
	const float *features; /* feature after feature */
	const double *targets; /* row after row */
	bool from_spline;      /* for a single column: the trees fit what a spline leaves */
} BoostingTable;

/*
 * Grows up to max_trees on the rows that are not flagged as held out, which may be NULL.  With some
 * held out, it stops when their error no longer falls, and writes their scores into scores, which
 * has n_columns for every row.
 */
extern Trees boost_trees(const BoostingTable *table, const bool *held_out, int32_t max_trees,
                         uint64_t seed, double *scores);

/* The leaf, from 0, of each of count trees from first. */
static inline void
trees_find_leaves(const Trees *trees, int64_t first, int32_t count, const float *features,
                  int32_t *leaves)
{
	for (int32_t t = 0; t < count; t++)
		leaves[t] = 1;

	/* Level by level, so that the trees' chains of loads overlap. */
	for (int32_t level = 0; level < trees->depth; level++)
		for (int32_t t = 0; t < count; t++)
		{
			const int64_t node = ((first + t) << trees->depth) + leaves[t];

			leaves[t] += leaves[t] + (features[trees->features[node]] > trees->thresholds[node]);
		}
	for (int32_t t = 0; t < count; t++)
		leaves[t] -= 1 << trees->depth;
}

#endif
