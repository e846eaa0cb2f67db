/*
 * tensor.h
 *	  A series as a tensor: a mode for each axis of its channels, then one for time.
 */
#ifndef MTS_STLFDA_TENSOR_H
#define MTS_STLFDA_TENSOR_H

#include "dataset/training_set.h"

#define MAX_TENSOR_ORDER (MAX_CHANNEL_RANK + 1)
#define MAX_TENSOR_VALUES 4000000

/* How every series of one model becomes a row-major tensor. */
typedef struct TensorFormat
{
	int32_t n_channels;
	int32_t length; /* series of other lengths are resampled to it */
	int32_t order;  /* 1 if the series is flattened */
	int32_t sizes[MAX_TENSOR_ORDER];
	const float *gains; /* a factor for each channel; or NULL */
} TensorFormat;

extern TensorFormat tensor_format(const Channels *channels, int32_t length, bool flattened);

static inline int32_t
tensor_size(const TensorFormat *format)
{
	return format->n_channels * format->length;
}

/* The product of sizes[first] to sizes[end - 1]. */
extern int64_t size_product(const int32_t *sizes, int32_t first, int32_t end);

/*
 * A seeded sample within both limits.  It subsamples the largest classes, and keeps a few of each.
 */
extern TrainingSet sample_tensors(const TrainingSet *set, const TensorFormat *format,
                                  int32_t max_rows, int32_t max_values, uint64_t seed);

/* The gains that give every channel of these rows a deviation of 1. */
extern const float *balancing_gains(const TrainingSet *set);

extern void tensor_of_sample(const TensorFormat *format, const Sample *sample, float *tensor);

#endif
