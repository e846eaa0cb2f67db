/*
 * usual_step.c
 *	  Estimates the step of readings that jitter, lose rows or change their rate.
 *
 * A quartile picks the rate, a trimmed mean centres on it, and counting the steps that each spacing
 * stands for makes it exact.
 */
#include "series/usual_step.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "series/axis_kernels.h"

/* The first guess at the step is made from at most about this many spacings. */
#define SAMPLED_SPACINGS 1024

/* Counting lost rows may correct the mean spacing by this share.  More means that rates differ. */
#define MAX_CORRECTION 0.02

/* Rounding the step may move the last reading by this share of a step. */
#define MAX_ROUNDING_DRIFT 0.1

/* Fewer readings are rounded as if they were this many, so by a hundredth at most. */
#define LEAST_ROUNDED_COUNT 10

/*
 * Times are whole microseconds, and so is a step that is near enough to one.  But the step of
 * 12 kHz or 256 Hz is not, and a grid of the nearest whole step would drift against the readings
 * and blur them.  So a whole number of hertz keeps its exact step.
 */
static double
step_in_time(double step, double decimal, double tolerance)
{
	const double whole = fmax(rint(decimal), 1);
	const double of_whole_rate = 1e6 / fmax(rint(1e6 / step), 1);

	if (fabs(whole - step) > tolerance && fabs(of_whole_rate - step) <= tolerance)
		return fmax(of_whole_rate, 1);
	return whole;
}

double
step_rounded(double step, int64_t count, AxisKind kind)
{
	const double tolerance =
	    MAX_ROUNDING_DRIFT * step / (double) GREATER(count, LEAST_ROUNDED_COUNT);
	double rounded = step;

	if (!isnormal(step))
		return step;
	for (int exponent = (int) floor(log10(step)), tried = 0; tried < DBL_DIG; tried++, exponent--)
	{
		const double unit = pow(10, fabs((double) exponent));
		const double decimal = exponent >= 0 ? rint(step / unit) * unit : rint(step * unit) / unit;

		if (fabs(decimal - step) <= tolerance)
		{
			rounded = decimal;
			break;
		}
	}
	return axis_is_time(kind) ? step_in_time(step, rounded, tolerance) : rounded;
}

typedef struct SpacingNumber
{
	const int64_t *gaps;
	int64_t number;
} SpacingNumber;

static bool
gap_comes_later(const void *arg, int64_t gap)
{
	const SpacingNumber *spacing = arg;

	return spacing->gaps[gap] - 1 - gap > spacing->number;
}

/* One of the spacings that are no gaps, counted from 0. */
static double
spacing_numbered(const ChannelRhythm *rhythm, int64_t number)
{
	const int64_t before = number + first_step_where(0, rhythm->n_gaps, gap_comes_later,
	                                                 &(SpacingNumber){rhythm->gaps, number});

	return rhythm->at[before + 1] - rhythm->at[before];
}

/* The lower quartile of the spacings, each weighted by its length.  It is found by bisection. */
static double
weighted_quartile(const ChannelRhythm *rhythm, int64_t count)
{
	double sample[SAMPLED_SPACINGS];
	const int64_t size = CLAMP(count, 1, SAMPLED_SPACINGS);
	double total = 0;
	int64_t low = 0, high = size;

	/* Multiples of the golden ratio cover the series evenly, and fall in with no period. */
	for (int64_t i = 0; i < size; i++)
	{
		const double share = (double) i * 0.6180339887498949;

		sample[i] = spacing_numbered(
		    rhythm, size == count ? i : (int64_t) ((share - floor(share)) * (double) count));
		total += sample[i];
	}
	for (double wanted = total / PARTS_OF_TIME; high - low > 1;)
	{
		const int64_t half = (high - low) / 2;
		const double pivot = select_double(sample + low, high - low, half);
		double below = 0;
		int64_t n_below = low;

		/* Gather the lesser half at the front: all below the pivot, and then its equals. */
		for (int equal = 0; equal < 2; equal++)
			for (int64_t i = n_below; i < high && n_below < low + half; i++)
				if (equal ? sample[i] == pivot : sample[i] < pivot)
				{
					const double spacing = sample[i];

					sample[i] = sample[n_below];
					sample[n_below++] = spacing;
					below += spacing;
				}
		if (below >= wanted)
			high = low + half;
		else
		{
			wanted -= below;
			low += half;
		}
	}
	return sample[low];
}

typedef SpacingSums (*SumSpacings)(const double *at, int64_t first, int64_t end, double step);

static SpacingSums
sum_between_gaps(const ChannelRhythm *rhythm, SumSpacings sum, double step)
{
	SpacingSums total = {0};

	for (int64_t gap = 0, first = 1; gap <= rhythm->n_gaps; gap++)
	{
		const int64_t end = gap < rhythm->n_gaps ? rhythm->gaps[gap] : rhythm->count;
		const SpacingSums sums = sum(rhythm->at, first, end, step);

		check_cancel_at(gap);
		total.length += sums.length;
		total.steps += sums.steps;
		first = end + 1;
	}
	return total;
}

/* The mean of the spacings that are about one step long. */
static double
mean_single_step(const ChannelRhythm *rhythm, double step)
{
	const SpacingSums excess = sum_between_gaps(rhythm, axis_kernels()->sum_single_steps, step);

	return excess.steps > 0 ? step + excess.length / excess.steps : step;
}

/*
 * The time that the spacings take, divided by the steps that they stand for, lost rows included.
 * Jitter cancels out of the sum, so this is far more exact than a mean of some of them.
 */
static double
elapsed_per_step(const ChannelRhythm *rhythm, double step)
{
	const SpacingSums all = sum_between_gaps(rhythm, axis_kernels()->sum_whole_steps, step);
	const double exact = all.length / all.steps;

	return fabs(exact - step) <= MAX_CORRECTION * step ? exact : step;
}

double
step_of_readings(const ChannelRhythm *rhythm, AxisKind kind)
{
	const int64_t count = rhythm->count - 1 - rhythm->n_gaps;

	if (count < 1)
		return 0;

	double step = weighted_quartile(rhythm, count);

	/* The quartile lies below the mean, so the first range of single steps is off centre. */
	if (isnormal(step))
	{
		step = mean_single_step(rhythm, mean_single_step(rhythm, step));
		step = step_rounded(elapsed_per_step(rhythm, step), count, kind);
	}
	return fmin(step, DBL_MAX);
}
