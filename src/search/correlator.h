/*
 * correlator.h
 *	  The sliding dot products of a pattern with a block of values, by FFT.
 */
#ifndef MTS_CORRELATOR_H
#define MTS_CORRELATOR_H

#include "base/fft.h"

typedef struct Correlator
{
	FftMode mode;
	int64_t length; /* of the pattern */
	int64_t size;   /* of a transform */
	int64_t piece;  /* the steps of the pattern in one transform */
	double *padded;
	double *spectrum;
	double *spectrum_sums;
} Correlator;

/* size is a power of two, and no less than the length unless it is MAX_FFT_SIZE. */
extern Correlator correlator_create(FftMode mode, int64_t length, int64_t size);

/* The most windows that one call of correlator_products() covers. */
static inline int64_t
correlator_capacity(const Correlator *correlator)
{
	return correlator->size - correlator->piece + 1;
}

/* Allocates room for the spectra of a pattern, which correlator_transform() fills. */
extern double *correlator_new_spectra(const Correlator *correlator);
extern void correlator_transform(const Correlator *correlator, const double *pattern,
                                 double *spectra);

/*
 * For i below count, sets products[i] to the sum over k of pattern[k] * values[i + k].  Both arrays
 * are aligned.  products needs room for size numbers, and values for size more than it holds.
 */
extern void correlator_products(const Correlator *correlator, const double *spectra, double *values,
                                int64_t count, double *products);

#endif
