/*
 * calibrate.c
 *	  Temperature scaling: the factor f for which softmax(f * scores) has the least cross-entropy on
 *	  held-out rows.
 *
 * If every held-out row is right, the best factor is infinite.  So, as in Platt's method, each
 * row's own class gets a probability of (n + 1) / (n + 2), and its strongest rival the rest.
 */
#include "heads/calibrate.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

#define MIN_FACTOR 1e-2
#define MAX_ITERATIONS 40
#define TOLERANCE 1e-4

void
softmax(double *values, int32_t count)
{
	const double highest = values[index_of_max(values, count)];
	double total = 0;

	for (int32_t k = 0; k < count; k++)
		total += values[k] = exp(values[k] - highest);
	for (int32_t k = 0; k < count; k++)
		values[k] /= total;
}

/* The sum of the scores, each weighted by its target probability. */
static double
target_score(const double *scores, const int32_t *classes, int32_t n_rows, int32_t n_classes)
{
	const double doubt = 1.0 / (n_rows + 2);
	double total = 0;

	for (int32_t i = 0; i < n_rows; i++, scores += n_classes)
	{
		double rival = -INFINITY;

		for (int32_t k = 0; k < n_classes; k++)
			if (k != classes[i])
				rival = GREATER(rival, scores[k]);
		total += (1 - doubt) * scores[classes[i]] + doubt * rival;
	}
	return total;
}

/* The loss is convex in f, with slope E[score] - target and curvature Var[score]. */
double
calibration_factor(const double *scores, const int32_t *classes, int32_t n_rows, int32_t n_classes)
{
	const double target = target_score(scores, classes, n_rows, n_classes);
	double *shares = NEW_ARRAY(n_classes, double);
	double low = MIN_FACTOR;
	double high = MAX_CALIBRATION_FACTOR;
	double factor = 1;

	for (int32_t iteration = 0; iteration < MAX_ITERATIONS && n_rows > 0; iteration++)
	{
		double slope = -target;
		double curvature = 0;

		for (int32_t i = 0; i < n_rows; i++)
		{
			const double *row = scores + (int64_t) i * n_classes;
			double mean = 0;

			for (int32_t k = 0; k < n_classes; k++)
				shares[k] = factor * row[k];
			softmax(shares, n_classes);
			for (int32_t k = 0; k < n_classes; k++)
				mean += shares[k] * row[k];
			for (int32_t k = 0; k < n_classes; k++)
				curvature += shares[k] * (row[k] - mean) * (row[k] - mean);
			slope += mean;
		}
		check_cancel();
		if (slope < 0)
			low = factor;
		else
			high = factor;

		/* Newton's step where it stays within the bracket, and bisection otherwise. */
		const double newton = curvature > 0 ? factor - slope / curvature : 0;
		const double next = newton >= low && newton <= high ? newton : sqrt(low * high);
		const bool settled = fabs(next - factor) < TOLERANCE * factor;

		factor = next;
		if (settled)
			break;
	}
	mem_free(shares);
	return factor;
}
