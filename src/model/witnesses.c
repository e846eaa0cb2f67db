/*
 * witnesses.c
 *	  Chooses and locates the features that stand for all the evidence of an answer.
 *
 * Locating thousands of features would cost many predictions.  So the strongest are located, and
 * the others are sampled systematically in proportion to their contributions, for each sign apart.
 * Each draw stands for an equal part of the rest, as in Horvitz and Thompson's estimate (1952).
 *
 * Most contributions are noise that cancels, and would use up the draws.  Neighbouring features of
 * a large block read the same channels, so they are added up in batches first.  A batch is drawn by
 * its sum, and its strongest feature of that sign speaks for it.
 */
#include "model/witnesses.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "model/predict.h"

#define MAX_DRAWS 100

/* Locating a feature reads the series, so fewer are drawn from a long one. */
#define MAX_LOCATED_STEPS 1000000

/* The strongest features, those drawn, and one more of each sign through rounding. */
#define MAX_WITNESSES (MAX_EVIDENCE + MAX_DRAWS + 2)

#define BATCH_SIZE 16
#define MIN_BATCHED_BLOCK (32 * BATCH_SIZE)

typedef struct FeatureBatch
{
	int32_t first;
	int32_t end;
	double sum;
} FeatureBatch;

Evidence
locate_feature(const Model *model, const Answer *answer, Evidence request)
{
	const int32_t feature = request.feature;

	request.first = request.last = -1;
	request.below_usual =
	    answer->features[feature] < model->head_type->weigh(model->head, feature).mean;
	model->extractor.method->locate(&model->extractor, &answer->sample, &request);
	return request;
}

static Witness
call_witness(const Model *model, const Answer *answer, int32_t feature, double contribution,
             double weight)
{
	const Evidence request = {
	    .feature = feature, .contribution = contribution, .telling = true, .place_only = true};

	return (Witness){locate_feature(model, answer, request), weight};
}

/* Fills strongest with up to MAX_EVIDENCE features, in falling order, and returns their number. */
static int32_t
find_strongest(const Model *model, const double *contributions, int32_t *strongest)
{
	const int32_t n_features = model->extractor.n_features;
	const bool either_way = model->task->value != NULL;
	double least = 0;
	int32_t count = 0;

	for (int32_t j = 0; j < n_features; j++)
	{
		const double strength = evidence_strength(contributions[j], either_way);

		if (strength > least)
		{
			int32_t at = LESSER(count, MAX_EVIDENCE - 1);

			count = at + 1;
			for (; at > 0 && strength > fabs(contributions[strongest[at - 1]]); at--)
				strongest[at] = strongest[at - 1];
			strongest[at] = j;
			least = count < MAX_EVIDENCE ? 0 : fabs(contributions[strongest[count - 1]]);
		}
	}
	return count;
}

static const FeatureBatch *
sum_batches(const Extractor *extractor, const double *contributions, int32_t *count)
{
	FeatureBatch *batches = NEW_ARRAY(
	    extractor->n_features / BATCH_SIZE + extractor->n_blocks * MIN_BATCHED_BLOCK, FeatureBatch);

	*count = 0;
	for (int32_t b = 0, j = 0; b < extractor->n_blocks; b++)
	{
		const int32_t end = j + extractor->blocks[b].count;
		const int32_t size = end - j >= MIN_BATCHED_BLOCK ? BATCH_SIZE : 1;

		while (j < end)
		{
			FeatureBatch batch = {j, LESSER(j + size, end)};

			for (; j < batch.end; j++)
				batch.sum += contributions[j];
			batches[(*count)++] = batch;
		}
	}
	return batches;
}

static int32_t
strongest_of_batch(const FeatureBatch *batch, const double *contributions)
{
	const double sign = copysign(1, batch->sum);
	int32_t best = batch->first;

	for (int32_t j = best; j < batch->end; j++)
		best = sign * contributions[j] > sign * contributions[best] ? j : best;
	return best;
}

const Witness *
draw_witnesses(const Model *model, const Answer *answer, double *contributions, int32_t *count)
{
	Witness *witnesses = NEW_ARRAY(MAX_WITNESSES, Witness);
	int32_t strongest[MAX_EVIDENCE];

	*count = find_strongest(model, contributions, strongest);
	for (int32_t i = 0; i < *count; i++)
	{
		const double contribution = require_finite(contributions[strongest[i]]);

		witnesses[i] = call_witness(model, answer, strongest[i], contribution, contribution);
		contributions[strongest[i]] = 0;
	}

	int32_t n_batches;
	const FeatureBatch *batches = sum_batches(&model->extractor, contributions, &n_batches);
	double total = 0;

	for (int32_t i = 0; i < n_batches; i++)
		total += fabs(batches[i].sum);

	const double part = require_finite(total) /
	                    CLAMP(MAX_LOCATED_STEPS / answer->sample.length, MAX_EVIDENCE, MAX_DRAWS);
	double owed[2] = {0, 0};

	for (int32_t i = 0; i < n_batches && *count < MAX_WITNESSES; i++)
	{
		double weight = fabs(batches[i].sum);

		if (weight < part)
		{
			double *sum = &owed[batches[i].sum < 0];

			*sum += weight;
			weight = *sum >= part / 2 ? part : 0;
			*sum -= weight;
		}
		if (weight > 0)
		{
			const int32_t j = strongest_of_batch(&batches[i], contributions);

			witnesses[(*count)++] =
			    call_witness(model, answer, j, contributions[j], copysign(weight, batches[i].sum));
		}
	}
	return witnesses;
}
