/*
 * design.c
 *	  Standardises features for the linear heads.
 */
#include "heads/design.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* One feature, far outside what training saw, must not outvote all the others. */
#define CLIP_DEVIATIONS 8

/* Variation below this share of a feature's size is rounding, and must not be magnified. */
#define MIN_RELATIVE_DEVIATION 1e-6

#define PROGRESS_ROWS 512

float *
design_extract(const TrainingSet *set, const Extractor *extractor)
{
	const int64_t p = extractor->n_features;

	host_require(set->n_rows * p * sizeof(float), "the features");

	float *features = NEW_ARRAY(set->n_rows * p, float);

	for (int32_t i = 0; i < set->n_rows; i += PROGRESS_ROWS)
	{
		host_progress("computing features", (double) i / set->n_rows);
		extractor_transform_rows(extractor, set->rows + i, LESSER(PROGRESS_ROWS, set->n_rows - i),
		                         features + i * p);
	}
	return features;
}

int32_t
design_n_columns(const Schema *schema)
{
	return schema->n_labels > 2 ? schema->n_labels : 1;
}

void
columns_to_outputs(const Schema *schema, const double *columns, double *outputs)
{
	for (int32_t k = 0; k < schema_n_outputs(schema); k++)
		outputs[k] = schema->n_labels == 2 ? (2 * k - 1) * columns[0] : columns[k];
}

float *
feature_limits(const Extractor *extractor, const float *deviations)
{
	float *limits = NEW_SCRATCH(extractor->n_features, float);

	for (int32_t b = 0, j = 0; b < extractor->n_blocks; b++)
		for (const int32_t end = j + extractor->blocks[b].count; j < end; j++)
			limits[j] = extractor->blocks[b].comparable ? FLT_MAX : CLIP_DEVIATIONS * deviations[j];
	return limits;
}

static void
measure_features(Design *design)
{
	const int32_t n = design->set->n_rows;
	const int64_t p = design->n_features;
	const float *origins = design->features;
	double *sums = NEW_ZEROS(p, double);
	double *squares = NEW_ZEROS(p, double);

	for (int32_t i = 0; i < n; i++)
	{
		array_kernels()->add_moments(design->features + i * p, origins, (int32_t) p, sums, squares);
		check_cancel();
	}
	for (int64_t j = 0; j < p; j++)
	{
		const double shift = sums[j] / n;
		const double mean = origins[j] + shift;
		const double deviation = sqrt(GREATER(squares[j] / n - shift * shift, 0));

		design->means[j] = (float) mean;
		design->deviations[j] =
		    deviation > MIN_RELATIVE_DEVIATION * (1 + fabs(mean)) ? (float) deviation : 0;
	}
	mem_free(sums);
	mem_free(squares);
}

static void
set_block_gains(const FeatureBlock *block, const float *deviations, float *gains)
{
	double variance = 0;

	for (int32_t j = 0; j < block->count; j++)
		variance += block->comparable ? (double) deviations[j] * deviations[j] : deviations[j] > 0;

	const double gain = variance > 0 ? 1 / sqrt(variance) : 0;

	for (int32_t j = 0; j < block->count; j++)
		if (deviations[j] > 0)
			gains[j] = (float) (block->comparable ? gain : gain / deviations[j]);
}

Design
design_create(const TrainingSet *set, const Extractor *extractor, const float *features)
{
	const int32_t p = extractor->n_features;
	Design design = {set,
	                 extractor,
	                 features,
	                 p,
	                 design_n_columns(set->schema),
	                 NEW_ARRAY(p, float),
	                 NEW_ARRAY(p, float),
	                 NULL,
	                 NEW_ZEROS(p, float)};

	measure_features(&design);
	design.limits = feature_limits(extractor, design.deviations);
	for (int32_t b = 0, first = 0; b < extractor->n_blocks; first += extractor->blocks[b++].count)
		set_block_gains(&extractor->blocks[b], design.deviations + first, design.gains + first);
	return design;
}

void
design_keep_blocks(Design *design, const bool *kept, const Extractor *narrow)
{
	const Extractor *whole = design->extractor;
	const float *from = design->features;
	float *to = (float *) design->features;

	for (int32_t i = 0; i < design->set->n_rows; i++)
	{
		for (int32_t b = 0; b < whole->n_blocks; from += whole->blocks[b++].count)
			if (kept[b])
			{
				memmove(to, from, whole->blocks[b].count * sizeof(float));
				to += whole->blocks[b].count;
			}
		check_cancel();
	}
	ASSERT(to == design->features + (int64_t) design->set->n_rows * narrow->n_features);
	*design = design_create(design->set, narrow, design->features);
}

void
design_stream(Design *design, const TrainingSet *set)
{
	mem_free((void *) design->features);
	design->features = NULL;
	design->set = set;
}

void
design_read(const Design *design, const int32_t *rows, int32_t count, int32_t first, int32_t width,
            Tile out)
{
	const ArrayKernels *kernels = array_kernels();
	const int64_t p = design->n_features;
	MemoryScope *scope = scope_enter();
	float *computed = NULL;

	if (design->features == NULL)
	{
		Sample *samples = NEW_ARRAY(count, Sample);

		for (int32_t i = 0; i < count; i++)
			samples[i] = design->set->rows[rows[i]];
		computed = NEW_ARRAY(count * p, float);
		extractor_transform_rows(design->extractor, samples, count, computed);
	}
	for (int64_t i = 0; i < count; i++)
	{
		const float *x =
		    (computed != NULL ? computed + i * p : design->features + rows[i] * p) + first;

		if (out.floats != NULL)
			kernels->standardize_floats(x, design->means + first, design->limits + first,
			                            design->gains + first, width, out.floats + i * out.stride);
		else
			kernels->standardize(x, design->means + first, design->limits + first,
			                     design->gains + first, width, out.doubles + i * out.stride);
		check_cancel();
	}
	scope_leave(scope);
}

void
design_read_targets(const Design *design, const int32_t *rows, int32_t count, double *out)
{
	const TrainingSet *set = design->set;

	for (int32_t i = 0; i < count; i++)
		for (int32_t k = 0; k < design->n_columns; k++)
		{
			const int32_t label = design->n_columns == 1 ? 1 : k;

			*out++ = set->targets != NULL ? set->targets[rows[i]]
			                              : (set->classes[rows[i]] == label) - 0.5;
		}
}
