/*
 * gram_kernels.c
 *	  Vector kernels for the Gram matrix of columns that are rounded to 16 bits.
 */
#include "heads/linear/gram_kernels.h"

#include <math.h>

#include "base/numbers.h"
#include "base/vector.h"

/* A little under 2^15, so that no value is rounded up to that. */
#define MAX_COLUMN_LENGTH 32767.0

/* A shorter column is as good as zero, and the inverse of its unit might not be a float. */
#define MIN_COLUMN_LENGTH 1e-30

/* Added to a float, 1.5 * 2^23 leaves the nearest integer in the low bits. */
#define ROUNDER 12582912.0F

/* The sums of a block take half of the registers. */
#define BLOCK_VECTORS 2
#define BLOCK_ROWS (VECTOR_REGISTERS / 2 / BLOCK_VECTORS)

/* So much of two panels stays in the first cache while every block reads it. */
#define CHUNK_PAIRS 64

static void
round_panel(const float *values, int64_t n_pairs, RowPair *panel, double *units)
{
	double squares[PANEL_WIDTH] = {0};
	float gains[PANEL_WIDTH];

	for (int64_t i = 0; i < 2 * n_pairs; i++)
		for (int64_t j = 0; j < PANEL_WIDTH; j++)
			squares[j] += (double) values[i * PANEL_WIDTH + j] * values[i * PANEL_WIDTH + j];
	for (int64_t j = 0; j < PANEL_WIDTH; j++)
	{
		units[j] = ldexp(2, ilogb(fmax(sqrt(squares[j]), MIN_COLUMN_LENGTH) / MAX_COLUMN_LENGTH));
		gains[j] = (float) (1 / units[j]);
	}
	for (int64_t i = 0; i < n_pairs; i++)
		for (int64_t j = 0; j < PANEL_WIDTH; j += FLOAT_LANES)
		{
			typedef uint32_t VBits __attribute__((vector_size(VECTOR_BYTES)));
			const float *upper = values + 2 * i * PANEL_WIDTH + j;
			const VBits low = (VBits) (vf_load(upper) * vf_load(gains + j) + ROUNDER);
			const VBits high =
			    (VBits) (vf_load(upper + PANEL_WIDTH) * vf_load(gains + j) + ROUNDER);
			const VBits pairs = (low & UINT16_MAX) | high << 16;

			memcpy(panel[i].values + 2 * j, &pairs, sizeof(pairs));
		}
}

VECTOR_INLINE void
add_block(const RowPair *a, const RowPair *b, int64_t n_pairs, int64_t top, int64_t left,
          int32_t sums[PANEL_WIDTH][PANEL_WIDTH])
{
	VInt block[BLOCK_ROWS][BLOCK_VECTORS];

	UNROLLED for (int64_t r = 0; r < BLOCK_ROWS; r++)
	{
		UNROLLED for (int64_t v = 0; v < BLOCK_VECTORS; v++)
		{
			block[r][v] = vi_load(&sums[top + r][left + v * FLOAT_LANES]);
		}
	}
	for (int64_t i = 0; i < n_pairs; i++)
	{
		UNROLLED for (int64_t r = 0; r < BLOCK_ROWS; r++)
		{
			int32_t pair;

			memcpy(&pair, a[i].values + 2 * (top + r), sizeof(pair));
			UNROLLED for (int64_t v = 0; v < BLOCK_VECTORS; v++)
			{
				VShort columns;

				memcpy(&columns, b[i].values + 2 * (left + v * FLOAT_LANES), sizeof(columns));
				block[r][v] = vi_add_pair_products(block[r][v], (VShort) vi_splat(pair), columns);
			}
		}
	}
	UNROLLED for (int64_t r = 0; r < BLOCK_ROWS; r++)
	{
		UNROLLED for (int64_t v = 0; v < BLOCK_VECTORS; v++)
		{
			vi_store(&sums[top + r][left + v * FLOAT_LANES], block[r][v]);
		}
	}
}

static void
add_products(const RowPair *a, const RowPair *b, int64_t n_pairs,
             int32_t sums[PANEL_WIDTH][PANEL_WIDTH])
{
	for (int64_t done = 0; done < n_pairs; done += CHUNK_PAIRS)
		for (int64_t top = 0; top < PANEL_WIDTH; top += BLOCK_ROWS)
			for (int64_t left = 0; left < PANEL_WIDTH;
			     left += (int64_t) BLOCK_VECTORS * FLOAT_LANES)
				add_block(a + done, b + done, LESSER(CHUNK_PAIRS, n_pairs - done), top, left, sums);
}

static void
add_scaled(const int32_t *sums, double unit, const double *units, int64_t count,
           double *restrict totals)
{
	for (int64_t j = 0; j < count; j++)
		totals[j] += unit * units[j] * sums[j];
}

DEFINE_KERNELS(GramKernels, gram_kernels) = {round_panel, add_products, add_scaled};
