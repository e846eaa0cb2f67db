/*
 * rounded.h
 *	  A matrix rounded to 16 bits, whose Gram matrix is several times as quick to form.
 */
#ifndef MTS_ROUNDED_H
#define MTS_ROUNDED_H

#include "base/linalg.h"
#include "heads/linear/gram_kernels.h"

/* On so many rows, rounding adds noise of at most 0.0006 of a column's root mean square. */
#define MAX_ROUNDED_ROWS 1024

typedef struct Rounded
{
	int32_t n_rows;
	int32_t n_columns;
	RowPair *panels; /* one after another, and filled up with zeros */
	double *units;   /* of each column */
} Rounded;

/* Room for a matrix of so many columns. */
extern Rounded rounded_create(int32_t n_columns);

/* Replaces the contents by op(values), which has n_rows rows. */
extern void rounded_fill(Rounded *matrix, Transpose op, const float *values, int64_t stride,
                         int32_t n_rows);

/* Adds the products of the columns to the lower triangle of gram, n_columns by n_columns. */
extern void rounded_add_gram(const Rounded *matrix, double *gram);

/* count rows from first, as n_columns by count values. */
extern void rounded_read_transposed(const Rounded *matrix, int32_t first, int32_t count,
                                    double *out);

#endif
