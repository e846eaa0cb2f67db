/*
 * search_kernels.h
 *	  The vector loops of search.c.  They may read and write up to SEARCH_PADDING values too many.
 */
#ifndef MTS_SEARCH_KERNELS_H
#define MTS_SEARCH_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/simd.h"

#define SEARCH_PADDING 64

/* Stands for a distance whose rounding error may be too large. */
#define UNCERTAIN (-1.0)

/* One channel of a query, as moments.h describes a window. */
typedef struct QueryChannel
{
	double *values;
	double *pattern; /* the deviations, scaled to unit length if distances are normalised */
	double *spectra; /* of the pattern's pieces */
	double offset;
	double energy; /* of the pattern */
} QueryChannel;

/* Some consecutive windows of a series. */
typedef struct SearchBlock
{
	int64_t count;
	int64_t length;

	/* For the channel at hand: */
	double *values;
	double *offsets;
	double *energies;
	double *products; /* with the pattern */

	/* Summed over channels: */
	double *squares; /* the squared distances */
	double *errors;  /* a bound on their rounding errors */
} SearchBlock;

typedef struct SearchKernels
{
	/* Subtracts the mean, with zero for a missing value.  Returns the norm.  Needs no padding. */
	double (*centre)(const double *values, int64_t count, double *centred);

	/* products[i] is the sum over k of pattern[k] * values[i + k]. */
	void (*correlate)(const double *values, int64_t count, const double *pattern, int64_t length,
	                  double *products);

	/* Multiplies a spectrum by the conjugate of the pattern's, and sets or adds to sums. */
	void (*multiply)(const double *spectrum, const double *pattern, int64_t n_doubles, bool add,
	                 double *sums);

	/* Sets, or adds to, squares and errors.  norm is that of the values behind the products. */
	void (*measure)(const SearchBlock *block, const QueryChannel *query, double norm, bool znorm,
	                bool add);

	/*
	 * Turns squares into distances.  One is UNCERTAIN if its error is above accepted_error and too
	 * large for data of the given unit.  Returns whether every window got a distance.
	 */
	bool (*take_roots)(const SearchBlock *block, double unit, double accepted_error);
} SearchKernels;

DECLARE_KERNELS(SearchKernels, search_kernels);

#endif
