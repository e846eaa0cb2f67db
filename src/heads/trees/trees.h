/*
 * trees.h
 *	  The stages of the head of boosted trees, which the blend shares.
 */
#ifndef MTS_TREES_H
#define MTS_TREES_H

#include "heads/trees/boosting.h"
#include "heads/head.h"

/* Rows with the features that trees split on, and the targets of a linear head. */
typedef struct TreeProblem
{
	const TrainingSet *set;
	BoostingTable table;
	uint64_t seed;
	int32_t n_trees; /* that held-out rows call for */
} TreeProblem;

/* Whether trees are worth trying unasked. */
extern bool trees_have_enough_rows(const TrainingSet *set);

extern TreeProblem trees_pose(const TrainingSet *set, const Extractor *extractor, uint64_t seed);

/* Scores the listed rows by trees that did not see their folds, and sets the number of trees. */
extern HeldOut trees_validate(TreeProblem *problem, const int32_t *rows, int32_t count);

/* Fits that many trees to all rows, and writes them for the head to load. */
extern void trees_write(const TreeProblem *problem, Writer *out, Writer *facts);

/* All of those stages, for trees that are the head by themselves. */
extern void trees_fit(Fit *fit, const Extractor *extractor, Writer *out);

#endif
