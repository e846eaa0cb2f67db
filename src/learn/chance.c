/*
 * chance.c
 *	  Upper bounds on the probability that a model which has learned nothing scores so well.
 *
 * They hold for few rows and for rare labels, where a normal approximation is far too generous.
 */
#include "learn/chance.h"

#include <math.h>

/* Any tilt gives a bound, so a coarse search for the best is safe. */
#define TILTS_PER_DOUBLING 4
#define LEAST_TILT (-2)
#define GREATEST_TILT 36

/*
 * A guesser that gives label k to a share q of all rows hits Binomial(n, q) of that label's n rows.
 * For the sum S of the recalls and any tilt t > 0, Chernoff's bound is
 *
 *	  P(S >= s) <= exp(-t s) * product over labels of (1 - q + q exp(t / n))^n.
 */
double
chance_of_balanced_accuracy(double balanced_accuracy, const LabelTally *tallies, int32_t n_labels)
{
	double n_rows = 0;
	double recalls = 0;
	double least = 0;

	for (int32_t k = 0; k < n_labels; k++)
	{
		n_rows += tallies[k].rows;
		recalls += tallies[k].rows > 0 ? balanced_accuracy : 0;
	}
	for (int32_t i = LEAST_TILT * TILTS_PER_DOUBLING; i <= GREATEST_TILT * TILTS_PER_DOUBLING; i++)
	{
		const double tilt = exp2((double) i / TILTS_PER_DOUBLING);
		double log_bound = -tilt * recalls;

		for (int32_t k = 0; k < n_labels; k++)
		{
			const double n = tallies[k].rows;
			const double share = tallies[k].predicted / n_rows;

			if (n > 0 && share > 0)
				log_bound += tilt + n * log1p((1 - share) * expm1(-tilt / n));
		}
		least = fmin(least, log_bound);
	}
	return exp(least);
}

/*
 * To reach an R squared of r^2, predictions must correlate with the targets by at least r.  For
 * unrelated normal targets that has a probability of at most (1 - r^2)^((n - 2) / 2), the share of
 * a sphere that lies in a cap.
 */
double
chance_of_rmse(double rmse, double baseline, int32_t n_rows)
{
	return rmse < baseline && n_rows > 2 ? pow(rmse / baseline, n_rows - 2) : 1;
}
