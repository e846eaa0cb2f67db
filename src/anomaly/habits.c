/*
 * habits.c
 *	  Estimates a channel's period by its autocorrelation, and its drift by the medians of blocks.
 */
#include "anomaly/habits.h"

#include <string.h>

#include "anomaly/recording.h"
#include "base/fft.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* A peak of the autocorrelation must rise by this much from the lowest point before it. */
#define MIN_PEAK_RISE 0.2

/* A cycle is removed from the means of so many equal parts, so that its period may be any. */
#define DRIFT_PARTS 512
#define MAX_PHASES (DRIFT_PARTS / 2 + 1)

/*
 * A drift is so many times the typical change between two of so many blocks.  For a random walk,
 * both are about the deviation of where it ends after five times the length.
 */
#define COARSE_BLOCKS 16
#define COARSE_FACTOR 24
#define FINE_BLOCKS 64
#define FINE_FACTOR 32

/*
 * A random walk has peaks of autocorrelation too, and the mean of k false cycles explains about 1 /
 * k of its variance.  A true cycle explains so many times that, or else this share.
 */
#define CYCLE_OVER_CHANCE 3.0
#define CLEAR_CYCLE_SHARE 0.75

int32_t
habit_period(const float *values, int32_t length, int32_t max_period)
{
	const int64_t count = LESSER(length, MAX_FFT_SIZE / 2);
	const double mean = mean_of_floats(values, count);
	int64_t size = 64;

	while (size < 2 * count)
		size *= 2;

	MemoryScope *scope = scope_enter();
	double *lags = NEW_ALIGNED(size, double);
	double *spectrum = NEW_ALIGNED(spectrum_size(size), double);

	for (int64_t i = 0; i < count; i++)
		lags[i] = values[i] - mean;
	fft_forward(FFT_REPRODUCIBLE, size, lags, spectrum);
	for (int64_t i = 0; i <= size; i += 2)
	{
		spectrum[i] = spectrum[i] * spectrum[i] + spectrum[i + 1] * spectrum[i + 1];
		spectrum[i + 1] = 0;
	}
	fft_inverse(FFT_REPRODUCIBLE, size, spectrum, lags);

	double lowest = lags[0];
	double highest = 0;
	int32_t period = 0;

	for (int32_t lag = 1; lag <= max_period && lag < count / 2; lag++)
	{
		lowest = LESSER(lowest, lags[lag]);
		if (lags[lag] > highest && lags[lag] >= lags[lag + 1] &&
		    lags[lag] - lowest > MIN_PEAK_RISE * lags[0])
		{
			highest = lags[lag];
			period = lag;
		}
	}
	scope_leave(scope);
	return period;
}

/* The nearest whole step within the cycle, for a period that need not be whole. */
static int32_t
phase_of(int32_t step, double period)
{
	return (int32_t) fmod(step + 0.5, period);
}

/* Fills in the mean of each phase, and returns the sum of squares that these explain. */
static double
fold(const float *parts, int32_t count, double period, double cycle[MAX_PHASES])
{
	int32_t counts[MAX_PHASES] = {0};
	double explained = 0;

	memset(cycle, 0, MAX_PHASES * sizeof(double));
	for (int32_t i = 0; i < count; i++)
	{
		const int32_t phase = phase_of(i, period);

		cycle[phase] += (parts[i] - cycle[phase]) / ++counts[phase];
	}
	for (int32_t phase = 0; phase < period; phase++)
		explained += counts[phase] * cycle[phase] * cycle[phase];
	return explained;
}

/* A slow cycle would pass for a drift, and a fast one hide it.  The parts must have mean 0. */
static void
remove_cycle(float *parts, int32_t count)
{
	const int32_t whole = habit_period(parts, count, count);
	double cycle[MAX_PHASES];
	double total = 0;
	double period = 0;

	if (whole == 0)
		return;
	for (int32_t i = 0; i < count; i++)
		total += (double) parts[i] * parts[i];

	/* Two periods that are this near drift apart by an eighth of a cycle over all the parts. */
	const double spacing = (double) whole * whole / (8 * count);
	const int32_t n_aside = (int32_t) (0.5 / spacing);
	double most = total * fmin(CYCLE_OVER_CHANCE * whole / count, CLEAR_CYCLE_SHARE);

	for (int32_t i = -n_aside; i <= n_aside; i++)
	{
		const double explained = fold(parts, count, whole + i * spacing, cycle);

		period = explained > most ? whole + i * spacing : period;
		most = fmax(explained, most);
	}
	if (period == 0)
		return;
	fold(parts, count, period, cycle);
	for (int32_t i = 0; i < count; i++)
		parts[i] -= (float) cycle[phase_of(i, period)];
}

/*
 * The levels of blocks of a stationary series are unrelated, and those of a drifting one follow
 * each other.  So the median change between them counts by the square of their autocorrelation.  A
 * level is a median too, so that a switch of mode within a block makes one large change, not two.
 */
static double
lasting_change(const float *values, int64_t length, int32_t n_blocks)
{
	float changes[FINE_BLOCKS - 1];
	double squares = 0;
	double change_squares = 0;
	double before = 0;

	if (length < n_blocks)
		return 0;

	const double mean = mean_of_floats(values, length);
	float *copy = mem_copy(values, length, sizeof(float));

	for (int32_t i = 0; i < n_blocks; i++)
	{
		const int64_t first = length * i / n_blocks;
		const double level =
		    quantile_of(copy + first, length * (i + 1) / n_blocks - first, 0.5) - mean;

		squares += level * level;
		if (i > 0)
		{
			changes[i - 1] = (float) fabs(level - before);
			change_squares += (level - before) * (level - before);
		}
		before = level;
		check_cancel();
	}
	mem_free(copy);

	const double correlation = squares > 0 ? GREATER(1 - change_squares / (2 * squares), 0) : 0;

	return correlation * correlation * quantile_of(changes, n_blocks - 1, 0.5);
}

double
habit_evident_drift(const float *values, int64_t length)
{
	return COARSE_FACTOR * lasting_change(values, length, COARSE_BLOCKS);
}

double
habit_possible_drift(const float *values, int64_t length)
{
	const int32_t count = (int32_t) LESSER(length, DRIFT_PARTS);
	const double mean = mean_of_floats(values, length);
	float parts[DRIFT_PARTS] = {0};

	for (int32_t i = 0; i < count; i++)
	{
		const int64_t first = length * i / count;

		parts[i] =
		    (float) (mean_of_floats(values + first, length * (i + 1) / count - first) - mean);
		check_cancel();
	}
	remove_cycle(parts, count);
	return FINE_FACTOR * lasting_change(parts, count, FINE_BLOCKS);
}
