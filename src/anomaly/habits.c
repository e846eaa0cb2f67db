/*
 * habits.c
 *	  Estimates a channel's period by its autocorrelation, and its drift by the medians of blocks.
 */
#include "anomaly/habits.h"

#include "anomaly/recording.h"
#include "base/fft.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* A peak of the autocorrelation must rise by this much from the lowest point before it. */
#define MIN_PEAK_RISE 0.2

#define DRIFT_BLOCKS 16

/* The drift is what the pace adds up to in so many blocks. */
#define DRIFT_HORIZON 24

static double
mean_of(const float *values, int64_t count)
{
	double sum = 0;

	for (int64_t i = 0; i < count; i++)
		sum += values[i];
	return sum / (double) count;
}

int32_t
habit_period(const float *values, int32_t length, int32_t max_period)
{
	const int64_t count = LESSER(length, MAX_FFT_SIZE / 2);
	const double mean = mean_of(values, count);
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

/*
 * The levels of blocks of a stationary series are unrelated, and those of a drifting one follow
 * each other.  The pace is the median change between them.  A level is a median too, so that a
 * switch of mode within a block makes one large change rather than two.
 */
double
habit_drift(const float *values, int32_t length)
{
	const int64_t block = length / DRIFT_BLOCKS;
	float changes[DRIFT_BLOCKS - 1];
	double squares = 0;
	double change_squares = 0;
	double before = 0;

	if (block == 0)
		return 0;

	const double mean = mean_of(values, block * DRIFT_BLOCKS);
	float *copy = mem_copy(values, block * DRIFT_BLOCKS, sizeof(float));

	for (int32_t i = 0; i < DRIFT_BLOCKS; i++)
	{
		const double level = quantile_of(copy + i * block, block, 0.5) - mean;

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

	const double persistence = squares > 0 ? GREATER(1 - change_squares / (2 * squares), 0) : 0;

	return DRIFT_HORIZON * persistence * persistence * quantile_of(changes, DRIFT_BLOCKS - 1, 0.5);
}
