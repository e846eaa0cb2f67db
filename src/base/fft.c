/*
 * fft.c
 *	  The only caller of FFTW.  Plans are made on first use and kept: two for each size.
 */
#include "base/fft.h"

#include <fftw3.h>

#include "base/memory.h"

/*
 * FFTW_ESTIMATE leaves the arrays alone while it plans, and always picks the same algorithm.
 * FFTW_NO_SIMD keeps that choice, and so the last bits of a result, from depending on the CPU.
 */
#define PLAN_FLAGS (FFTW_ESTIMATE | FFTW_NO_SIMD)

/* FFTW ends the process if it cannot allocate.  It does so only to plan, and less than this. */
static void
require_room_to_plan(int64_t size)
{
	require_system_room(((size_t) 4 << 20) + 32 * size, "a plan of FFTW");
}

static fftw_plan
checked_plan(fftw_plan plan, int64_t size)
{
	if (plan == NULL)
		raise_error(ERROR_LIBRARY, "Check the installation of FFTW.",
		            "FFTW cannot plan a transform of %lld values", (long long) size);
	return plan;
}

void
fft_forward(int64_t size, double *values, double *spectrum)
{
	static fftw_plan plans[MAX_FFT_ORDER + 1];
	fftw_plan *plan = &plans[__builtin_ctzll(size)];
	fftw_complex *bins = (fftw_complex *) spectrum;

	if (*plan == NULL)
	{
		require_room_to_plan(size);
		*plan = checked_plan(fftw_plan_dft_r2c_1d((int) size, values, bins, PLAN_FLAGS), size);
	}
	fftw_execute_dft_r2c(*plan, values, bins);
}

void
fft_inverse(int64_t size, double *spectrum, double *values)
{
	static fftw_plan plans[MAX_FFT_ORDER + 1];
	fftw_plan *plan = &plans[__builtin_ctzll(size)];
	fftw_complex *bins = (fftw_complex *) spectrum;

	if (*plan == NULL)
	{
		require_room_to_plan(size);
		*plan = checked_plan(fftw_plan_dft_c2r_1d((int) size, bins, values, PLAN_FLAGS), size);
	}
	fftw_execute_dft_c2r(*plan, bins, values);
}
