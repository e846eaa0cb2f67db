/*
 * knn_kernels.h
 *	  The inner loops of the nearest-neighbour head.
 */
#ifndef MTS_KNN_KERNELS_H
#define MTS_KNN_KERNELS_H

#include <stdint.h>

#include "base/simd.h"

/* A sketch is padded with zeros to a multiple of this many pairs of features. */
#define SKETCH_PAIRS 4

/*
 * Rows in 16-bit integers, in tiles of MAX_LANES rows.  Feature j of row i, less the centre, is
 * about units[i] * integers[i / MAX_LANES][j / 2][i % MAX_LANES][j % 2].
 */
typedef struct Sketches
{
	int32_t n_tiles;
	int32_t n_pairs;
	int16_t *integers;
	float *units;
	float *squares; /* a little less than each row's squared distance from the centre */
} Sketches;

typedef struct KnnKernels
{
	/* The nearest integers to gain * values, which must fit. */
	void (*round_values)(const float *values, int32_t count, float gain, int16_t *integers);

	/* For each row of every tile, the two squares less twice the product with one other sketch. */
	void (*bound_distances)(const Sketches *rows, const int16_t *integers, float unit, float square,
	                        float *bounds);

	/* The least of the values, none of which is NaN; or infinity. */
	float (*least)(const float *values, int32_t count);

	/* The first index from first to end - 1 whose value is at most limit; or end. */
	int32_t (*next_within)(const float *values, int32_t first, int32_t end, float limit);

	/* Adds weight * (x - means) to sums, and the square of that difference to squares. */
	void (*add_offsets)(const float *x, const double *means, double weight, int32_t count,
	                    double *sums, double *squares);
} KnnKernels;

DECLARE_KERNELS(KnnKernels, knn_kernels);

#endif
