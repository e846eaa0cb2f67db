/*
 * envelope.c
 *	  The envelope is sqrt(x^2 + H(x)^2), where the Hilbert transform H delays every frequency by a
 *	  quarter of a cycle.
 *
 * A run is taken to be one period of a periodic signal.  If one transform cannot take it, the
 * same result comes from a convolution with H's impulse response, done in blocks.
 */
#include "signal/envelope.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"

#define BLOCK (MAX_FFT_SIZE / 2)

void
envelope_by_transform(const double *values, int64_t count, FftWork work, double *results)
{
	memcpy(work.values, values, count * sizeof(double));
	fft_forward(FFT_REPRODUCIBLE, count, work.values, work.spectrum);
	for (int64_t k = 0; k <= count / 2; k++)
	{
		const double gain = k == 0 || 2 * k == count ? 0 : 1 / (double) count;
		const double real = work.spectrum[2 * k];

		work.spectrum[2 * k] = gain * work.spectrum[2 * k + 1];
		work.spectrum[2 * k + 1] = -gain * real;
	}
	fft_inverse(FFT_REPRODUCIBLE, count, work.spectrum, work.values);
	for (int64_t i = 0; i < count; i++)
		results[i] = signal_hypot(values[i], work.values[i]);
}

/* The response of H at a lag after an impulse, for a period of count steps. */
static double
impulse_response(int64_t lag, int64_t count)
{
	const int64_t nearest = (lag % count + count + count / 2) % count - count / 2;
	const double n = (double) count, angle = M_PI * (double) nearest / n;

	if (count % 2 == 0)
		return nearest % 2 == 0 ? 0 : 2 / (n * tan(angle));
	return nearest % 2 == 0 ? -tan(angle / 2) / n : 1 / (n * tan(angle / 2));
}

/*
 * The spectra of H's response from a block to the one that comes 0, 1, 2 and so on blocks later.
 * Each covers two blocks of lags, and shares one of them with the next.
 */
static const double *
response_spectra(int64_t count, int64_t n_blocks, FftWork work)
{
	const int64_t size = spectrum_size(2 * BLOCK);
	double *spectra = NEW_SCRATCH(n_blocks * size, double);

	for (int64_t later = -1; later < n_blocks; later++)
	{
		if (later >= 0)
			memcpy(work.values, work.values + BLOCK, BLOCK * sizeof(double));
		for (int64_t i = 0; i < BLOCK; i++)
			work.values[BLOCK + i] = impulse_response(later * BLOCK + i, count) / MAX_FFT_SIZE;
		if (later >= 0)
			fft_forward(FFT_REPRODUCIBLE, 2 * BLOCK, work.values, spectra + later * size);
		check_cancel();
	}
	return spectra;
}

/* Overlap-save: each block of results sums every block of values, filtered by its own lags. */
static void
envelope_by_blocks(const double *values, int64_t count, FftWork work, double *results)
{
	const int64_t n_blocks = ceil_div(count, BLOCK), size = spectrum_size(2 * BLOCK);
	const double *responses = response_spectra(count, n_blocks, work);
	double *blocks = NEW_SCRATCH(n_blocks * size, double);

	for (int64_t b = 0; b < n_blocks; b++)
	{
		memset(work.values, 0, 2 * BLOCK * sizeof(double));
		memcpy(work.values, values + b * BLOCK, LESSER(count - b * BLOCK, BLOCK) * sizeof(double));
		fft_forward(FFT_REPRODUCIBLE, 2 * BLOCK, work.values, blocks + b * size);
		check_cancel();
	}
	for (int64_t out = 0; out < n_blocks; out++)
	{
		memset(work.spectrum, 0, size * sizeof(double));
		for (int64_t in = 0; in < n_blocks; in++)
		{
			const double *x = blocks + in * size, *h = responses + llabs(out - in) * size;

			/* The response is odd, so towards an earlier block its real part changes sign. */
			const double sign = out >= in ? 1 : -1;

			for (int64_t k = 0; k <= 2 * BLOCK; k += 2)
			{
				work.spectrum[k] += x[k] * (sign * h[k]) - x[k + 1] * h[k + 1];
				work.spectrum[k + 1] += x[k] * h[k + 1] + x[k + 1] * (sign * h[k]);
			}
			check_cancel();
		}
		fft_inverse(FFT_REPRODUCIBLE, 2 * BLOCK, work.spectrum, work.values);
		for (int64_t i = out * BLOCK; i < LESSER(count, (out + 1) * BLOCK); i++)
			results[i] = signal_hypot(values[i], work.values[BLOCK + i % BLOCK]);
	}
}

static void
envelope_of_run(const void *arg, const double *values, int64_t count, double *results)
{
	if (count > MAX_ENVELOPE_RUN)
		raise_error(ERROR_LIMIT, "Cut the series up with mts_windows().",
		            "an envelope may have at most %d steps without a gap, not %lld",
		            MAX_ENVELOPE_RUN, (long long) count);

	MemoryScope *scope = scope_enter();

	if (fft_takes_size(count))
		envelope_by_transform(values, count, fft_work_create(count), results);
	else
		envelope_by_blocks(values, count, fft_work_create(2 * BLOCK), results);
	scope_leave(scope);
}

Series
signal_envelope(const Signal *signal)
{
	return signal_map_runs(signal, envelope_of_run, NULL);
}
