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

/* The first guess at the step is made from at most about this many spacings. */
#define SAMPLED_SPACINGS 1024

/* Counting lost rows may correct the mean spacing by this share.  More means that rates differ. */
#define MAX_CORRECTION 0.02

/* Rounding the step may move the last reading by this share of a step. */
#define MAX_ROUNDING_DRIFT 0.1

/* Fewer readings are rounded as if they were this many, so by a hundredth at most. */
#define LEAST_ROUNDED_COUNT 10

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
	return axis_is_time(kind) ? fmax(rint(rounded), 1) : rounded;
}

/* The lower quartile of the spacings, each weighted by its length.  It is found by bisection. */
static double
weighted_quartile(const double *spacings, int64_t count)
{
	double sample[SAMPLED_SPACINGS];
	const int64_t size = CLAMP(count, 1, SAMPLED_SPACINGS);
	double total = 0;
	int64_t low = 0, high = size;

	/* Multiples of the golden ratio cover the series evenly, and fall in with no period. */
	for (int64_t i = 0; i < size; i++)
	{
		const double share = (double) i * 0.6180339887498949;

		sample[i] =
		    spacings[size == count ? i : (int64_t) ((share - floor(share)) * (double) count)];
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

/* The mean of the spacings that are about one step long. */
static double
mean_single_step(const double *spacings, int64_t count, double step)
{
	double excess = 0, singles = 0;

	for (int64_t i = 0; i < count; i++)
	{
		const bool single = is_one_step(spacings[i], step);

		excess += single ? spacings[i] - step : 0;
		singles += single;
	}
	check_cancel();
	return singles > 0 ? step + excess / singles : step;
}

/*
 * The time that the spacings take, divided by the steps that they stand for, lost rows included.
 * Jitter cancels out of the sum, so this is far more exact than a mean of some of them.
 */
static double
elapsed_per_step(const double *spacings, int64_t count, double step)
{
	double elapsed = 0, steps = 0;

	for (int64_t i = 0; i < count; i++)
	{
		check_cancel_at(i);
		elapsed += spacings[i];
		steps += (double) (int64_t) (LESSER(spacings[i] / step, INT32_MAX) + 0.5);
	}
	return fabs(elapsed / steps - step) <= MAX_CORRECTION * step ? elapsed / steps : step;
}

double
step_of_spacings(const double *spacings, int64_t count, AxisKind kind)
{
	double step = weighted_quartile(spacings, count);

	/* The quartile lies below the mean, so the first range of single steps is off centre. */
	if (isnormal(step))
	{
		step = mean_single_step(spacings, count, mean_single_step(spacings, count, step));
		step = step_rounded(elapsed_per_step(spacings, count, step), count, kind);
	}
	return fmin(step, DBL_MAX);
}
