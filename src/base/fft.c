/*
 * fft.c
 *	  The only caller of FFTW.  Plans are made on first use and kept: two for each size and mode.
 */
#include "base/fft.h"

#include <fftw3.h>

#include "base/memory.h"

/* FFTW_ESTIMATE leaves the arrays alone while it plans, and always picks the same algorithm. */
static const unsigned plan_flags[N_FFT_MODES] = {
    [FFT_FAST] = FFTW_ESTIMATE, [FFT_REPRODUCIBLE] = FFTW_ESTIMATE | FFTW_NO_SIMD};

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
fft_forward(FftMode mode, int64_t size, double *values, double *spectrum)
{
	static fftw_plan plans[N_FFT_MODES][MAX_FFT_ORDER + 1];
	fftw_plan *plan = &plans[mode][__builtin_ctzll(size)];
	fftw_complex *bins = (fftw_complex *) spectrum;

	if (*plan == NULL)
	{
		require_room_to_plan(size);
		*plan =
		    checked_plan(fftw_plan_dft_r2c_1d((int) size, values, bins, plan_flags[mode]), size);
	}
	fftw_execute_dft_r2c(*plan, values, bins);
}

void
fft_inverse(FftMode mode, int64_t size, double *spectrum, double *values)
{
	static fftw_plan plans[N_FFT_MODES][MAX_FFT_ORDER + 1];
	fftw_plan *plan = &plans[mode][__builtin_ctzll(size)];
	fftw_complex *bins = (fftw_complex *) spectrum;

	if (*plan == NULL)
	{
		require_room_to_plan(size);
		*plan =
		    checked_plan(fftw_plan_dft_c2r_1d((int) size, bins, values, plan_flags[mode]), size);
	}
	fftw_execute_dft_c2r(*plan, bins, values);
}
