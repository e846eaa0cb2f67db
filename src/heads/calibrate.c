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

double
log_sum_exp(const double *values, int32_t count)
{
	const double top = values[index_of_max(values, count)];
	double sum = 0;

	for (int32_t i = 0; i < count; i++)
		sum += exp(values[i] - top);
	return top + log(sum);
}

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

/*
 * Held-out rows say nothing of a series unlike them.  Its probabilities are mixed with even ones,
 * which keeps their order: an eighth of the trust is left at twice the threshold of an anomaly.
 */
void
softmax_with_doubt(double *values, int32_t count, double anomaly)
{
	const double trust = anomaly > 1 ? 1 / (anomaly * anomaly * anomaly) : 1;

	softmax(values, count);
	for (int32_t k = 0; k < count; k++)
		values[k] = trust * values[k] + (1 - trust) / count;
}

/* The sum of the scores, each weighted by its target probability. */
static double
target_score(const double *scores, const int32_t *classes, int32_t n_rows, int32_t n_classes,
             const double *weights)
{
	const double smoothing = 1.0 / (n_rows + 2);
	double total = 0;

	for (int32_t i = 0; i < n_rows; i++, scores += n_classes)
	{
		double rival = -INFINITY;

		for (int32_t k = 0; k < n_classes; k++)
			if (k != classes[i])
				rival = GREATER(rival, scores[k]);
		total += (weights != NULL ? weights[classes[i]] : 1) *
		         ((1 - smoothing) * scores[classes[i]] + smoothing * rival);
	}
	return total;
}

/* The mean and the variance of a row's scores under softmax(factor * scores). */
static double
expected_score(const double *scores, int32_t n_classes, double factor, double *variance)
{
	double shares[MAX_LABELS];
	double mean = 0;

	for (int32_t k = 0; k < n_classes; k++)
		shares[k] = factor * scores[k];
	softmax(shares, n_classes);
	for (int32_t k = 0; k < n_classes; k++)
		mean += shares[k] * scores[k];
	*variance = 0;
	for (int32_t k = 0; k < n_classes; k++)
		*variance += shares[k] * (scores[k] - mean) * (scores[k] - mean);
	return mean;
}

/* The loss is convex in f, with slope E[score] - target and curvature Var[score]. */
double
calibration_factor(const double *scores, const int32_t *classes, int32_t n_rows, int32_t n_classes,
                   const double *weights)
{
	const double target = target_score(scores, classes, n_rows, n_classes, weights);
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
			const double weight = weights != NULL ? weights[classes[i]] : 1;
			double variance;

			slope += weight * expected_score(row, n_classes, factor, &variance);
			curvature += weight * variance;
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
	return factor;
}

/*
 * The rows of a group are right or wrong together, so a few groups can make a model look good by
 * luck.  The standard error of the factor is the root of the summed squares of each group's slope,
 * over the curvature (the sandwich estimator), and the factor is lowered by two of those.  That
 * also allows for features that were chosen with the held-out groups in view.
 */
double
calibration_factor_for_groups(const HeldOut *held_out, const double *weights, double factor)
{
	const TrainingSet *set = &held_out->set;
	const int32_t n_groups = training_set_group_limit(set);
	double *slopes = NEW_ZEROS(n_groups, double);
	double curvature = 0;
	double squares = 0;

	for (int64_t i = 0; i < held_out->count; i++)
	{
		const double *scores = held_out->scores + i * set->n_classes;
		const int32_t label = set->classes[held_out->rows[i]];
		double variance;

		slopes[training_set_group(set, held_out->rows[i])] +=
		    weights[label] *
		    (expected_score(scores, set->n_classes, factor, &variance) - scores[label]);
		curvature += weights[label] * variance;
		check_cancel();
	}
	for (int32_t group = 0; group < n_groups; group++)
		squares += slopes[group] * slopes[group];
	mem_free(slopes);
	return curvature > 0 ? GREATER(factor - 2 * sqrt(squares) / curvature, MIN_FACTOR) : factor;
}
