/*
 * recipe.c
 *	  What the options of grucm come to for a training set.
 */
#include "methods/grucm/recipe.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "heads/head.h"
#include "methods/grucm/frames.h"

/* Series of up to LONG_SERIES readings keep them all; longer ones come to about AUTO_FRAMES. */
#define LONG_SERIES 256
#define AUTO_FRAMES 64
#define WIDE_FRAMES 32 /* for the widest default network */

/* The network grows with the number of training values. */
#define TINY_SET 2500
#define SMALL_SET 10000
#define LARGE_SET 1000000

/* The maximum of very short vectors cannot tell sets of sensors apart. */
#define MIN_AUTO_EMBEDDING 8
#define MAX_AUTO_EMBEDDING 32

/* By default a fit aims at this many updates, within a range of epochs and a budget of work. */
#define WANTED_UPDATES 2500
#define MIN_WANTED_EPOCHS 8
#define MAX_WANTED_EPOCHS 150
#define WORK_BUDGET (0.45 * LONG_FIT_WORK)

/* The fewest epochs, whatever the work.  The lower limit applies once it gives ENOUGH_UPDATES. */
#define MIN_EPOCHS 5
#define MIN_LONG_EPOCHS 2
#define ENOUGH_UPDATES 6000

#define PEAK_RATE 1e-2
#define MIN_TUNING_RATE 2e-4
#define MAX_TUNING_RATE 5e-3
#define TUNING_SAMPLE_ROWS 500

#define MAX_AUTO_VALIDATION_ROWS 2000.0

const char *const gru_conditionings[] = {
    [CONDITION_GNN] = "gnn", [CONDITION_EMBEDDING] = "embedding", [CONDITION_NONE] = "none", NULL};
const char *const gru_readouts[] = {
    [READ_MEAN] = "mean", [READ_LAST] = "last", [READ_BOTH] = "both", NULL};

static int32_t
choice_or(Fit *fit, const char *name, const char *const *choices, int32_t automatic)
{
	for (int32_t i = 0; choices[i] != NULL && !option_is_auto(fit->options, name); i++)
		if (option_equals(fit->options, name, choices[i]))
			return i;
	write_setting(fit->chosen, name, (SettingValue) TEXT_VALUE(choices[automatic]));
	return automatic;
}

static NetworkShape
automatic_shape(const Fit *fit)
{
	const TrainingSet *set = fit->set;
	const int32_t n_sensors = set->schema->channels.count;
	const double length = training_set_median_length(set);
	const double n_values = length * n_sensors * set->n_rows;
	NetworkShape shape = {.stride = length > LONG_SERIES ? (int32_t) ceil(length / AUTO_FRAMES) : 1,
	                      .hidden = n_values < TINY_SET    ? 16
	                                : n_values < SMALL_SET ? 32
	                                                       : 64,
	                      .embedding = CLAMP(n_sensors / 2, MIN_AUTO_EMBEDDING, MAX_AUTO_EMBEDDING),
	                      .readout = set->targets == NULL ? READ_MEAN : READ_BOTH};

	/* A classifier with much to learn from spends its time better on more units than more steps. */
	if (n_values >= LARGE_SET && set->targets == NULL && option_is_auto(fit->options, "hidden"))
	{
		shape.hidden = 128;
		if (length > 3 * WIDE_FRAMES)
			shape.stride = (int32_t) ceil(length / WIDE_FRAMES);
	}
	return shape;
}

static void
require_unchanged(const char *name, int32_t wanted, int32_t fitted)
{
	if (wanted != fitted)
		raise_error(ERROR_PARAMETER, "Leave the option out, or fit a new model with mts_fit.",
		            "option \"%s\" cannot change in a refit, which fine-tunes the model's network",
		            name);
}

NetworkShape
gru_choose_shape(Fit *fit, const Network *prior)
{
	const Schema *schema = fit->set->schema;
	NetworkShape shape = prior != NULL ? prior->shape : automatic_shape(fit);

	if (schema->channels.count > GRU_MAX_SENSORS)
		raise_error(ERROR_LIMIT, "Keep fewer channels with mts_select, or use another method.",
		            "grucm takes at most %d sensors, but the rows have %d", GRU_MAX_SENSORS,
		            schema->channels.count);
	shape.n_sensors = schema->channels.count;
	shape.n_outputs = schema_n_outputs(schema);
	shape.stride = (int32_t) fit_choose_real(fit, "stride", shape.stride);
	shape.n_layers = option_int(fit->options, "layers");
	shape.hidden = (int32_t) fit_choose_real(fit, "hidden", shape.hidden);
	shape.embedding = (int32_t) fit_choose_real(fit, "embedding", shape.embedding);
	shape.conditioning = choice_or(fit, "conditioning", gru_conditionings, shape.conditioning);
	shape.readout = choice_or(fit, "readout", gru_readouts, shape.readout);
	if (prior != NULL)
	{
		require_unchanged("stride", shape.stride, prior->shape.stride);
		require_unchanged("layers", shape.n_layers, prior->shape.n_layers);
		require_unchanged("hidden", shape.hidden, prior->shape.hidden);
		require_unchanged("embedding", shape.embedding, prior->shape.embedding);
		require_unchanged("conditioning", shape.conditioning, prior->shape.conditioning);
		require_unchanged("readout", shape.readout, prior->shape.readout);
	}
	return shape;
}

double
gru_frame_work(const Network *network)
{
	/* A product is done forward, for its weights and, except on the readings, for its inputs. */
	return 3.0 * network->width *
	       (2.0 * network->layers[0].input.n_inputs +
	        3.0 * network->width * (2 * network->shape.n_layers - 1));
}

static double
affordable_epochs(const TrainingSet *set, const Network *network, int32_t batch_size)
{
	const double n_sensors = network->shape.n_sensors;
	double work = set->n_rows * n_sensors * n_sensors * network->node.width;

	for (int32_t row = 0; row < set->n_rows; row++)
		work += gru_frame_work(network) *
		        LESSER(gru_frame_count(set->rows[row].length, network->shape.stride),
		               MAX_EXAMPLE_FRAMES);

	const double wanted = CLAMP((double) WANTED_UPDATES * batch_size / set->n_rows,
	                            MIN_WANTED_EPOCHS, MAX_WANTED_EPOCHS);
	const double least =
	    CLAMP((double) ENOUGH_UPDATES * batch_size / set->n_rows, MIN_LONG_EPOCHS, MIN_EPOCHS);

	return round(CLAMP(WORK_BUDGET / work, least, wanted));
}

/* Few rows need small batches to get enough updates; large ones give threads more to share. */
static int32_t
automatic_batch_size(int32_t n_rows)
{
	return n_rows < 200 ? 8 : n_rows < 400 ? 16 : n_rows < 4000 ? 32 : 64;
}

/*
 * The share to hold out.  A small set has no rows to spare, and too few to validate on.
 * Fine-tuning needs them less, since it can keep the calibration of its prior.
 */
static double
automatic_validation(int32_t n_rows, bool tuning)
{
	if (n_rows < (tuning ? 200 : 20))
		return 0;
	return n_rows < 200 ? 0.2 : LESSER(0.1, MAX_AUTO_VALIDATION_ROWS / n_rows);
}

/*
 * A network can recognise a machine by the exact levels of its sensors, and so memorise the targets
 * of its overlapping windows.  Shifting each sensor by about its noise prevents that.
 */
static const double *
sensor_shifts(const Fit *fit, double jitter)
{
	if (jitter == 0)
		return NULL;

	Random random = random_start(fit->seed, 2);
	double *shifts = gru_sensor_noise(fit->set, &random);

	for (int32_t sensor = 0; sensor < fit->set->schema->channels.count; sensor++)
		shifts[sensor] *= jitter;
	return shifts;
}

/*
 * Large steps on a few rows make a good network forget, and small ones cannot teach it a new label.
 * So the rate follows the prior's share of wrong labels, or its mean squared error.
 */
static double
tuning_rate(const Fit *fit)
{
	const Extractor *prior = fit->prior;
	const TrainingSet sample = training_set_sample(fit->set, TUNING_SAMPLE_ROWS, fit->seed);
	const int32_t n_outputs = schema_n_outputs(prior->schema);
	float *features = NEW_ARRAY((size_t) sample.n_rows * prior->n_features, float);
	double *outputs = NEW_ARRAY(n_outputs, double);
	double error = 0;

	extractor_transform_rows(prior, sample.rows, sample.n_rows, features);
	for (int64_t row = 0; row < sample.n_rows; row++)
	{
		prior->method->head->decide(prior->state, features + row * prior->n_features, outputs);
		if (sample.targets != NULL)
			error += pow(outputs[0] - sample.targets[row], 2);
		else
			error += strcmp(prior->schema->labels[index_of_max(outputs, n_outputs)],
			                sample.schema->labels[sample.classes[row]]) != 0;
	}
	return CLAMP(MAX_TUNING_RATE * error / sample.n_rows, MIN_TUNING_RATE, MAX_TUNING_RATE);
}

GruRecipe
gru_choose_recipe(Fit *fit, const Network *network)
{
	const TrainingSet *set = fit->set;
	const bool tuning = fit->prior != NULL;
	GruRecipe recipe = {
	    .one_set_batches = option_bool(fit->options, "one_set_batches"),
	    .one_cycle = option_equals(fit->options, "schedule", "one_cycle"),
	    .vector_rate = option_real(fit->options, "vector_rate"),
	    .weight_decay = option_real(fit->options, "weight_decay"),
	    .validation = fit_choose_real(fit, "validation", automatic_validation(set->n_rows, tuning)),
	    .trim = fit_choose_real(fit, "trim", set->targets == NULL ? 0.6 : 0),
	    .noise = {option_real(fit->options, "hide"), option_real(fit->options, "dropout"),
	              option_real(fit->options, "label_smoothing")}};

	recipe.noise.shifts =
	    sensor_shifts(fit, fit_choose_real(fit, "jitter", set->targets == NULL ? 0 : 1.5));
	if (!recipe.one_cycle)
	{
		recipe.batch_size = fit_choose_int(fit, "batch_size", tuning ? 32 : 64);
		recipe.epochs = (int32_t) fit_choose_real(fit, "epochs", tuning ? 50 : 150);
		recipe.learning_rate = fit_choose_real(fit, "learning_rate", 1e-4);
		return recipe;
	}
	recipe.batch_size = fit_choose_int(fit, "batch_size", automatic_batch_size(set->n_rows));

	const double epochs = affordable_epochs(set, network, recipe.batch_size);

	recipe.epochs = (int32_t) fit_choose_real(fit, "epochs", tuning ? ceil(epochs / 3) : epochs);
	recipe.learning_rate =
	    fit_choose_real(fit, "learning_rate", tuning ? tuning_rate(fit) : PEAK_RATE);
	return recipe;
}
