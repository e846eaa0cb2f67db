/*
 * chance.c
 *	  Upper bounds on the probability that a model which has learned nothing scores so well.
 *
 * They hold for few rows and for rare labels, where a normal approximation is far too generous.
 */
#include "validate/chance.h"

#include <math.h>

#include "base/parallel.h"

/* Any tilt gives a bound, so a coarse search for the best is safe. */
#define TILTS_PER_DOUBLING 4
#define LEAST_TILT (-2)
#define GREATEST_TILT 36

/* For so few runs the bound is loose, and every outcome can be listed. */
#define MAX_LISTED_RUNS 16

/* The probability that guesses of the runs from first on add at least needed to the recalls. */
static double
chance_of_recalls(double needed, const LabelTally *tallies, double n_rows, const LabelRuns *runs,
                  int32_t first)
{
	/* Scores reach us rounded. */
	if (needed <= 1e-9)
		return 1;
	if (first == runs->count)
		return 0;

	const LabelTally *tally = &tallies[runs->items[first].label];
	const double share = tally->predicted / n_rows;
	const double recall = (double) runs->items[first].rows / tally->rows;

	return share * chance_of_recalls(needed - recall, tallies, n_rows, runs, first + 1) +
	       (1 - share) * chance_of_recalls(needed, tallies, n_rows, runs, first + 1);
}

/* log(1 - share + share exp(x)) - x, which does not overflow. */
static double
log_moment(double share, double x)
{
	return log(share + (1 - share) * exp(-x));
}

/*
 * A guesser that gives label k to a share q of all rows hits Binomial(n, q) of that label's n rows.
 * For the sum S of the recalls and any tilt t > 0, Chernoff's bound is
 *
 *	  P(S >= s) <= exp(-t s) * product over labels of (1 - q + q exp(t / n))^n.
 *
 * A run of m rows is one guess of m times the weight: (1 - q + q exp(m t / n)) replaces m factors.
 */
double
chance_of_balanced_accuracy(double balanced_accuracy, const LabelTally *tallies, int32_t n_labels,
                            const LabelRuns *runs)
{
	double n_rows = 0;
	double recalls = 0;
	double least = 0;

	for (int32_t k = 0; k < n_labels; k++)
	{
		n_rows += tallies[k].rows;
		recalls += tallies[k].rows > 0 ? balanced_accuracy : 0;
	}
	if (runs->count > 0 && runs->count <= MAX_LISTED_RUNS)
		return chance_of_recalls(recalls, tallies, n_rows, runs, 0);
	for (int32_t i = LEAST_TILT * TILTS_PER_DOUBLING; i <= GREATEST_TILT * TILTS_PER_DOUBLING; i++)
	{
		const double tilt = exp2((double) i / TILTS_PER_DOUBLING);
		double log_bound = -tilt * recalls;

		for (int32_t k = 0; k < n_labels; k++)
		{
			const double n = tallies[k].rows;
			const double share = tallies[k].predicted / n_rows;

			if (n > 0 && share > 0)
				log_bound += tilt + n * log_moment(share, tilt / n);
		}
		for (int32_t r = 0; r < runs->count; r++)
		{
			const double m = runs->items[r].rows;
			const LabelTally *tally = &tallies[runs->items[r].label];
			const double share = tally->predicted / n_rows;

			check_cancel_at(r);
			if (m > 1 && share > 0)
				log_bound += log_moment(share, m * tilt / tally->rows) -
				             m * log_moment(share, tilt / tally->rows);
		}

		/* The logarithm of the bound is convex in the tilt. */
		if (log_bound > least)
			break;
		least = log_bound;
	}
	return exp(least);
}

/*
 * To reach an R squared of r^2, predictions must correlate with the targets by at least r.  For
 * unrelated normal targets that has a probability of at most (1 - r^2)^((n - 2) / 2), the share of
 * a sphere that lies in a cap.  Runs of m rows each count as n = (sum of m)^2 / (sum of m^2) rows.
 */
double
chance_of_rmse(double rmse, double baseline, int32_t n_rows, const LabelRuns *runs)
{
	double squares = n_rows;

	for (int32_t r = 0; r < runs->count; r++)
		squares += (runs->items[r].rows - 1.0) * runs->items[r].rows;

	const double n = (double) n_rows * n_rows / squares;

	return rmse < baseline && n > 2 ? pow(rmse / baseline, n - 2) : 1;
}
