/*
 * tensor.c
 *	  Brings series to one length and one scale.
 */
#include "methods/stlfda/tensor.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "methods/stlfda/tensor_kernels.h"

#define MIN_SAMPLED_PER_CLASS 5
#define MAX_SAMPLED_PER_CLASS 500

/* The inverse of a smaller deviation would not be safe in a float. */
#define MIN_DEVIATION 1e-25

TensorFormat
tensor_format(const Channels *channels, int32_t length, bool flattened)
{
	TensorFormat format = {channels->count, length, 1, {channels->count * length}};

	if (!flattened)
	{
		format.order = channels->rank + 1;
		memcpy(format.sizes, channels->shape, sizeof(channels->shape));
		format.sizes[channels->rank] = length;
	}
	return format;
}

int64_t
size_product(const int32_t *sizes, int32_t first, int32_t end)
{
	int64_t product = 1;

	for (int32_t mode = first; mode < end; mode++)
		product *= sizes[mode];
	return product;
}

TrainingSet
sample_tensors(const TrainingSet *set, const TensorFormat *format, int32_t max_rows,
               int32_t max_values, uint64_t seed)
{
	const int32_t *starts = training_set_class_starts(set);
	int32_t quota = MIN_SAMPLED_PER_CLASS;

	for (; quota < MAX_SAMPLED_PER_CLASS; quota++)
	{
		int32_t n_rows = 0;

		for (int32_t k = 0; k < set->n_classes; k++)
			n_rows += LESSER(starts[k + 1] - starts[k], quota + 1);
		if (n_rows > LESSER(max_rows, max_values / tensor_size(format)))
			break;
	}
	return training_set_cap_classes(set, quota, seed);
}

const float *
balancing_gains(const TrainingSet *set)
{
	const int32_t n_channels = set->schema->channels.count;
	float *gains = NEW_ARRAY(n_channels, float);

	for (int64_t channel = 0; channel < n_channels; channel++)
	{
		const double origin = set->rows[0].values[channel * set->rows[0].length];
		double sum = 0;
		double squares = 0;
		double count = 0;

		for (const Sample *row = set->rows; row < set->rows + set->n_rows; row++)
		{
			for (int32_t step = 0; step < row->length; step++)
			{
				const double offset = row->values[channel * row->length + step] - origin;

				sum += offset;
				squares += offset * offset;
			}
			count += row->length;
		}

		const double deviation = sqrt(fmax(squares - sum * sum / count, 0) / count);

		gains[channel] = deviation > MIN_DEVIATION ? 1 / deviation : 1;
		check_cancel();
	}
	return gains;
}

/* Linear interpolation that keeps the first and last steps. */
static void
stretch(const TensorFormat *format, const Sample *sample, float *tensor)
{
	const double rate = (double) (sample->length - 1) / GREATER(format->length - 1, 1);

	for (int64_t channel = 0; channel < format->n_channels; channel++)
	{
		const float *values = sample->values + channel * sample->length;

		for (int32_t step = 0; step < format->length; step++)
		{
			const int32_t left = (int32_t) (step * rate);
			const int32_t right = LESSER(left + 1, sample->length - 1);
			const float share = (float) (step * rate - left);

			*tensor++ = values[left] + share * (values[right] - values[left]);
		}
	}
}

void
tensor_of_sample(const TensorFormat *format, const Sample *sample, float *tensor)
{
	if (sample->length == format->length)
		memcpy(tensor, sample->values, tensor_size(format) * sizeof(float));
	else
		stretch(format, sample, tensor);
	if (format->gains != NULL)
		tensor_kernels()->amplify(format->gains, format->n_channels, format->length, tensor);
}
