/*
 * join_kernels.h
 *	  The inner loop of join.c: a band of neighbouring diagonals, swept down some rows.
 */
#ifndef MTS_JOIN_KERNELS_H
#define MTS_JOIN_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/simd.h"

/* The most diagonals in a band.  Arrays over windows are padded by as many at both ends. */
#define MAX_BAND 32

/*
 * One channel of one side.  A raw join needs only the values.  From the cell (i, j) to
 * (i + 1, j + 1) the covariance grows by df[i] * dg[j] + df[j] * dg[i], in SCAMP's notation.
 */
typedef struct JoinTerms
{
	double *values;       /* with the missing ones filled in */
	double *df;           /* half of the value that enters less the one that leaves */
	double *dg;           /* the sum of the deviations of those two */
	double *inverse_norm; /* 0 if the window is flat */
} JoinTerms;

/*
 * A key is a cost whose lowest bits are replaced by a tag: twice the number of the diagonal, plus
 * one in the keys of rows.  So the least key has the least cost, names the neighbour, and is the
 * same in whichever order cells are seen.
 */
typedef struct Band
{
	bool znorm;
	int64_t length;
	int64_t tag_mask;
	int64_t diagonal; /* column less row, in the first lane */
	int64_t tag;      /* in the first lane */

	/* Half of each window's normalised energy, or 0 if raw; infinite if it has no distance. */
	const double *row_energies;
	const double *column_energies;
	double *row_keys;
	double *column_keys;
} Band;

/* Some rows of a band, in one channel. */
typedef struct Sweep
{
	const JoinTerms *rows;
	const JoinTerms *columns;
	int64_t first_row;
	int64_t end_row;
	double *sums;   /* by lane: at first_row before, and at the row reached afterwards */
	double *floors; /* by lane: a raw sum below its floor has lost too many digits */
	double *costs;  /* by row from first_row, and lane: handed on from channel to channel */
	bool first_channel;
	bool last_channel;
} Sweep;

typedef struct JoinKernels
{
	int32_t band_width;

	/* Returns the row reached: end_row, or the first at which a sum is below its floor. */
	int64_t (*sweep)(const Band *band, const Sweep *sweep);
} JoinKernels;

DECLARE_KERNELS(JoinKernels, join_kernels);

#endif
