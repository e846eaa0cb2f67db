/*
 * trace.c
 *	  Traces the evidence for an answer back to the cells of the tensor.
 *
 * Features are linear in the tensor x, so projecting the head's slopes backwards gives the slope g
 * of the answer in each cell.  A cell adds g (x - z), where z is the least tensor at which the
 * answer would be 0.  That is a multiple of g, and the cells then add up to the answer.
 */
#include "methods/stlfda/projection.h"

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* Multiplies a mode by the transpose of its matrix; inner is the size of the later modes. */
static float *
expand_mode(const ModeFactor *factor, int64_t outer, int64_t inner, const float *from)
{
	const ArrayKernels *kernels = array_kernels();
	float *expanded = NEW_ZEROS(outer * factor->size * inner, float);

	for (int64_t fibre = 0; fibre < outer * factor->dims; fibre++, from += inner)
	{
		const float *column = factor->columns + fibre % factor->dims * factor->size;
		float *to = expanded + fibre / factor->dims * factor->size * inner;

		if (inner == 1)
			kernels->add_multiple(*from, column, factor->size, to);
		for (int32_t i = 0; inner > 1 && i < factor->size; i++)
			if (column[i] != 0)
				kernels->add_multiple(column[i], from, (int32_t) inner, to + i * inner);
		check_cancel();
	}
	return expanded;
}

static const float *
project_backwards(const Projection *projection, const float *slopes)
{
	const TensorFormat *format = &projection->format;

	for (int32_t mode = format->order - 1; mode >= 0; mode--)
		slopes = expand_mode(&projection->factors[mode], projected_size(projection, 0, mode),
		                     size_product(format->sizes, mode + 1, format->order), slopes);
	return slopes;
}

/* The factor by which normalisation multiplied the features of this sample. */
static double
normalizing_gain(const Projection *projection, const Sample *sample, const float *features)
{
	if (!projection->normalized)
		return 1;

	Projection plain = *projection;
	const int32_t n_features = projection_n_features(projection);
	float *work = NEW_SCRATCH(projection_work_size(projection), float);
	float *unscaled = NEW_ARRAY(n_features, float);
	float squares;
	float products;

	plain.normalized = false;
	project_last_mode(&plain, project_other_modes(&plain, sample, plain.format.order - 1, work),
	                  work, unscaled);
	array_kernels()->dots(unscaled, 1, unscaled, n_features, &squares);
	array_kernels()->dots(unscaled, 1, features, n_features, &products);
	return squares > 0 ? products / squares : 0;
}

/* The feature whose contribution, times the weight of the reason's middle cell, is greatest. */
static int32_t
strongest_feature(const Projection *projection, const double *contributions, const Evidence *reason,
                  double *weights)
{
	const TensorFormat *format = &projection->format;
	const int32_t cell = reason->channels[0] * format->length + (reason->first + reason->last) / 2;
	int64_t count = 1;

	weights[0] = copysign(1, reason->contribution);
	for (int32_t mode = 0; mode < format->order; mode++)
	{
		const ModeFactor *factor = &projection->factors[mode];
		const float *row =
		    factor->columns +
		    cell / size_product(format->sizes, mode + 1, format->order) % factor->size;

		for (int64_t i = count - 1; i >= 0; i--)
			for (int64_t j = factor->dims - 1; j >= 0; j--)
				weights[i * factor->dims + j] = weights[i] * fabsf(row[j * factor->size]);
		count *= factor->dims;
	}
	for (int64_t j = 0; j < count; j++)
		weights[j] *= contributions[j];
	return index_of_max(weights, (int32_t) count);
}

void
stlfda_trace(const Extractor *self, const Sample *sample, const Attribution *attribution,
             Reasons *reasons)
{
	const Projection *projection = self->state;
	const TensorFormat *format = &projection->format;
	const float *slopes = project_backwards(projection, attribution->slopes);
	const double gain = normalizing_gain(projection, sample, attribution->features);
	float *tensor = NEW_SCRATCH(tensor_size(format), float);
	double *sums = NEW_ZEROS(format->length + 1, double);
	double *weights = NEW_ARRAY(self->n_features, double);
	double rest = 0;
	double squares = 0;

	tensor_of_sample(format, sample, tensor);
	for (int32_t j = 0; j < self->n_features; j++)
		rest += attribution->contributions[j];
	for (int32_t cell = 0; cell < tensor_size(format); cell++)
	{
		rest -= gain * slopes[cell] * tensor[cell];
		squares += (double) slopes[cell] * slopes[cell];
	}

	const double shift = squares > 0 ? rest / squares : 0;

	for (int32_t channel = 0, cell = 0; channel < format->n_channels; channel++)
	{
		for (int32_t step = 0; step < format->length; step++, cell++)
			sums[step + 1] =
			    sums[step] + slopes[cell] * (gain * tensor[cell] + shift * slopes[cell]);
		reasons_add_stretches(reasons, (Evidence){.n_channels = 1, .channels = {channel}}, sums,
		                      format->length);
		check_cancel();
	}
	for (Evidence *reason = reasons->strongest; reason < reasons->strongest + reasons->count;
	     reason++)
	{
		reason->feature =
		    strongest_feature(projection, attribution->contributions, reason, weights);
		stlfda_count_own_steps(format, sample, reason);
	}
}
