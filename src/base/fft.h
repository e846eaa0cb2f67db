/*
 * fft.h
 *	  Real Fourier transforms of any size up to MAX_FFT_SIZE, and of some larger ones, by FFTW.
 *
 * A spectrum is size / 2 + 1 complex numbers, real part first.  All arrays are aligned for vectors.
 * They are for the main thread only, except as fft_prepare() says.
 */
#ifndef MTS_FFT_H
#define MTS_FFT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/numbers.h"
#include "base/simd.h"

/* FFTW aborts if it runs out of memory and cannot be cancelled, so its work is kept small. */
#define MAX_FFT_ORDER 18
#define MAX_FFT_SIZE (INT64_C(1) << MAX_FFT_ORDER)

/* A size without a prime factor above 7 takes several times less work, so it may be larger. */
#define MAX_SMOOTH_FFT_ORDER 20

extern bool fft_takes_size(int64_t size);

/* The doubles that a spectrum takes, padded to whole vectors. */
static inline int64_t
spectrum_size(int64_t size)
{
	return round_up(size + 2, MAX_LANES);
}

static inline bool
is_power_of_two(int64_t size)
{
	return (size & (size - 1)) == 0;
}

/* FFTW's vector code is some three times faster, but its last bits depend on the CPU. */
typedef enum FftMode
{
	FFT_FAST,
	FFT_REPRODUCIBLE,
	N_FFT_MODES
} FftMode;

/* Room for one transform. */
typedef struct FftWork
{
	double *values;
	double *spectrum;
} FftWork;

/* Also makes sure of the memory that FFTW takes to run that size. */
extern FftWork fft_work_create(int64_t size);

/*
 * Plans both transforms of a power of two up to MAX_FFT_SIZE.  Those plans are never dropped, and
 * run without allocating, so parallel tasks may then use that size.
 */
extern void fft_prepare(FftMode mode, int64_t size);

extern void fft_forward(FftMode mode, int64_t size, double *values, double *spectrum);

/* Gives size times the values that have this spectrum, and destroys the spectrum. */
extern void fft_inverse(FftMode mode, int64_t size, double *spectrum, double *values);

#endif
