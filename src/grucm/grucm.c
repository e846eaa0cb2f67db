/*
 * grucm.c
 *	  GRU-CM: a GRU with a conditioning module, for series that have different sensors.
 *
 * An absent sensor reads as its training mean, and a graph network over the sensors that are
 * present tells the GRU which readings are real.  See Gupta, Narwariya, Malhotra, Vig and Shroff,
 * "Handling Variable-Dimensional Time Series with Graph Neural Networks", arXiv 2007.00411.
 *
 * network.h has the model, train.c and backprop.c learn it, and predictor.c runs it.
 */
#include "grucm/grucm.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "grucm/explain.h"
#include "grucm/frames.h"
#include "grucm/predictor.h"
#include "grucm/train.h"

#define MAX_CALIBRATION 1e6

/* A sensor that never leaves its mean gets no gradient, and must not keep its random weights. */
static void
silence_constant_sensors(const Network *network, const TrainingSet *set)
{
	const Affine *input = &network->layers[0].input;
	const int64_t per_sensor = (int64_t) gru_frame_size(network->shape.stride) * input->width;
	bool *varies = NEW_ZEROS(bool, network->shape.n_sensors);

	for (int32_t row = 0; row < set->n_rows; row++)
	{
		const Sample *sample = &set->rows[row];
		const float *values = sample->values;

		check_cancel();
		for (int32_t sensor = 0; sensor < network->shape.n_sensors; sensor++)
		{
			if (sample->present != NULL && !sample->present[sensor])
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
	int32_t *places = NEW_ZEROS(int32_t, schema_n_outputs(prior));

	for (int32_t k = 0; k < prior->n_labels; k++)
		places[k] = schema_label_index(schema, prior->labels[k]);
	return places;
}

static void
fit_grucm(Fit *fit)
{
	const Predictor *prior = fit->prior != NULL ? fit->prior->state : NULL;
	MemoryScope *scope = scope_enter();
	Network network = gru_network(gru_choose_shape(fit, prior != NULL ? &prior->network : NULL));
	const Recipe recipe = gru_choose_recipe(fit, &network);
	Random random = random_start(fit->seed, 0);

	host_require(network.n_parameters * sizeof(float), "the network");
	if (prior != NULL)
		gru_inherit(&network, &prior->network, output_places(fit->prior->schema, fit->set->schema),
		            prior->calibration);
	else
	{
		gru_initialize(&network, &random);
		silence_constant_sensors(&network, fit->set);
	}
	write_double(fit->out, gru_train(fit, &network, &recipe));
	gru_write_network(fit->out, &network);
	scope_leave(scope);
}

static void
load_grucm(Extractor *self, Reader *in)
{
	const double calibration = read_double(in);

	if (calibration < 0 || calibration > MAX_CALIBRATION)
		reader_fail(in, "its calibration is out of range");

	const Network network = gru_read_network(in, self->schema);

	self->state = gru_predictor(&network, calibration);
	self->n_features = network.n_features;
}

/* The predictor's own scratch, and then the frames. */
static size_t
scratch_size(const Extractor *self, int32_t length)
{
	const Predictor *predictor = self->state;
	const NetworkShape *shape = &predictor->network.shape;

	return gru_predictor_scratch(predictor) +
	       gru_frames_room(shape->n_sensors, length, shape->stride) * sizeof(float);
}

static void
transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const Predictor *predictor = self->state;
	const NetworkShape *shape = &predictor->network.shape;
	float *room = (float *) ((char *) scratch + gru_predictor_scratch(predictor));
	const Sample frames = gru_frames(sample, shape->n_sensors, shape->stride, room);

	gru_read_out(predictor, &frames, gru_first_bias(predictor, sample->present, scratch), scratch,
	             features);
}

static FeatureNote
describe_feature(const Extractor *self, int32_t feature)
{
	const Predictor *predictor = self->state;
	const NetworkShape *shape = &predictor->network.shape;
	const bool is_mean = shape->readout != READ_LAST && feature < shape->hidden;

	return (FeatureNote){format_text("GRU unit %d, %s", feature % shape->hidden + 1,
	                                 is_mean ? "mean over time" : "at the last step")};
}

static void
decide(const Extractor *self, const float *features, double *outputs)
{
	gru_decide(self->state, features, outputs);
}

const Method grucm_method = {
    .name = "grucm",
    .accepts_absent_channels = true,
    .refit = REFIT_FINE_TUNE,
    .options = gru_options,
    .paper_preset = gru_paper_preset,
    .fit = fit_grucm,
    .load = load_grucm,
    .scratch_size = scratch_size,
    .transform = transform,
    .describe_feature = describe_feature,
    .decide = decide,
    .explain = gru_explain,
};
