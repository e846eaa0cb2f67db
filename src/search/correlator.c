/*
 * correlator.c
 *	  Cross-correlation by the overlap-save method.
 *
 * A pattern that is too long for one transform is cut into pieces.  Their products are added up as
 * spectra, so that one inverse transform serves them all.
 */
#include "search/correlator.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "search/search_kernels.h"

Correlator
correlator_create(FftMode mode, int64_t length, int64_t size)
{
	ASSERT(size >= length || size == MAX_FFT_SIZE);
	return (Correlator){.mode = mode,
	                    .length = length,
	                    .size = size,
	                    .piece = size < MAX_FFT_SIZE ? length : LESSER(length, MAX_FFT_SIZE / 2),
	                    .padded = NEW_SCRATCH(size, double),
	                    .spectrum = NEW_ALIGNED(spectrum_size(size), double),
	                    .spectrum_sums = NEW_ALIGNED(spectrum_size(size), double)};
}

double *
correlator_new_spectra(const Correlator *correlator)
{
	return NEW_ALIGNED(
	    ceil_div(correlator->length, correlator->piece) * spectrum_size(correlator->size), double);
}

/* The spectra are divided by the size here, so that the inverse transform needs no scaling. */
void
correlator_transform(const Correlator *correlator, const double *pattern, double *spectra)
{
	const int64_t size = correlator->size;

	for (int64_t done = 0; done < correlator->length; done += correlator->piece)
	{
		check_cancel();
		memset(correlator->padded, 0, size * sizeof(double));
		for (int64_t k = 0; k < LESSER(correlator->piece, correlator->length - done); k++)
			correlator->padded[k] = pattern[done + k] / (double) size;
		fft_forward(correlator->mode, size, correlator->padded, spectra);
		spectra += spectrum_size(size);
	}
}

void
correlator_products(const Correlator *correlator, const double *spectra, double *values,
                    int64_t count, double *products)
{
	const int64_t size = correlator->size;
	const int64_t n_values = count + correlator->length - 1;
	const int64_t last_piece = (correlator->length - 1) / correlator->piece * correlator->piece;

	ASSERT(count <= correlator_capacity(correlator));
	memset(values + n_values, 0, (last_piece + size - n_values) * sizeof(double));
	for (int64_t done = 0; done <= last_piece; done += correlator->piece)
	{
		check_cancel();
		fft_forward(correlator->mode, size, values + done, correlator->spectrum);
		search_kernels()->multiply(correlator->spectrum, spectra, spectrum_size(size), done > 0,
		                           correlator->spectrum_sums);
		spectra += spectrum_size(size);
	}
	fft_inverse(correlator->mode, size, correlator->spectrum_sums, products);
}
