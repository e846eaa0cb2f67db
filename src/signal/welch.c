/*
 * welch.c
 *	  Estimates how the variance of a signal is spread over frequency.
 *
 * Each segment loses its mean and is tapered by a periodic Hann window.  The density is the mean of
 * the segments' squared transforms, scaled so that its integral is the variance.
 */
#include "signal/welch.h"

#include <string.h>

#include "base/parallel.h"
#include "signal/signal_kernels.h"

Welch
welch_create(int64_t segment, double gain)
{
	double *window = NEW_ARRAY(segment, double);
	double power = 0;

	ASSERT(segment >= 2 && segment <= MAX_FFT_SIZE);
	for (int64_t i = 0; i <= segment / 2; i++)
	{
		const double height = 0.5 - 0.5 * cos(2 * M_PI * (double) i / (double) segment);

		window[i] = window[(segment - i) % segment] = gain * height;
		power += (2 * i == segment ? 1 : 2) * height * height;
	}
	return (Welch){segment, segment / 2 + 1, window, power};
}

void
welch_add_segment(const Welch *welch, const double *values, FftWork work, double *powers)
{
	const SignalKernels *kernels = signal_kernels();
	const double mean = kernels->sum(values, welch->segment) / (double) welch->segment;

	kernels->taper(values, mean, welch->window, welch->segment, work.values);
	fft_forward(FFT_REPRODUCIBLE, welch->segment, work.values, work.spectrum);
	kernels->add_powers(work.spectrum, welch->n_bins, powers);
}

void
welch_finish(const Welch *welch, int64_t n_segments, double rate, double *powers)
{
	const double scale = 1 / (welch->window_power * (double) n_segments) / rate;

	/* Every frequency but 0 and Nyquist's also stands for its negative. */
	for (int64_t k = 0; k < welch->n_bins; k++)
		powers[k] *= k == 0 || 2 * k == welch->segment ? scale : 2 * scale;
}

int64_t
welch_density(const Welch *welch, const ChannelRuns *found, double rate, double *density)
{
	if (found->longest < welch->segment)
		return 0;

	const FftWork work = fft_work_create(welch->segment);
	int64_t n_segments = 0, n_steps = 0;

	memset(density, 0, welch->n_bins * sizeof(double));
	for (const Run *run = found->runs; run < found->runs + found->n_runs; run++)
	{
		for (int64_t at = 0; at + welch->segment <= run->count; at += welch_hop(welch))
		{
			check_cancel();
			welch_add_segment(welch, found->values + run->first + at, work, density);
			n_segments++;
		}
		n_steps += run->count >= welch->segment ? run->count : 0;
	}
	welch_finish(welch, n_segments, rate, density);
	return n_steps;
}

static int64_t
default_segment(const Signal *signal)
{
	const int64_t most = LESSER(signal->grid.series.length, DEFAULT_WELCH_SEGMENT);
	int64_t longest = 0;

	if (signal->rhythm.steady && signal->source->axis.kind != AXIS_NONE)
		return most;
	for (int32_t c = 0; c < signal->source->channels.count && longest < most; c++)
	{
		MemoryScope *scope = scope_enter();
		const int64_t own = signal_runs(signal, c).longest;

		longest = GREATER(longest, own);
		scope_leave(scope);
		check_cancel();
	}
	return LESSER(longest, most);
}

Spectrum
signal_spectrum(const Signal *signal, int64_t segment)
{
	if (segment == 1 || segment > MAX_FFT_SIZE)
		raise_error(segment == 1 ? ERROR_PARAMETER : ERROR_LIMIT,
		            "For finer frequencies, lower the rate first with mts_resample().",
		            "a segment must have from 2 to %lld steps, not %lld", (long long) MAX_FFT_SIZE,
		            (long long) segment);

	Spectrum spectrum = {.segment = segment > 0 ? segment : default_segment(signal)};

	if (spectrum.segment < 2 || signal->rate == 0)
		return spectrum;

	const Welch welch = welch_create(spectrum.segment, 1);
	const Series bins = {.length = welch.n_bins,
	                     .axis = axis_of_numbers(0, signal->rate / (double) welch.segment)};
	double *density;

	if (!axis_is_valid(&bins.axis, bins.length))
		raise_error(ERROR_OUT_OF_RANGE, "Give the rate in a larger unit of time.",
		            "the rate %g is too low to tell frequencies apart", signal->rate);
	spectrum.series = signal_blank_series(&bins, signal->source->channels, &density);
	for (int32_t c = 0; c < signal->source->channels.count; c++, density += welch.n_bins)
	{
		MemoryScope *scope = scope_enter();
		const ChannelRuns found = signal_runs(signal, c);
		const int64_t n_used = welch_density(&welch, &found, signal->rate, density);

		signal_check_overflow(density, n_used > 0 ? welch.n_bins : 0);
		for (int64_t r = 0; r < found.n_runs; r++)
			spectrum.n_values += found.runs[r].count;
		spectrum.n_left_out -= n_used;
		scope_leave(scope);
		check_cancel();
	}
	spectrum.n_left_out += spectrum.n_values;
	return spectrum;
}
