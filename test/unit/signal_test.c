/*
 * signal_test.c
 *	  Spectra, envelopes, filters, statistics and means over bins, against their formulas.
 */
#include "support.h"

#include <complex.h>
#include <stdlib.h>

#include "series/bin_means.h"
#include "series/curve.h"
#include "series/order.h"
#include "signal/butterworth.h"
#include "signal/envelope.h"
#include "signal/moving.h"
#include "signal/stats.h"

static double *
noise(int64_t count)
{
	Random random = random_start(1, count);
	double *values = NEW_ARRAY(count, double);

	for (int64_t i = 0; i < count; i++)
		values[i] = random_normal(&random);
	return values;
}

static Series
line_of(const double *values, int64_t count)
{
	return (Series){channels_of_shape(NULL, 0), count, false, values, count};
}

static int
ascending(const void *a, const void *b)
{
	return COMPARE(*(const double *) a, *(const double *) b);
}

static double
median_by_sorting(const double *values, int64_t count)
{
	double *sorted = mem_copy(values, count, sizeof(double));

	qsort(sorted, count, sizeof(double), ascending);
	return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

/* The analytic signal of a sum of cosines with whole cycles is the sum of their exponentials. */
static void
envelope_is_the_size_of_the_analytic_signal(void **state)
{
	const int64_t counts[] = {16, 101, 1000, MAX_FFT_SIZE + 1, MAX_FFT_SIZE + 2, 270000};

	for (size_t n = 0; n < COUNT_OF(counts); n++)
	{
		const int64_t count = counts[n], cycles = count / 3;
		double complex *analytic = NEW_ARRAY(count, double complex);
		double *values = NEW_ARRAY(count, double);

		for (int64_t i = 0; i < count; i++)
		{
			const double turn = 2 * M_PI / (double) count;

			analytic[i] = cexp(I * turn * (double) i) +
			              cexp(I * (1 + turn * (double) (i * cycles % count))) / 2;
			values[i] = creal(analytic[i]);
		}

		const Series series = line_of(values, count);
		const Signal signal = signal_of(&series, 0);
		const Series envelope = signal_envelope(&signal);

		for (int64_t i = 0; i < count; i += 7)
			assert_close(series_value(&envelope, 0, i), cabs(analytic[i]), 1e-11);
	}
}

/* One bin of the density, from each segment that has no missing value. */
static double
density_by_formula(const double *x, int64_t count, int64_t segment, int64_t bin)
{
	double power = 0, window_power = 0;

	for (int64_t at = 0; at + segment <= count; at += segment - segment / 2)
	{
		double complex sum = 0;
		double mean = 0;

		for (int64_t i = 0; i < segment; i++)
			mean += x[at + i] / (double) segment;
		for (int64_t i = 0; i < segment && !isnan(mean); i++)
		{
			const double angle = 2 * M_PI * (double) i / (double) segment,
			             height = (1 - cos(angle)) / 2;

			sum += (x[at + i] - mean) * height * cexp(-I * angle * (double) bin);
			window_power += height * height;
		}
		power += creal(sum * conj(sum));
	}
	return (bin == 0 || 2 * bin == segment ? 1 : 2) * power / window_power;
}

/* The longest is shared among threads, in parts that reach across its gap. */
static void
spectrum_is_the_mean_periodogram(void **state)
{
	const int64_t cases[][2] = {{2, 2}, {50, 7}, {1000, 100}, {INT64_C(2) * 65536 + 1280, 64}};

	for (size_t n = 0; n < COUNT_OF(cases); n++)
	{
		const int64_t count = cases[n][0], segment = cases[n][1], bin = (segment + 1) / 3;
		const int64_t hole = count > 1000 ? 30 * segment : count;
		double *values = noise(count);

		for (int64_t i = hole; i < LESSER(hole + segment, count); i++)
			values[i] = NAN;

		const Series series = line_of(values, count);
		const Signal signal = signal_of(&series, 0);

		test_host.threads = 1;

		const Series alone = signal_spectrum(&signal, segment).series;

		test_host.threads = 3;

		const Series shared = signal_spectrum(&signal, segment).series;

		assert_int_equal(series_compare(&alone, &shared), 0);
		assert_close(series_value(&alone, 0, bin), density_by_formula(values, count, segment, bin),
		             1e-10);
	}
}

/* Run both ways, the filter scales a sine by 1 / (1 + w^8), where w is 1 at an edge. */
static void
filter_has_the_gain_of_butterworth(void **state)
{
	const double bands[][2] = {{0, 0.1}, {0.1, 0}, {0.05, 0.2}};
	double values[3000];

	for (size_t b = 0; b < COUNT_OF(bands); b++)
		for (int32_t percent = 2; percent < 50; percent += 8)
		{
			const double f = tan(M_PI * percent / 100), low = tan(M_PI * bands[b][0]),
			             high = tan(M_PI * bands[b][1]);
			const double w = high == 0 ? low / f : (f * f - low * high) / (f * (high - low));

			for (size_t i = 0; i < COUNT_OF(values); i++)
				values[i] = sin(2 * M_PI * percent / 100 * (double) i);

			const Series series = line_of(values, COUNT_OF(values));
			const Signal signal = signal_of(&series, 0);
			const Series filtered = signal_filter(&signal, bands[b][0], bands[b][1]);

			for (int64_t i = 1000; i < 2000; i++)
				assert_close(series_value(&filtered, 0, i), values[i] / (1 + pow(w, 8)), 1e-11);
		}
}

static void
missing_values_stay_missing(void **state)
{
	for (int64_t count = 1; count < 60; count++)
	{
		double *values = noise(count);

		for (int64_t i = 0; i < count; i++)
			values[i] = values[i] > 1 || (i > 20 && i < 45) ? NAN : values[i];

		const Series series = line_of(values, count);
		const Signal signal = signal_of(&series, 0);
		const Series results[] = {signal_filter(&signal, 0.1, 0.2), signal_envelope(&signal)};

		for (size_t r = 0; r < COUNT_OF(results); r++)
			for (int64_t i = 0; i < count; i++)
				assert_int_equal(!isnan(series_value(&results[r], 0, i)), !isnan(values[i]));
	}
}

static void
check_median_and_slope(const double *values, int64_t count)
{
	const Series series = line_of(values, count);
	const Signal signal = signal_of(&series, 50);
	double statistics[N_SIGNAL_STATISTICS], products = 0, squares = 0;

	for (int64_t i = 0; i < count; i++)
	{
		const double time = ((double) i - (double) (count - 1) / 2) / 50;

		products += time * values[i];
		squares += time * time;
	}
	assert_int_equal(signal_statistics(&signal, 0, statistics), count);
	assert_close(statistics[STAT_MEDIAN], median_by_sorting(values, count), 1e-15);
	assert_close(statistics[STAT_SLOPE], products / squares, 1e-11);
}

static void
median_and_slope_are_exact(void **state)
{
	const int64_t counts[] = {2, 3, 100, 40000, 40001};

	for (size_t n = 0; n < COUNT_OF(counts); n++)
	{
		const int64_t count = counts[n];
		double *values = noise(count);
		Random random = random_start(0, 0);

		check_median_and_slope(values, count);
		for (int64_t i = 0; i < count; i++)
			values[i] = 2 * i < count ? 0 : 1;
		check_median_and_slope(values, count);

		/* These are the very values that the median samples, so its first bounds are wrong. */
		for (int64_t i = 0; i < LESSER(count / 2, 4096); i++)
			values[random_below(&random, count)] = -5;
		check_median_and_slope(values, count);
	}
}

static void
smoothing_takes_a_centred_window(void **state)
{
	const int64_t count = 80;
	const double *values = noise(count);
	const Series series = line_of(values, count);

	for (int64_t length = 1; length < 200; length += 1 + length / 2)
	{
		const WindowExtent extent = {(double) length};
		const Series means = signal_smooth(&series, extent, SMOOTH_MEAN);
		const Series medians = signal_smooth(&series, extent, SMOOTH_MEDIAN);

		for (int64_t i = 0; i < count; i++)
		{
			const int64_t first = GREATER(i - length / 2, 0),
			              end = LESSER(i + (length + 1) / 2, count);
			double sum = 0;

			for (int64_t j = first; j < end; j++)
				sum += values[j];
			assert_close(series_value(&means, 0, i), sum / (double) (end - first), 1e-14);
			assert_close(series_value(&medians, 0, i),
			             median_by_sorting(values + first, end - first), 1e-15);
		}
	}
}

static void
smoothing_keeps_a_flat_stretch_flat(void **state)
{
	const Series series = line_of((const double[]){7, 0.1, 0.1, 0.1, 0.1, 0.1}, 6);
	const Series means = signal_smooth(&series, (WindowExtent){3}, SMOOTH_MEAN);

	for (int64_t i = 2; i < series.length; i++)
		assert_true(series_value(&means, 0, i) == 0.1);
}

static void
smoothing_is_unmoved_by_jitter(void **state)
{
	const int64_t count = 200;
	const double *jitter = noise(count + 1);
	Place *places = NEW_ARRAY(count, Place);
	Series series = line_of(noise(count), count);

	for (int64_t i = 0; i < count; i++)
		places[i].time = 1000 * i + (int64_t) (100 * tanh(jitter[i]));
	series.axis = (Axis){AXIS_TIMESTAMPTZ, places};
	for (int32_t steps = 1; steps < 10; steps++)
	{
		const Series by_time =
		    signal_smooth(&series, (WindowExtent){1000.0 * steps, true}, SMOOTH_MEAN);
		const Series by_steps = signal_smooth(&series, (WindowExtent){steps}, SMOOTH_MEAN);

		assert_int_equal(series_compare(&by_time, &by_steps), 0);
	}
}

/* The lines are noise, a constant, and noise so large that its differences overflow. */
static void
wide_bins_follow_the_formula(void **state)
{
	const int64_t count = 400;
	double *at = noise(count), *flat = noise(count), *huge = noise(count);
	const double *values[] = {noise(count + 1), flat, huge};

	for (int64_t i = 0; i < count; i++)
	{
		at[i] = (double) i + (i % 3 == 0 ? 0 : 0.3 * tanh(at[i]));
		flat[i] = 0.1;
		huge[i] = DBL_MAX * tanh(huge[i]);
	}
	for (int32_t n_lines = 2; n_lines <= 3; n_lines++)
		for (int32_t halves = 4; halves < 200; halves += halves / 2 + 1)
		{
			const double width = halves / 2.0;
			const BinRow bins = {0, width, (int64_t) (at[count - 1] / width), 0, at[count - 1]};
			double *means[] = {noise(bins.count), noise(bins.count), noise(bins.count)};

			bin_means(&bins, &(ChannelRhythm){count, .at = at, .step = 1},
			          &(BinnedLines){n_lines, values, means});
			for (int64_t bin = 0; bin < bins.count; bin++)
			{
				const Curve curve = {at, values[0], count};
				const double a = (double) bin * width, b = a + width - 1;
				const int64_t reading = curve_seek(&curve, 0, a);
				const double ends = curve_value(&curve, reading, a) +
				                    curve_value(&curve, curve_seek(&curve, 0, b), b);

				assert_close(
				    means[0][bin],
				    (curve_mean(&curve, reading, a, b, false) * (b - a) + ends / 2) / width, 1e-13);
				assert_true(means[1][bin] == 0.1);
				assert_true(isfinite(means[2][bin]));
			}
		}
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(envelope_is_the_size_of_the_analytic_signal),
    cmocka_unit_test(spectrum_is_the_mean_periodogram),
    cmocka_unit_test(filter_has_the_gain_of_butterworth),
    cmocka_unit_test(missing_values_stay_missing),
    cmocka_unit_test(median_and_slope_are_exact),
    cmocka_unit_test(smoothing_takes_a_centred_window),
    cmocka_unit_test(smoothing_keeps_a_flat_stretch_flat),
    cmocka_unit_test(smoothing_is_unmoved_by_jitter),
    cmocka_unit_test(wide_bins_follow_the_formula),
};

int
main(void)
{
	return RUN_TESTS(tests);
}
