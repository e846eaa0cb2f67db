/*
 * tensor_kernels.h
 *	  Products of a tensor with a sparse matrix along one mode, and other inner loops.
 *
 * The products work in whole vectors.  So a product needs MAX_LANES floats of padding, and so does
 * the tensor of an inner mode where inner is less than that.
 */
#ifndef MTS_STLFDA_TENSOR_KERNELS_H
#define MTS_STLFDA_TENSOR_KERNELS_H

#include "base/simd.h"
#include "methods/stlfda/projection.h"

typedef struct TensorKernels
{
	/* From outer by size by inner values to outer by dims by inner. */
	void (*multiply_inner_mode)(const ModeFactor *factor, int64_t outer, int64_t inner,
	                            const float *tensor, float *product);

	/* From outer by size values to outer by dims. */
	void (*multiply_last_mode)(const ModeFactor *factor, int64_t outer, const float *tensor,
	                           float *product);

	/* Multiplies each channel by its gain, up to MAX_SCALED_VALUE either way. */
	void (*amplify)(const float *gains, int32_t n_channels, int32_t length, float *tensor);

	/* Takes multiples[i] times row i from result, for each of n_rows rows of size doubles. */
	void (*subtract_rows)(const double *rows, const double *multiples, int32_t n_rows, int32_t size,
	                      double *result);
} TensorKernels;

DECLARE_KERNELS(TensorKernels, tensor_kernels);

#endif
