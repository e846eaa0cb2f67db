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

/* So many steps repay the start of a thread. */
#define STEPS_IN_PART 65536
#define MAX_PARTS 16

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

/* The segments of a channel, shared out in order among parts that each have their own sums. */
typedef struct WelchParts
{
	const Welch *welch;
	const ChannelRuns *found;
	int64_t n_segments;
	int64_t count;
	FftWork work[MAX_PARTS]; /* for each worker */
	double *powers[MAX_PARTS];
} WelchParts;

static int64_t
segments_in(const Welch *welch, const Run *run)
{
	return run->count < welch->segment ? 0 : (run->count - welch->segment) / welch_hop(welch) + 1;
}

static void
add_part(void *arg, int64_t part, int32_t worker)
{
	const WelchParts *parts = arg;
	const Welch *welch = parts->welch;
	int64_t first = parts->n_segments * part / parts->count;
	int64_t end = parts->n_segments * (part + 1) / parts->count;

	memset(parts->powers[part], 0, welch->n_bins * sizeof(double));
	for (const Run *run = parts->found->runs; end > 0; run++)
	{
		const int64_t count = segments_in(welch, run);

		for (int64_t s = GREATER(first, 0); s < LESSER(end, count); s++)
		{
			check_cancel();
			welch_add_segment(welch, parts->found->values + run->first + s * welch_hop(welch),
			                  parts->work[worker], parts->powers[part]);
		}
		first -= count;
		end -= count;
	}
}

int64_t
welch_density(const Welch *welch, const ChannelRuns *found, double rate, double *density)
{
	if (found->longest < welch->segment)
		return 0;

	WelchParts parts = {welch, found, .count = 1, .powers = {density}};
	int64_t n_steps = 0;

	for (const Run *run = found->runs; run < found->runs + found->n_runs; run++)
	{
		parts.n_segments += segments_in(welch, run);
		n_steps += run->count >= welch->segment ? run->count : 0;
	}
	if (is_power_of_two(welch->segment))
		parts.count = CLAMP(n_steps / GREATER(STEPS_IN_PART, welch->segment), 1, MAX_PARTS);
	for (int32_t worker = 0; worker < parallel_workers(parts.count); worker++)
		parts.work[worker] = fft_work_create(welch->segment);
	for (int64_t part = 1; part < parts.count; part++)
		parts.powers[part] = NEW_ARRAY(welch->n_bins, double);
	if (parts.count == 1)
		add_part(&parts, 0, 0);
	else
	{
		fft_prepare(FFT_REPRODUCIBLE, welch->segment);
		parallel_for(NULL, parts.count, add_part, &parts);
	}
	for (int64_t part = 1; part < parts.count; part++)
		for (int64_t k = 0; k < welch->n_bins; k++)
			density[k] += parts.powers[part][k];
	welch_finish(welch, parts.n_segments, rate, density);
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
