/*
 * rare_labels.c
 *	  Calibrates the scores of rare labels, and finds how likely one must be to be the answer.
 *
 * A head shrinks the scores of a rare label towards "no", so one temperature cannot serve it and
 * the common ones.  It gets a gain and a bias of its own, by logistic regression on held-out rows
 * (Platt, 1999).  Its probability is then honest, but seldom the greatest.  So it is answered from
 * a lower threshold, which for calibrated probabilities is about half of the best F1 (Lipton,
 * Elkan and Naryanaswamy, 2014).
 */
#include "heads/rare_labels.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "heads/calibrate.h"

#define MAX_ITERATIONS 50
#define TOLERANCE 1e-6

/* A higher score never makes a label less likely. */
#define MIN_GAIN 1e-2

/* A held-out row as one label sees it: its log-odds are gain * score + bias - rivals. */
typedef struct BinaryRow
{
	double score;
	double rivals;
	double weight;
	double target;
} BinaryRow;

static double
log_add_exp(double a, double b)
{
	return GREATER(a, b) + log1p(exp(-fabs(a - b)));
}

static double
logit_of(const HeldOutLogits *logits, int64_t row, int32_t label)
{
	const HeldOut *held_out = logits->held_out;

	return logits->scaling.gains[label] * held_out->scores[row * held_out->set.n_classes + label] +
	       logits->scaling.biases[label];
}

static double
probability_of(const HeldOutLogits *logits, int32_t row, int32_t label)
{
	return exp(logit_of(logits, row, label) - logits->log_totals[row]);
}

/* Targets stop short of 0 and 1 as in Platt's method, or separable rows would have no best gain. */
static BinaryRow *
binary_rows(const HeldOutLogits *logits, int32_t label)
{
	const HeldOut *held_out = logits->held_out;
	BinaryRow *rows = NEW_ARRAY(held_out->count, BinaryRow);
	double n_own = 0;
	double own_weight = 0;
	double other_weight = 0;

	for (int32_t i = 0; i < held_out->count; i++)
	{
		n_own += logits->classes[i] == label;
		*(logits->classes[i] == label ? &own_weight : &other_weight) +=
		    logits->weights[logits->classes[i]];
	}

	/*
	 * The others lose as much weight to the label as it loses to them, which keeps its frequency.
	 */
	const double smoothing = 1 / (n_own + 2);

	for (int64_t i = 0; i < held_out->count; i++)
		rows[i] =
		    (BinaryRow){held_out->scores[i * held_out->set.n_classes + label],
		                logits->log_totals[i] +
		                    log1p(-LESSER(probability_of(logits, (int32_t) i, label), 1 - 1e-12)),
		                logits->weights[logits->classes[i]],
		                logits->classes[i] == label
		                    ? 1 - smoothing
		                    : smoothing * own_weight / GREATER(other_weight, own_weight)};
	return rows;
}

static double
cross_entropy(const BinaryRow *rows, int32_t count, double gain, double bias)
{
	double loss = 0;

	for (const BinaryRow *row = rows; row < rows + count; row++)
	{
		const double odds = gain * row->score + bias - row->rivals;

		loss += row->weight * (log_add_exp(0, odds) - row->target * odds);
	}
	return loss;
}

/* One step of Newton's method, halved until it lowers the loss.  Returns whether it gained. */
static bool
newton_step(const BinaryRow *rows, int32_t count, double *gain, double *bias)
{
	double slopes[2] = {0};
	double curvatures[3] = {TOLERANCE, 0, TOLERANCE}; /* in the gain, in both, and in the bias */

	for (const BinaryRow *row = rows; row < rows + count; row++)
	{
		const double p = 1 / (1 + exp(row->rivals - *gain * row->score - *bias));
		const double variance = row->weight * p * (1 - p);

		slopes[0] += row->weight * (p - row->target) * row->score;
		slopes[1] += row->weight * (p - row->target);
		curvatures[0] += variance * row->score * row->score;
		curvatures[1] += variance * row->score;
		curvatures[2] += variance;
	}

	const double loss = cross_entropy(rows, count, *gain, *bias);
	const double wanted =
	    *gain - (curvatures[2] * slopes[0] - curvatures[1] * slopes[1]) /
	                (curvatures[0] * curvatures[2] - curvatures[1] * curvatures[1]);
	const double gain_step = CLAMP(wanted, MIN_GAIN, MAX_CALIBRATION_FACTOR) - *gain;
	const double bias_step = -(slopes[1] + curvatures[1] * gain_step) / curvatures[2];

	for (int32_t halvings = 0; halvings < MAX_ITERATIONS; halvings++)
	{
		const double share = ldexp(1, -halvings);
		const double next =
		    cross_entropy(rows, count, *gain + share * gain_step, *bias + share * bias_step);

		check_cancel();
		if (next <= loss)
		{
			*gain += share * gain_step;
			*bias += share * bias_step;
			return next < loss * (1 - TOLERANCE);
		}
	}
	return false;
}

void
rare_label_calibrate(HeldOutLogits *logits, int32_t label)
{
	const int32_t count = logits->held_out->count;
	BinaryRow *rows = binary_rows(logits, label);

	for (int32_t iteration = 0; iteration < MAX_ITERATIONS; iteration++)
		if (!newton_step(rows, count, &logits->scaling.gains[label],
		                 &logits->scaling.biases[label]))
			break;
	for (int32_t i = 0; i < count; i++)
		logits->log_totals[i] = log_add_exp(rows[i].rivals, logit_of(logits, i, label));
	mem_free(rows);
}

/*
 * Let the label have N rows, of which P are answered and T rightly, so that its F1 is
 * F = 2 T / (N + P).  Answering one more row of probability p raises that by (2 p - F) / (N + P),
 * and lowers the F1 of the R other rows by about (1 - 2 p) / 2 R.  The threshold is the p at which
 * those are equal.  The counts are expected ones, which vary far less than those of a few rows.
 */
double
rare_label_threshold(const HeldOutLogits *logits, int32_t label)
{
	const int32_t count = logits->held_out->count;
	double *probabilities = NEW_ARRAY(count, double);
	double threshold = 0.25;

	for (int32_t i = 0; i < count; i++)
		probabilities[i] = probability_of(logits, i, label);
	for (int32_t iteration = 0; iteration < MAX_ITERATIONS; iteration++)
	{
		double own = DBL_MIN;
		double others = DBL_MIN;
		double answered = 0;
		double right = 0;

		for (int32_t i = 0; i < count; i++)
		{
			const double weight = logits->weights[logits->classes[i]];

			own += weight * probabilities[i];
			others += weight * (1 - probabilities[i]);
			answered += probabilities[i] > threshold ? weight : 0;
			right += probabilities[i] > threshold ? weight * probabilities[i] : 0;
		}

		const double harm = (own + answered) / (2 * others);

		threshold = (2 * right / (own + answered) + harm) / (2 + 2 * harm);
		check_cancel();
	}
	mem_free(probabilities);
	return threshold > 0 && threshold < 0.5 ? threshold : 0.5;
}
