/*
 * ridge_blocks.c
 *	  Weighs blocks of features by their errors on unseen rows, and drops those that add nothing.
 *
 * A block's weight is the inverse fourth power of the error of a ridge on that block alone.  A
 * light block may still be the only one that tells two labels apart, so blocks are dropped only if
 * a ridge on the others does as well as one on all.  Z Z' is a sum over the blocks, so each such
 * trial costs one solution and no pass over the features.
 */
#include "heads/linear/ridge_blocks.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* On fewer rows the errors are too noisy to drop a block by. */
#define MIN_ROWS_TO_DROP 200

/* A block with more of the weight is always kept. */
#define LIGHT_SHARE 0.1

typedef struct Weighing
{
	const Design *design;
	const RowOrder *order;
	int32_t n_blocks;
	const double *grams[MAX_FEATURE_BLOCKS];
	double weights[MAX_FEATURE_BLOCKS];
	int32_t light[MAX_FEATURE_BLOCKS]; /* the blocks that may go, the lightest first */
	int32_t n_light;
} Weighing;

/* A ridge's error on rows that it did not see, by one of the measures of linear.h. */
static double
unseen_error(const Weighing *weighing, const double *gram,
             double (*measure)(const Design *, const LinearFit *))
{
	MemoryScope *scope = scope_enter();
	LinearFit fit;

	solve_for_rows(weighing->design, weighing->order, gram, &fit);

	const double error = measure(weighing->design, &fit);

	scope_leave(scope);
	return error;
}

/* Completes weights of which only kept is set. */
static BlockWeights
combine_blocks(const Weighing *weighing, BlockWeights result)
{
	const int32_t n_blocks = weighing->n_blocks;
	const int64_t n = weighing->order->count;
	double *gram = ridge_empty_gram(n);
	double total = 0;

	for (int32_t b = 0; b < n_blocks; b++)
		total += result.kept[b] ? weighing->weights[b] : 0;
	for (int32_t b = 0; b < n_blocks; b++)
	{
		if (!result.kept[b])
			continue;

		const double share = result.shares[b] = weighing->weights[b] / total;

		for (int64_t i = 0; i < n; i++)
			for (int64_t at = i * n; at <= i * n + i; at++)
				gram[at] += share * weighing->grams[b][at];
		result.n_kept++;
		check_cancel();
	}
	result.gram = gram;
	return result;
}

static BlockWeights
without_lightest(const Weighing *weighing, int32_t n_dropped)
{
	BlockWeights chosen = {0};

	for (int32_t b = 0; b < weighing->n_blocks; b++)
		chosen.kept[b] = true;
	for (int32_t i = 0; i < n_dropped; i++)
		chosen.kept[weighing->light[i]] = false;
	return combine_blocks(weighing, chosen);
}

static const double *
blind_gram(const Weighing *weighing, const BlockWeights *weights)
{
	BlockWeights chosen = {0};
	int32_t n_blind = 0;

	for (int32_t b = 0; b < weighing->n_blocks; b++)
	{
		chosen.kept[b] = weights->kept[b] && !weighing->design->extractor->blocks[b].leaks;
		n_blind += chosen.kept[b];
	}
	return n_blind > 0 && n_blind < weights->n_kept ? combine_blocks(weighing, chosen).gram : NULL;
}

static double
error_without(const Weighing *weighing, int32_t n_dropped)
{
	MemoryScope *scope = scope_enter();
	const double error =
	    unseen_error(weighing, without_lightest(weighing, n_dropped).gram, linear_balanced_error);

	scope_leave(scope);
	return error;
}

/* The block that trees split on stays, whatever it is worth to the ridge. */
static void
list_light_blocks(Weighing *weighing)
{
	const Extractor *extractor = weighing->design->extractor;
	const int32_t *heaviest = order_descending(weighing->weights, extractor->n_blocks);
	int32_t tabular = -1;
	double total = 0;

	for (int32_t b = 0, first = 0; b < extractor->n_blocks; first += extractor->blocks[b++].count)
	{
		total += weighing->weights[b];
		if (extractor->tabular != NULL && first == extractor->first_tabular)
			tabular = b;
	}
	for (int32_t i = extractor->n_blocks - 1; i > 0; i--)
		if (heaviest[i] != tabular && weighing->weights[heaviest[i]] < LIGHT_SHARE * total)
			weighing->light[weighing->n_light++] = heaviest[i];
}

/* The most light blocks that can go.  Usually all can, so that is tried first. */
static int32_t
count_idle_blocks(const Weighing *weighing)
{
	const double with_all = error_without(weighing, 0);
	int32_t count = weighing->n_light;

	while (count > 0 &&
	       ridge_gain_repays(weighing->design, error_without(weighing, count), with_all))
		count--;
	return count;
}

BlockWeights
ridge_weigh_blocks(const Design *design, const RowOrder *order)
{
	const Extractor *extractor = design->extractor;
	Weighing weighing = {design, order, extractor->n_blocks};

	ASSERT(weighing.n_blocks > 1);
	for (int32_t b = 0, first = 0; b < weighing.n_blocks; first += extractor->blocks[b++].count)
	{
		weighing.grams[b] = row_gram(design, order, first, extractor->blocks[b].count);

		const double error =
		    unseen_error(&weighing, weighing.grams[b], linear_squared_error) + 1e-4;

		weighing.weights[b] = ldexp(pow(error, -4), -extractor->blocks[b].halvings);
	}
	if (extractor->method->drops_blocks && order->count >= MIN_ROWS_TO_DROP)
		list_light_blocks(&weighing);

	BlockWeights result =
	    without_lightest(&weighing, weighing.n_light > 0 ? count_idle_blocks(&weighing) : 0);

	result.blind_gram = blind_gram(&weighing, &result);
	for (int32_t b = 0; b < weighing.n_blocks; b++)
		mem_free((void *) weighing.grams[b]);
	return result;
}

void
ridge_apply_weights(const BlockWeights *weights, Design *design)
{
	const FeatureBlock *block = design->extractor->blocks;
	float *gain = design->gains;

	ASSERT(design->extractor->n_blocks == weights->n_kept);
	for (int32_t b = 0; b < MAX_FEATURE_BLOCKS; b++)
		if (weights->kept[b])
			for (const float *end = gain + block++->count; gain < end; gain++)
				*gain *= (float) sqrt(weights->shares[b]);
}
