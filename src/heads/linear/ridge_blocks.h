/*
 * ridge_blocks.h
 *	  What each block of features is worth to a ridge.
 */
#ifndef MTS_RIDGE_BLOCKS_H
#define MTS_RIDGE_BLOCKS_H

#include "heads/linear/ridge_forms.h"

typedef struct BlockWeights
{
	bool kept[MAX_FEATURE_BLOCKS];
	int32_t n_kept;
	double shares[MAX_FEATURE_BLOCKS]; /* of the variance; 0 for a block that is dropped */
	const double *gram;                /* Z Z' of the weighted blocks, over the rows that judged */

	/* The same without the blocks that leak; NULL unless blocks of both kinds are kept. */
	const double *blind_gram;
} BlockWeights;

/* Drops blocks only if the extractor's method allows it. */
extern BlockWeights ridge_weigh_blocks(const Design *design, const RowOrder *order);

/* Scales a design that has only the kept blocks to their shares. */
extern void ridge_apply_weights(const BlockWeights *weights, Design *design);

#endif
