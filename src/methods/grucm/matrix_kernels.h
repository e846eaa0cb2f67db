/*
 * matrix_kernels.h
 *	  The products and sums of a GRU-CM.  Every width is a multiple of MAX_LANES.
 *
 * A recurrent step is too small a product for BLAS, which packs its operands on every call.
 */
#ifndef MTS_GRUCM_MATRIX_KERNELS_H
#define MTS_GRUCM_MATRIX_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/simd.h"

/* Products are fastest on a multiple of this many rows. */
#define PRODUCT_ROWS 8

/* The slope of the leaky ReLU below zero. */
#define LEAK 0.1f

typedef struct FloatRows
{
	const float *values;
	int64_t stride; /* 0 repeats one row */
} FloatRows;

/* start + a (m by k) * b (k by n) */
typedef struct Product
{
	int32_t m;
	int32_t n;
	int32_t k;
	struct
	{
		const float *values;
		int64_t row_stride;
		int64_t column_stride;
	} a;
	FloatRows b;
	FloatRows start; /* may be where the result goes */
} Product;

/*
 * An affine map of states in 16-bit integers.  Output j is bias[j] + scales[j] times the sum over
 * i of state[i] * weights[i / 2][j][i % 2], and that sum cannot overflow.
 */
typedef struct IntegerMap
{
	int32_t n_pairs;
	int32_t width; /* three parts */
	const int16_t *weights;
	const float *scales;
	const float *bias;
} IntegerMap;

/* One step of Adam with decoupled weight decay. */
typedef struct AdamStep
{
	float gradient_scale;
	float mean_decay;
	float square_decay;
	float rate; /* with the corrections for both moments' start at zero */
	float shrink;
	float bound; /* on a parameter's size */
} AdamStep;

typedef struct GruMatrixKernels
{
	void (*multiply)(const Product *product, float *result, int64_t result_stride);

	/*
	 * The result is the same in either direction.  A caller that alternates starts on the weights
	 * that are still in the first-level cache.
	 */
	void (*map_state)(const IntegerMap *map, const int16_t *state, bool backwards, float *result);

	/* Maps each of n_rows states to a row of the result. */
	void (*map_states)(const IntegerMap *map, const int16_t *states, int64_t state_stride,
	                   int32_t n_rows, float *result);

	/* For y = x W: adds x' dy to d_weights, and sets dx = dy W'. */
	void (*affine_backward)(int32_t n_inputs, int32_t width, const float *x, const float *weights,
	                        const float *dy, float *d_weights, float *dx);

	void (*add)(float *sums, const float *values, int64_t count);
	void (*mask)(const float *values, const float *factors, int64_t count, float *result);
	double (*sum_squares)(const float *values, int64_t count);

	/* Where a value is above the greatest so far, it takes its place, with this owner. */
	void (*keep_greatest)(const float *values, int32_t owner, int32_t count, float *greatest,
	                      int32_t *owners);

	/* sums = the sum over the listed rows of leaky(own + that row of others) */
	void (*sum_edges)(const float *own, FloatRows others, const int32_t *rows, int32_t n_rows,
	                  int32_t width, float *sums);

	/* Given the gradient of those sums, adds to those of own and others. */
	void (*sum_edges_backward)(const float *own, FloatRows others, const int32_t *rows,
	                           int32_t n_rows, int32_t width, const float *d_sums, float *d_own,
	                           float *d_others);

	void (*adam)(const AdamStep *step, const float *gradient, int64_t count, float *means,
	             float *squares, float *parameters);
} GruMatrixKernels;

DECLARE_KERNELS(GruMatrixKernels, gru_matrix_kernels);

#endif
