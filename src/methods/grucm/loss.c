/*
 * loss.c
 *	  How wrong a network's outputs are.
 */
#include "methods/grucm/loss.h"

#include <math.h>

#include "base/numbers.h"

/* Probabilities stop here, far short of the denormal floats. */
#define LEAST_LOG_PROBABILITY (-30.0)

double
gru_loss(GruTarget truth, double smoothing, int32_t n_outputs, double *outputs)
{
	if (truth.label < 0)
	{
		const double error = outputs[0] - truth.target;

		outputs[0] = 2 * error;
		return error * error;
	}

	const double log_total = log_sum_exp(outputs, n_outputs);
	double loss = 0;

	for (int32_t k = 0; k < n_outputs; k++)
	{
		const double log_probability = outputs[k] - log_total;
		const double wanted = smoothing / n_outputs + (k == truth.label ? 1 - smoothing : 0);

		loss -= wanted * log_probability;
		outputs[k] = exp(GREATER(log_probability, LEAST_LOG_PROBABILITY)) - wanted;
	}
	return loss;
}
