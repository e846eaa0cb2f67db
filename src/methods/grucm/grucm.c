/*
 * grucm.c
 *	  GRU-CM: a GRU with a conditioning module, for series that have different sensors.
 *
 * An absent sensor reads as its training mean, and a graph network over the sensors that are
 * present tells the GRU which readings are real.  See Gupta, Narwariya, Malhotra, Vig and Shroff,
 * "Handling Variable-Dimensional Time Series with Graph Neural Networks", arXiv 2007.00411.
 *
 * network.h has the model, and conditioning.c its graph network.  recipe.c settles the options that
 * are "auto", start.c sets the first parameters, train.c runs the epochs, optimizer.c a batch, and
 * backprop.c its gradient.  predictor.c runs the result, and describe.c puts it into words.
 */
#include "methods/grucm/grucm.h"

#include "base/memory.h"
#include "heads/head.h"
#include "methods/grucm/frames.h"
#include "methods/grucm/predictor.h"
#include "methods/grucm/train.h"

#define MAX_CALIBRATION 1e6

static const char *const schedules[] = {"one_cycle", "constant", NULL};

static const OptionSpec options[] = {
    {"conditioning", OPTION_CHOICE, TEXT_VALUE("gnn"),
     "How the GRU is told which sensors are present.", .choices = gru_conditionings},
    {"layers", OPTION_INTEGER, NUMBER_VALUE(1), "Layers of the GRU.", 1, GRU_MAX_LAYERS},
    {"hidden", OPTION_INTEGER, AUTO_VALUE, "Units in a layer.", 1, GRU_MAX_HIDDEN},
    {"embedding", OPTION_INTEGER, AUTO_VALUE, "Length of a sensor's vector.", 1, GRU_MAX_EMBEDDING},
    {"stride", OPTION_INTEGER, AUTO_VALUE, "Readings that are summed up in one step of the GRU.", 1,
     GRU_MAX_STRIDE},
    {"readout", OPTION_CHOICE, AUTO_VALUE,
     "What the answer is read from: the mean state over time, the last state, or both.",
     .choices = gru_readouts},
    {"epochs", OPTION_INTEGER, AUTO_VALUE, "The most passes over the rows.", 1, 10000},
    {"batch_size", OPTION_INTEGER, AUTO_VALUE, "Rows in one update.", 1, 4096},
    {"one_set_batches", OPTION_BOOLEAN, BOOLEAN_VALUE(false),
     "Whether a batch holds only rows with the same sensors."},
    {"schedule", OPTION_CHOICE, TEXT_VALUE("one_cycle"),
     "How the learning rate changes; constant also selects the paper's epochs, batch size and "
     "rate.",
     .choices = schedules},
    {"learning_rate", OPTION_REAL, AUTO_VALUE, "Adam's learning rate, at its peak.", 1e-8, 1000},
    {"vector_rate", OPTION_REAL, NUMBER_VALUE(0),
     "Rate of plain gradient descent for the sensors' vectors; 0 leaves them to Adam.", 0, 1},
    {"weight_decay", OPTION_REAL, NUMBER_VALUE(0.15), "Pull of the weights towards zero.", 0, 1},
    {"validation", OPTION_REAL, AUTO_VALUE,
     "Share of rows held out for early stopping and calibration.", 0, 0.5},
    {"hide", OPTION_REAL, NUMBER_VALUE(0.6),
     "Greatest share of a training row's sensors that is hidden at random.", 0, 1},
    {"trim", OPTION_REAL, AUTO_VALUE,
     "Greatest share of a training row's steps that is cut off at random.", 0, 0.9},
    {"jitter", OPTION_REAL, AUTO_VALUE,
     "Size of a random shift of each sensor in training, as a multiple of its noise.", 0, 10},
    {"dropout", OPTION_REAL, NUMBER_VALUE(0.1),
     "Share of each layer's outputs that is dropped in training.", 0, 0.9},
    {"label_smoothing", OPTION_REAL, NUMBER_VALUE(0.05),
     "Share of each training label that is spread over all labels.", 0, 0.5},
    {"regimes", OPTION_BOOLEAN, BOOLEAN_VALUE(true),
     "Scales readings within operating regimes, if there are any and that helps."},
    {NULL},
};

static const Setting paper_preset[] = {
    {"regimes", BOOLEAN_VALUE(false)},
    {"layers", NUMBER_VALUE(3)},
    {"hidden", NUMBER_VALUE(128)},
    {"stride", NUMBER_VALUE(1)},
    {"readout", TEXT_VALUE("last")},
    {"one_set_batches", BOOLEAN_VALUE(true)},
    {"schedule", TEXT_VALUE("constant")},
    {"vector_rate", NUMBER_VALUE(5e-4)},
    {"weight_decay", NUMBER_VALUE(0)},
    {"hide", NUMBER_VALUE(0)},
    {"trim", NUMBER_VALUE(0)},
    {"jitter", NUMBER_VALUE(0)},
    {"dropout", NUMBER_VALUE(0.2)},
    {"label_smoothing", NUMBER_VALUE(0)},
    {NULL},
};

/* Stored: the calibration factor, and the network. */
static void
grucm_fit(Fit *fit)
{
	const Predictor *prior = fit->prior != NULL ? fit->prior->state : NULL;
	Network network = gru_network(gru_choose_shape(fit, prior != NULL ? &prior->network : NULL));
	const GruRecipe recipe = gru_choose_recipe(fit, &network);

	gru_start_parameters(&network, fit);
	write_double(fit->out, gru_train(fit, &network, &recipe));
	gru_write_network(fit->out, &network);
}

static void
grucm_load(Extractor *self, Reader *in)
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
grucm_scratch_size(const Extractor *self, int32_t length)
{
	const Predictor *predictor = self->state;
	const NetworkShape *shape = &predictor->network.shape;

	return gru_predictor_scratch(predictor) +
	       gru_frames_room(shape->n_sensors, length, shape->stride) * sizeof(float);
}

static void
grucm_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const Predictor *predictor = self->state;
	const NetworkShape *shape = &predictor->network.shape;
	float *room = (float *) ((char *) scratch + gru_predictor_scratch(predictor));
	const Sample frames = gru_frames(sample, shape->n_sensors, shape->stride, room);

	gru_read_out(predictor, &frames, gru_first_bias(predictor, sample->present, scratch), scratch,
	             features);
}

/* The output network is trained with the GRU, and is stored with it. */
static void
network_head_fit(Fit *fit, const Extractor *extractor, Writer *out)
{
}

static const void *
network_head_load(const Extractor *extractor, Reader *in)
{
	return extractor->state;
}

static void
network_head_decide(const void *predictor, const float *features, double *outputs)
{
	gru_decide(predictor, features, outputs);
}

static const HeadType network_head = {"network", network_head_fit, network_head_load,
                                      network_head_decide, .additive = true};

const Method grucm_method = {
    .name = "grucm",
    .input = {.accepts_absent_channels = true},
    .refit = REFIT_FINE_TUNE,
    .options = options,
    .paper_preset = paper_preset,
    .head = &network_head,
    .fit = grucm_fit,
    .load = grucm_load,
    .scratch_size = grucm_scratch_size,
    .transform = grucm_transform,
    .describe_feature = grucm_describe_feature,
    .explain = grucm_explain,
};
