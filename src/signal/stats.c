/*
 * stats.c
 *	  The distribution of a channel's readings, their trend, and their strongest cycle.
 *
 * The first two take each reading once, as it is.  What compares steps takes the runs of the grid.
 */
#include "signal/stats.h"

#include "base/parallel.h"
#include "base/random.h"
#include "signal/signal_kernels.h"
#include "signal/welch.h"

/* Long enough to find a daily cycle in readings every ten seconds. */
#define MAX_STATS_SEGMENT 16384

/* Values are summed in pieces, which bounds the rounding error and lets a cancel in. */
#define PIECE 8192

#define MEDIAN_SAMPLE INT64_C(4096)

typedef struct ChannelValues
{
	const double *values; /* none is missing */
	int64_t count;
} ChannelValues;

static ChannelValues
readings_of(const Series *series, int32_t channel)
{
	const double *all = signal_channel_values(series, channel);
	const int64_t count = signal_count_readings(series, channel);

	if (count == series->length)
		return (ChannelValues){all, count};

	double *present = NEW_ARRAY(count, double);

	for (int64_t step = 0, n = 0; step < series->length; step++)
	{
		check_cancel_at(step);
		if (!isnan(all[step]))
			present[n++] = all[step];
	}
	return (ChannelValues){present, count};
}

static PowerSums
power_sums(ChannelValues x, double gain, double center)
{
	PowerSums sums = {0};

	for (int64_t at = 0; at < x.count; at += PIECE)
	{
		check_cancel();
		signal_kernels()->add_power_sums(x.values + at, LESSER(x.count - at, PIECE), gain, center,
		                                 &sums);
	}
	return sums;
}

static ScaledMoments
moments_of(ChannelValues x)
{
	if (x.count == 0)
		return (ScaledMoments){1, NAN, NAN, NAN, NAN, NAN, NAN};

	const double n = (double) x.count;
	ScaledMoments moments = {.min = INFINITY, .max = -INFINITY};

	for (int64_t at = 0; at < x.count; at += PIECE)
	{
		check_cancel();
		signal_kernels()->extend_range(x.values + at, LESSER(x.count - at, PIECE), &moments.min,
		                               &moments.max);
	}
	moments.gain = ldexp(1, -ilogb(fmax(fmax(-moments.min, moments.max), DBL_MIN)));

	/* Counting from a value that occurs gives a flat channel exactly that mean. */
	const double origin = moments.gain * x.values[0];

	moments.mean = origin + power_sums(x, moments.gain, origin).first / n;

	const PowerSums sums = power_sums(x, moments.gain, moments.mean);

	moments.variance = sums.second / n;
	moments.third = sums.third / n;
	moments.fourth = sums.fourth / n;
	return moments;
}

ScaledMoments
signal_moments(const Series *series, int32_t channel)
{
	return moments_of(readings_of(series, channel));
}

/* Bounds that nearly always enclose the median: four standard errors around that of a sample. */
static void
bracket_median(ChannelValues x, double *low, double *high)
{
	const int64_t reach = 2 * (int64_t) sqrt(MEDIAN_SAMPLE);
	double sample[MEDIAN_SAMPLE];
	Random random = random_start(0, 0);

	for (int64_t i = 0; i < MEDIAN_SAMPLE; i++)
		sample[i] = x.values[random_below(&random, x.count)];
	*low = select_double(sample, MEDIAN_SAMPLE, MEDIAN_SAMPLE / 2 - reach);
	*high = select_double(sample, MEDIAN_SAMPLE, MEDIAN_SAMPLE / 2 + reach);
}

/* Selects among the values from low to high.  Gives NaN if the middle ones are not among them. */
static double
median_between(ChannelValues x, double low, double high, double *kept)
{
	int64_t n_kept = 0, n_below = 0;

	for (int64_t at = 0; at < x.count; at += PIECE)
	{
		check_cancel();
		for (int64_t i = at; i < LESSER(at + PIECE, x.count); i++)
		{
			const double value = x.values[i];

			kept[n_kept] = value;
			n_kept += (value >= low) & (value <= high);
			n_below += value < low;
		}
	}

	const int64_t lower = (x.count - 1) / 2 - n_below, upper = x.count / 2 - n_below;

	if (lower < 0 || upper >= n_kept)
		return NAN;

	const double second = select_double(kept, n_kept, upper);
	double least = INFINITY, first = lower == upper ? second : -INFINITY;

	/* The selection has left the lesser values in front. */
	for (int64_t at = 0; at < upper; at += PIECE)
	{
		check_cancel();
		signal_kernels()->extend_range(kept + at, LESSER(upper - at, PIECE), &least, &first);
	}
	return value_between(first, second, 0.5);
}

static double
median_of(ChannelValues x)
{
	double *kept = NEW_ARRAY(x.count, double);
	double low, high, median = NAN;

	if (x.count >= 8 * MEDIAN_SAMPLE)
	{
		bracket_median(x, &low, &high);
		median = median_between(x, low, high, kept);
	}
	if (isnan(median))
		median = median_between(x, -INFINITY, INFINITY, kept);
	mem_free(kept);
	return median;
}

/* The sum of products of two arrays' scaled departures from their means. */
static double
centered_products(const double *x, const ScaledMoments *of_x, const double *y,
                  const ScaledMoments *of_y, int64_t count)
{
	double sum = 0;

	for (int64_t at = 0; at < count; at += PIECE)
	{
		check_cancel();
		sum +=
		    signal_kernels()->centered_products(x + at, of_x->gain, of_x->mean, y + at, of_y->gain,
		                                        of_y->mean, LESSER(count - at, PIECE));
	}
	return sum;
}

/* The slope for each step of evenly spaced values, whose times need not be listed. */
static double
even_slope(ChannelValues x, const ScaledMoments *moments)
{
	const double n = (double) x.count;
	double *ramp = NEW_ARRAY(LESSER(x.count, PIECE), double);
	double sum = 0;

	for (int64_t i = 0; i < LESSER(x.count, PIECE); i++)
		ramp[i] = (double) i;
	for (int64_t at = 0; at < x.count; at += PIECE)
	{
		check_cancel();
		sum += signal_kernels()->centered_products(x.values + at, moments->gain, moments->mean,
		                                           ramp, 1, (n - 1) / 2 - (double) at,
		                                           LESSER(x.count - at, PIECE));
	}
	mem_free(ramp);
	return sum / (n * (n * n - 1) / 12);
}

/* By least squares, in units of the channel for each unit of time that the rate counts in. */
static double
slope_of(const Signal *signal, int32_t channel, ChannelValues x, const ScaledMoments *moments)
{
	if (signal->source->axis.places == NULL && x.count == signal->source->length)
		return even_slope(x, moments) * signal->rate / moments->gain;

	ChannelRhythm own = signal_channel_rhythm(signal->source, channel);
	const ScaledMoments times = moments_of((ChannelValues){own.at, own.count});
	const double covariance =
	    centered_products(x.values, moments, own.at, &times, x.count) / (double) x.count;
	const double step = signal->source->axis.kind == AXIS_NONE ? 1 : signal->grid.step;

	rhythm_free_channel(&own);
	return covariance / times.variance * (times.gain * step * signal->rate) / moments->gain;
}

/* At a lag of one step. */
static double
autocorrelation_of(const ChannelRuns *found, const ScaledMoments *moments)
{
	double products = 0, squares = 0;

	for (const Run *run = found->runs; run < found->runs + found->n_runs; run++)
	{
		const double *x = found->values + run->first;

		products += centered_products(x, moments, x + 1, moments, run->count - 1);
		squares += centered_products(x, moments, x, moments, run->count);
	}
	return products / squares;
}

/*
 * The strongest bin above 0, refined by its neighbours.  Under a Hann window a sine that lies d
 * bins above the middle of three with amplitudes a, b and c has d = 2 (c - a) / (a + 2 b + c).  Bin
 * 0 has lost the mean, and the last bin is folded, so neither can serve as a neighbour.
 */
static double
peak_bin(const double *density, int32_t n_bins)
{
	const int32_t peak = 1 + index_of_max(density + 1, n_bins - 1);

	if (peak == 1 || peak >= n_bins - 2)
		return peak;

	const double a = sqrt(density[peak - 1]), b = sqrt(density[peak]), c = sqrt(density[peak + 1]);

	return peak + 2 * (c - a) / (a + 2 * b + c);
}

static void
add_spectral_statistics(const ChannelRuns *found, double gain, double rate, double *statistics)
{
	const Welch welch = welch_create(LESSER(found->longest, MAX_STATS_SEGMENT), gain);
	double *density = NEW_ARRAY(welch.n_bins, double);
	double entropy = 0;

	welch_density(&welch, found, 1, density);

	const double total = signal_kernels()->sum(density, welch.n_bins);

	if (!isnormal(total))
		return;
	for (int64_t k = 0; k < welch.n_bins; k++)
	{
		const double share = density[k] / total;

		entropy -= share > 0 ? share * log(share) : 0;
	}
	statistics[STAT_SPECTRAL_ENTROPY] = entropy / log((double) welch.n_bins);
	statistics[STAT_PEAK_FREQUENCY] =
	    peak_bin(density, (int32_t) welch.n_bins) / (double) welch.segment * rate;
	statistics[STAT_PERIOD] = 1 / statistics[STAT_PEAK_FREQUENCY];
}

int64_t
signal_statistics(const Signal *signal, int32_t channel, double statistics[N_SIGNAL_STATISTICS])
{
	const ChannelValues x = readings_of(signal->source, channel);

	for (int32_t s = 0; s < N_SIGNAL_STATISTICS; s++)
		statistics[s] = NAN;
	if (x.count == 0)
		return 0;

	const ScaledMoments m = moments_of(x);
	const double deviation = sqrt(m.variance);

	statistics[STAT_MEAN] = m.mean / m.gain;
	statistics[STAT_STD] = deviation / m.gain;
	statistics[STAT_RMS] = sqrt(m.variance + m.mean * m.mean) / m.gain;
	statistics[STAT_MIN] = m.min;
	statistics[STAT_MAX] = m.max;
	statistics[STAT_MEDIAN] = median_of(x);
	statistics[STAT_SKEWNESS] = m.third / (m.variance * deviation);
	statistics[STAT_KURTOSIS] = m.fourth / (m.variance * m.variance) - 3;
	statistics[STAT_CREST] = fmax(-m.min, m.max) / statistics[STAT_RMS];
	statistics[STAT_SLOPE] = slope_of(signal, channel, x, &m);

	const ChannelRuns found = signal_runs(signal, channel);

	if (found.longest >= 2 && m.variance > 0)
	{
		statistics[STAT_AUTOCORRELATION] = autocorrelation_of(&found, &m);
		add_spectral_statistics(&found, m.gain, signal->rate, statistics);
	}
	return x.count;
}
