/*
 * gram_kernels.h
 *	  Vector kernels for the Gram matrix of columns that are rounded to 16 bits.
 */
#ifndef MTS_GRAM_KERNELS_H
#define MTS_GRAM_KERNELS_H

#include <stdint.h>

#include "base/simd.h"

#define PANEL_WIDTH 32

/* Two consecutive rows of a panel.  Column j is values[2 j] and values[2 j + 1]. */
typedef struct RowPair
{
	int16_t values[2 * PANEL_WIDTH];
} RowPair;

typedef struct GramKernels
{
	/*
	 * Rounds each column of 2 n_pairs by PANEL_WIDTH values to whole units.  Its unit is the least
	 * power of two in which its length is below 2^15, so no sum of products overflows 32 bits.
	 */
	void (*round_panel)(const float *values, int64_t n_pairs, RowPair *panel, double *units);

	/* sums[i][j] += the product of column i of a and column j of b. */
	void (*add_products)(const RowPair *a, const RowPair *b, int64_t n_pairs,
	                     int32_t sums[PANEL_WIDTH][PANEL_WIDTH]);

	/* totals += unit * units * sums */
	void (*add_scaled)(const int32_t *sums, double unit, const double *units, int64_t count,
	                   double *totals);
} GramKernels;

DECLARE_KERNELS(GramKernels, gram_kernels);

#endif
