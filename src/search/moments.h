/*
 * moments.h
 *	  The mean and spread of sliding windows, and the exact distance between two windows.
 *
 * Nothing here allocates, raises an error or reads past its input.  No result depends on a value
 * outside its window, so a spike leaves no trace and a missing value spoils only its own windows.
 * Every result has the same bits at every SIMD level.  Squares must neither overflow nor
 * underflow; see subsequences.h.
 */
#ifndef MTS_MOMENTS_H
#define MTS_MOMENTS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/simd.h"

/* Sums over the steps of a window whose mask is 1 and not 0. */
typedef struct MaskedSums
{
	double plain;
	double squares;
	double products;
} MaskedSums;

typedef struct MomentKernels
{
	/*
	 * For each of count windows of length values: its mean less its first value, which stays
	 * precise at any level, and the sum of its squared deviations (its energy), which is 0 only if
	 * it is flat.
	 */
	void (*slide)(const double *values, int64_t count, int64_t length, double *offsets,
	              double *energies);

	/* The sum of the products of two windows' deviations, given their offsets from slide(). */
	double (*covariance)(const double *a, double a_offset, const double *b, double b_offset,
	                     int64_t length);

	/* The same bits for a and b as for b and a, and 0 for equal shapes. */
	double (*squared_distance)(const double *a, const double *b, int64_t length, bool znorm);

	/* The sum of mask * (a - b)^2. */
	double (*masked_distance)(const double *a, const double *b, const double *mask, int64_t length);

	/* Of the deviations of b from an origin, their squares, and their products with a. */
	MaskedSums (*masked_sums)(const double *a, const double *b, double origin, const double *mask,
	                          int64_t length);

	/* Widens least and greatest to take in every magnitude that is neither zero nor missing. */
	void (*magnitudes)(const double *values, int64_t count, double *least, double *greatest);
} MomentKernels;

DECLARE_KERNELS(MomentKernels, moment_kernels);

#endif
