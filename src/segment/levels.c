/*
 * levels.c
 *	  Tests whether the mean or the variance of any channel shifts at a step.
 *
 * The Gaussian likelihood ratio takes the steps to be independent, so by itself it finds shifts in
 * any smooth or spiky series.  It is therefore discounted by the autocorrelation, and capped by
 * Welch's t on the values and on their deviations, with long-run variances.
 */
#include "segment/levels.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/*
 * The threshold is the penalty of the BIC and this margin, which leaves noise whole 97 times in
 * 100.  Each further channel raises it by more than a steady one adds.
 */
#define THRESHOLD_MARGIN 3.5
#define PER_CHANNEL 1.5

/* Welch's t is the less efficient test, so it overrules the ratio only if this much smaller. */
#define WELCH_ALLOWANCE 1.2

/* Real signals wander further than an AR(1) process, the more so the smoother they are. */
#define DRIFT_PENALTY 8

/* A run of equal counts may hide the variance of a coin, three times that of rounding. */
#define ROUNDING_MARGIN 3

#define FEW_STEPS (2 * SHORTEST_SEGMENT)
#define N_BATCHES 6
#define JUMP_STEPS 3

/* A mean, the square of its standard error, and how many independent steps it is worth. */
typedef struct Estimate
{
	double mean;
	double error;
	double count;
	double correlation; /* of each step with the next */
} Estimate;

Levels
levels_of(const SegmentTrack *track)
{
	const int64_t width = 2 * (int64_t) track->n_channels;
	double *sums = NEW_ZEROS((track->length + 1) * width, double);

	for (int64_t i = 0; i < track->length; i++)
	{
		check_cancel_every(i, 1024);
		for (int32_t c = 0; c < track->n_channels; c++)
		{
			const double value = track_channel(track, c)[i];
			double *sum = sums + 2 * (i * track->n_channels + c);

			sum[width] = sum[0] + value;
			sum[width + 1] = sum[1] + value * value;
		}
	}
	return (Levels){track, sums,
	                2 * log((double) track->length * track->n_channels) + THRESHOLD_MARGIN};
}

/* What an autocorrelation that was measured on n steps surely reaches. */
static double
least_correlation(double correlation, double n)
{
	return fmax(correlation - 1.5 * (1 - correlation) / sqrt(n), 0);
}

/*
 * The centre from which a spread is measured.  One spike among few values would pull their mean
 * away from all the others, which would pass for a wider spread.  So the farthest is left out.
 */
static double
centre_of(const double *values, int64_t count, double mean)
{
	double farthest = 0;

	if (count > FEW_STEPS)
		return mean;
	for (int64_t i = 0; i < count; i++)
		farthest = fabs(values[i] - mean) > fabs(farthest) ? values[i] - mean : farthest;
	return mean - farthest / (double) (count - 1);
}

/*
 * Estimates the mean of the values, or for the spread, of the roots of their distances from the
 * centre, which have light tails.  The long-run variance is that of an AR(1) process, or if it is
 * clearly greater, that which the means of batches show.
 */
static Estimate
estimate_mean(const double *values, int64_t count, double mean, bool spread, double floor)
{
	const double centre = spread ? centre_of(values, count, mean) : mean;
	const double n = (double) count;
	double sum = 0, squares = 0, jumps = 0, batch_squares = 0;
	double last = spread ? sqrt(fabs(values[0] - centre)) : values[0] - centre;

	for (int64_t batch = 0, i = 0; batch < N_BATCHES; batch++)
	{
		const int64_t first = i, end = count * (batch + 1) / N_BATCHES;
		double part = 0;

		for (; i < end; i++)
		{
			const double x = spread ? sqrt(fabs(values[i] - centre)) : values[i] - centre;

			check_cancel_at(i);
			part += x;
			squares += x * x;
			jumps += (x - last) * (x - last);
			last = x;
		}
		sum += part;
		batch_squares += part * part / (double) (end - first);
	}

	const double variance = fmax(squares - sum * sum / n, 0) / (n - 1) + floor;
	const double correlation = 1 - (jumps / (n - 1) + 2 * floor) / (2 * variance);
	const double sure = least_correlation(correlation, n);
	const double batches = (batch_squares - sum * sum / n) / (N_BATCHES - 1);
	const double long_run = fmax(variance * fmin((1 + sure) / (1 - sure), n), batches / 2);

	return (Estimate){sum / n + (spread ? 0 : centre), long_run / n, n * variance / long_run,
	                  correlation};
}

/* Welch's t, squared and brought to the scale of chi-squared with one degree of freedom. */
static double
welch(Estimate a, Estimate b)
{
	const double error = a.error + b.error;
	const double freedom =
	    error * error / (a.error * a.error / a.count + b.error * b.error / b.count);

	return freedom * log1p((a.mean - b.mean) * (a.mean - b.mean) / error / freedom);
}

/* The estimate of a positive mean's logarithm, by the delta method. */
static Estimate
logarithm(Estimate estimate)
{
	estimate.error /= estimate.mean * estimate.mean;
	estimate.mean = log(estimate.mean);
	return estimate;
}

/* The statistic for a shift of mean or variance, on the scale of chi-squared. */
static double
shift_statistic(const Levels *levels, int32_t channel, int64_t first, int64_t step, int64_t end)
{
	const double *values = track_channel(levels->track, channel);
	const double rounding = ROUNDING_MARGIN * levels->track->floors[channel];
	const Moments left = levels_moments(levels, channel, first, step);
	const Moments right = levels_moments(levels, channel, step, end);
	const double n = (double) (end - first), share = (double) (step - first) / n;
	const double ratio = n * (log(levels_moments(levels, channel, first, end).variance) -
	                          share * log(left.variance) - (1 - share) * log(right.variance));
	double robust = 0, correlation = 0;

	for (int spread = 0; spread < 2; spread++)
	{
		const double floor = spread ? sqrt(rounding) : rounding;
		const Estimate a = estimate_mean(values + first, step - first, left.mean, spread, floor);
		const Estimate b = estimate_mean(values + step, end - step, right.mean, spread, floor);

		robust = fmax(robust, welch(a, b));

		/* A spread's error grows with it, so logarithms show a change sooner, if neither is 0. */
		if (spread && a.mean > 0 && b.mean > 0)
			robust = fmax(robust, welch(logarithm(a), logarithm(b)));
		correlation = fmax(correlation, share * a.correlation + (1 - share) * b.correlation);
	}
	correlation = least_correlation(correlation, n);
	return fmin(ratio * (1 - correlation) / (1 + correlation), WELCH_ALLOWANCE * robust) /
	       (1 + DRIFT_PENALTY * correlation);
}

static double
mean_square_jump(const double *values, int64_t count)
{
	double sum = 0;

	for (int64_t i = JUMP_STEPS; i < count; i++)
	{
		check_cancel_at(i);
		sum += (values[i] - values[i - JUMP_STEPS]) * (values[i] - values[i - JUMP_STEPS]);
	}
	return sum / (double) (count - JUMP_STEPS);
}

/*
 * In a smooth series, few steps are independent, and what proves a shift is that it is sudden. This
 * is the squared jump at the step over the mean square of the others, as far as the jump lasts and
 * the two sides lie apart.  It is quartered, because jumps have heavy tails.
 */
static double
jump_statistic(const Levels *levels, int32_t channel, int64_t first, int64_t step, int64_t end)
{
	const double *values = track_channel(levels->track, channel);
	const Moments left = levels_moments(levels, channel, first, step);
	const Moments right = levels_moments(levels, channel, step, end);
	const double shift = right.mean - left.mean;
	const double rise = values[step + JUMP_STEPS / 2] - values[step - 1 - JUMP_STEPS / 2];

	if (shift == 0)
		return 0;

	const double jump = CLAMP(rise / shift, 0, 1);
	const double usual = fmax(mean_square_jump(values + first, step - first),
	                          mean_square_jump(values + step, end - step)) +
	                     2 * ROUNDING_MARGIN * levels->track->floors[channel];

	return shift * shift * fmin(jump * jump / (4 * usual), 2 / (left.variance + right.variance));
}

double
levels_statistic(const Levels *levels, int32_t channel, int64_t first, int64_t step, int64_t end)
{
	check_cancel();
	return fmax(shift_statistic(levels, channel, first, step, end),
	            jump_statistic(levels, channel, first, step, end));
}

Change
levels_test(const Levels *levels, int64_t first, int64_t step, int64_t end)
{
	const int32_t n_channels = levels->track->n_channels;
	const int64_t firsts[] = {first, step}, counts[] = {step - first, end - step};
	double statistic = 0;

	if (LESSER(counts[0], counts[1]) < SHORTEST_SEGMENT)
		return NO_CHANGE;

	/* Only the excess over the mean of chi-squared counts, so steady channels add little. */
	for (int32_t c = 0; c < n_channels; c++)
		statistic += fmax(levels_statistic(levels, c, first, step, end) - 2, 0);
	return (Change){step, statistic / (levels->threshold + PER_CHANNEL * (n_channels - 1)),
	                levels_distance(levels, firsts, counts)};
}

/* The greatest Hellinger distance between the Gaussians of a channel. */
double
levels_distance(const Levels *levels, const int64_t first[2], const int64_t count[2])
{
	double overlap = 1;

	for (int32_t c = 0; c < levels->track->n_channels; c++)
	{
		const Moments a = levels_moments(levels, c, first[0], first[0] + count[0]);
		const Moments b = levels_moments(levels, c, first[1], first[1] + count[1]);
		const double both = a.variance + b.variance;

		overlap = fmin(overlap, sqrt(2 * sqrt(a.variance * b.variance) / both) *
		                            exp(-(a.mean - b.mean) * (a.mean - b.mean) / (4 * both)));
	}
	return sqrt(1 - overlap);
}
