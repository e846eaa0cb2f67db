/*
 * start.c
 *	  Fresh parameters, or those of the model that is fine-tuned.
 */
#include "methods/grucm/train.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "methods/grucm/frames.h"
#include "methods/grucm/predictor.h"
#include "base/numbers.h"

/* A sensor that never leaves its mean gets no gradient, and must not keep its random weights. */
static void
zero_constant_sensors(const Network *network, const TrainingSet *set)
{
	const Affine *input = &network->layers[0].input;
	const int64_t per_sensor = (int64_t) gru_frame_size(network->shape.stride) * input->width;
	bool *varies = NEW_ZEROS(network->shape.n_sensors, bool);

	for (int32_t row = 0; row < set->n_rows; row++)
	{
		const Sample *sample = &set->rows[row];
		const float *values = sample->values;

		check_cancel();
		for (int32_t sensor = 0; sensor < network->shape.n_sensors; sensor++)
		{
			if (!sample_has_channel(sample, sensor))
				continue;
			for (int32_t step = 0; step < sample->length && !varies[sensor]; step++)
				varies[sensor] = values[step] != 0;
			values += sample->length;
		}
	}
	for (int32_t sensor = 0; sensor < network->shape.n_sensors; sensor++)
		if (!varies[sensor])
			memset(network->parameters + input->weights + sensor * per_sensor, 0,
			       per_sensor * sizeof(float));
}

/* Where each of the prior's outputs is among the new ones. */
static int32_t *
output_places(const Schema *prior, const Schema *schema)
{
	int32_t *places = NEW_ZEROS(schema_n_outputs(prior), int32_t);

	for (int32_t k = 0; k < prior->n_labels; k++)
		places[k] = schema_label_index(schema, prior->labels[k]);
	return places;
}

void
gru_start_parameters(Network *network, const Fit *fit)
{
	host_require(network->n_parameters * sizeof(float), "the network");
	if (fit->prior != NULL)
	{
		const Predictor *prior = fit->prior->state;

		/* A factor above 1 stays out of the weights; see inherited_calibration(). */
		gru_inherit(network, &prior->network, output_places(fit->prior->schema, fit->set->schema),
		            LESSER(prior->calibration, 1));
		return;
	}

	Random random = random_start(fit->seed, 0);

	gru_initialize(network, &random);
	zero_constant_sensors(network, fit->set);
}
