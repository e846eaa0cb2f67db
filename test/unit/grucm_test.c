/*
 * grucm_test.c
 *	  GRU-CM against a plain reference in doubles, and its gradients against finite differences.
 */
#include "support.h"

#include "heads/calibrate.h"
#include "methods/grucm/backprop.h"
#include "methods/grucm/batches.h"
#include "methods/grucm/frames.h"
#include "methods/grucm/matrix_kernels.h"
#include "methods/grucm/predictor.h"

#define N_EXAMPLES 10 /* a group and a part of one */

static Network
random_network(NetworkShape shape, double gain, Random *random)
{
	Network network = gru_network(shape);

	gru_initialize(&network, random);
	for (int32_t i = 0; i < shape.hidden; i++)
		for (int32_t k = 0; k < shape.n_outputs; k++)
			network.parameters[network.output.weights + (int64_t) i * network.output.width + k] =
			    (float) (2 * random_normal(random) / sqrt(shape.hidden));
	for (int64_t i = 0; i < network.n_parameters; i++)
		network.parameters[i] *= (float) gain;

	const Affine *const biased[] = {&network.terms,          &network.node,
	                                &network.context,        &network.dense,
	                                &network.output,         &network.layers[0].input,
	                                &network.layers[1].input};

	for (int32_t m = 0; m < COUNT_OF(biased); m++)
		for (int32_t j = 0; j < biased[m]->width; j++)
			if (j % round_up(biased[m]->part_size, MAX_LANES) < biased[m]->part_size)
				network.parameters[biased[m]->bias + j] = (float) (0.2 * random_normal(random));
	return network;
}

/* Frames in which each sensor is absent with the given chance. */
static Sample
random_frames(const NetworkShape *shape, int32_t length, double absent, Random *random)
{
	bool *present = NEW_ARRAY(shape->n_sensors, bool);
	Sample frames = {NULL, length, absent > 0 ? present : NULL};

	for (int32_t sensor = 0; sensor < shape->n_sensors; sensor++)
		present[sensor] = random_uniform(random) >= absent;
	present[random_below(random, shape->n_sensors)] = true;

	const int32_t count =
	    sample_count_channels(&frames, shape->n_sensors) * gru_frame_size(shape->stride) * length;
	float *values = NEW_ARRAY(count, float);

	for (int32_t i = 0; i < count; i++)
		values[i] = (float) random_normal(random);
	frames.values = values;
	return frames;
}

/* One part of x W + b. */
static double *
affine(const Network *network, const Affine *map, int64_t part, const double *x)
{
	const float *parameters = network->parameters + part * round_up(map->part_size, MAX_LANES);
	double *y = NEW_ARRAY(map->part_size, double);

	for (int32_t j = 0; j < map->part_size; j++)
		y[j] = parameters[map->bias + j];
	for (int64_t i = 0; i < map->n_inputs; i++)
		for (int32_t j = 0; j < map->part_size; j++)
			y[j] += x[i] * parameters[map->weights + i * map->width + j];
	return y;
}

static double
leaky(double x)
{
	return x > 0 ? x : LEAK * x;
}

static double
sigmoid(double x)
{
	return 1 / (1 + exp(-x));
}

static double *
sensor_vector(const Network *network, int64_t sensor)
{
	double *vector = NEW_ARRAY(network->shape.embedding, double);

	for (int32_t i = 0; i < network->shape.embedding; i++)
		vector[i] =
		    network->parameters[network->vectors.weights + sensor * network->vectors.width + i];
	return vector;
}

static double *
reference_node(const Network *network, const bool *present, int32_t sensor)
{
	const NetworkShape *shape = &network->shape;
	const double *vector = sensor_vector(network, sensor);
	const double *own = affine(network, &network->terms, 0, vector);
	double *edges = NEW_ZEROS(shape->embedding, double);

	for (int32_t other = 0; other < shape->n_sensors; other++)
		if (other != sensor && (present == NULL || present[other]))
		{
			const double *term = affine(network, &network->terms, 1, sensor_vector(network, other));

			for (int32_t i = 0; i < shape->embedding; i++)
				edges[i] += leaky(own[i] + term[i]) / shape->n_sensors;
		}

	double *node = affine(network, &network->terms, 2, vector);
	const double *from_edges = affine(network, &network->node, 0, edges);

	for (int32_t i = 0; i < shape->embedding; i++)
		node[i] = leaky(node[i] + from_edges[i]);
	return node;
}

static double *
reference_context(const Network *network, const bool *present)
{
	double *context = NULL;

	for (int32_t sensor = 0; sensor < network->shape.n_sensors; sensor++)
		if (present == NULL || present[sensor])
		{
			double *node = network->shape.conditioning == CONDITION_GNN
			                   ? reference_node(network, present, sensor)
			                   : sensor_vector(network, sensor);

			for (int32_t i = 0; i < network->shape.embedding && context != NULL; i++)
				node[i] = fmax(node[i], context[i]);
			context = node;
		}
	return context;
}

static void
reference_step(const Network *network, int32_t layer, const double *input, const double *context,
               double *state)
{
	double *x[3];
	double *h[3];

	for (int32_t part = 0; part < 3; part++)
	{
		x[part] = affine(network, &network->layers[layer].input, part, input);
		h[part] = affine(network, &network->layers[layer].recurrent, part, state);
		if (layer == 0 && context != NULL)
		{
			const double *extra = affine(network, &network->context, part, context);

			for (int32_t j = 0; j < network->shape.hidden; j++)
				x[part][j] += extra[j];
		}
	}
	for (int32_t j = 0; j < network->shape.hidden; j++)
	{
		const double update = sigmoid(x[2][j] + h[1][j]);
		const double candidate = tanh(x[0][j] + sigmoid(x[1][j] + h[0][j]) * h[2][j]);

		state[j] = (1 - update) * candidate + update * state[j];
	}
}

static void
reference_outputs(const Network *network, const Sample *frames, double *outputs)
{
	const NetworkShape *shape = &network->shape;
	const int32_t n_inputs = network->layers[0].input.n_inputs;
	const int64_t hidden = shape->hidden;
	MemoryScope *scope = scope_enter();
	const double *context =
	    shape->conditioning == CONDITION_NONE ? NULL : reference_context(network, frames->present);
	double *input = NEW_ZEROS(n_inputs, double);
	double *states = NEW_ZEROS(shape->n_layers * hidden, double);
	double *features = NEW_ZEROS(2 * hidden, double);

	for (int32_t step = 0; step < frames->length; step++)
	{
		for (int32_t i = 0, stored = 0; i < n_inputs; i++)
			if (frames->present == NULL || frames->present[i / gru_frame_size(shape->stride)])
				input[i] = frames->values[stored++ * frames->length + step];
		for (int32_t layer = 0; layer < shape->n_layers; layer++)
			reference_step(network, layer, layer == 0 ? input : states + (layer - 1) * hidden,
			               context, states + layer * hidden);
		for (int32_t j = 0; j < hidden; j++)
		{
			features[hidden + j] = states[(shape->n_layers - 1) * hidden + j];
			features[j] += features[hidden + j] / frames->length;
		}
	}

	double *dense =
	    affine(network, &network->dense, 0, features + (shape->readout == READ_LAST ? hidden : 0));

	for (int32_t j = 0; j < hidden; j++)
		dense[j] = fmax(dense[j], 0);
	memcpy(outputs, affine(network, &network->output, 0, dense), shape->n_outputs * sizeof(double));
	scope_leave(scope);
}

static void
check_prediction(const Predictor *predictor, const Sample *frames)
{
	const int32_t n_outputs = predictor->network.shape.n_outputs;
	const size_t size = gru_predictor_scratch(predictor);
	void *scratch = memset(NEW_ALIGNED(size, char), 0xff, size);
	float *features = NEW_ARRAY(predictor->network.n_features, float);
	double *actual = NEW_ARRAY(n_outputs, double);
	double *expected = NEW_ARRAY(n_outputs, double);

	gru_read_out(predictor, frames, gru_first_bias(predictor, frames->present, scratch), scratch,
	             features);
	gru_decide(predictor, features, actual);
	reference_outputs(&predictor->network, frames, expected);
	softmax(actual, n_outputs);
	softmax(expected, n_outputs);
	for (int32_t k = 0; k < n_outputs; k++)
		assert_close(actual[k], expected[k], 0.001);
}

static void
prediction_matches_the_reference(void **state)
{
	static const struct
	{
		NetworkShape shape;
		int32_t length;
	} cases[] = {
	    {{45, 19, 1, 1, 64, 22, CONDITION_GNN, READ_BOTH}, 125},
	    {{5, 3, 1, 3, 128, 2, CONDITION_GNN, READ_LAST}, 11},
	    {{3, 2, 4, 2, 17, 18, CONDITION_EMBEDDING, READ_MEAN}, 129},
	    {{1, 2, 1, 2, 3, 1, CONDITION_GNN, READ_LAST}, 64},
	    {{2, 17, 1, 1, 80, 1, CONDITION_NONE, READ_BOTH}, 1},
	};
	Random random = random_start(1, 0);

	for (int32_t i = 0; i < COUNT_OF(cases); i++)
	{
		const Network network = random_network(cases[i].shape, 2, &random);
		const Predictor *predictor = gru_predictor(&network, 1);

		/* All, most and few of the sensors each have their own way to the conditioning vector. */
		for (int32_t level = 0; level < 3; level++)
		{
			const Sample frames =
			    random_frames(&network.shape, cases[i].length, 0.35 * level, &random);

			check_prediction(predictor, &frames);
		}
	}
}

/* States of 1 meet weights that are all equal, which gives the largest integer sums. */
static void
integer_sums_do_not_overflow(void **state)
{
	Random random = random_start(2, 0);
	const Network network =
	    random_network((NetworkShape){1, 2, 1, 1, 200, 1, CONDITION_NONE, READ_LAST}, 1, &random);
	const GruLayer *layer = &network.layers[0];
	const Sample frames = random_frames(&network.shape, 3, 0, &random);

	for (int64_t j = 0; j < 200; j++)
	{
		network.parameters[layer->input.bias + j] = 10;
		network.parameters[layer->recurrent.bias + network.width + j] = -20;
		for (int64_t i = 0; i < 200; i++)
			network.parameters[layer->recurrent.weights + i * layer->recurrent.width +
			                   2 * (int64_t) network.width + j] = 5;
	}
	check_prediction(gru_predictor(&network, 1), &frames);
}

typedef struct Trial
{
	Network network;
	Backprop backprop;
	GruExample examples[N_EXAMPLES];
	void *scratch;
	float *gradient;
} Trial;

/* The lengths differ, and one reaches into a second block of steps. */
static Trial *
start_trial(NetworkShape shape, uint64_t seed)
{
	Trial *trial = NEW(Trial);
	Random random = random_start(seed, 0);
	const int32_t max_length = 18;

	trial->network = random_network(shape, 1.5, &random);

	const size_t size = gru_backprop_scratch(&trial->network, max_length);

	trial->backprop = gru_backprop(&trial->network, max_length);
	trial->scratch = memset(NEW_ALIGNED(size, char), 0xff, size);
	trial->gradient = NEW_ALIGNED(trial->network.n_parameters, float);
	for (int32_t i = 0; i < N_EXAMPLES; i++)
	{
		Sample *frames = NEW(Sample);
		const GruTarget truth = {shape.n_outputs > 1 ? i % shape.n_outputs : -1,
		                         random_normal(&random)};

		*frames = random_frames(&shape, i == 3 ? max_length : 1 + i % 4, 0.2 * (i % 3), &random);
		trial->examples[i] =
		    (GruExample){frames, 0, frames->length, truth, random_start(seed, i + 1)};
	}
	return trial;
}

static double
reference_loss(Trial *trial)
{
	double loss = 0;

	for (int32_t i = 0; i < N_EXAMPLES; i++)
	{
		const GruTarget truth = trial->examples[i].truth;
		double outputs[4];

		reference_outputs(&trial->network, trial->examples[i].frames, outputs);
		if (truth.label >= 0)
			softmax(outputs, trial->network.shape.n_outputs);
		loss += truth.label >= 0 ? -log(outputs[truth.label]) : pow(outputs[0] - truth.target, 2);
	}
	return loss;
}

/* The noise is drawn from the examples' own seeds, so it is the same each time. */
static double
noisy_loss(Trial *trial)
{
	gru_backprop_refresh(&trial->backprop);
	return gru_gradient(&trial->backprop,
	                    &(GruNoise){0.5, 0.3, 0.1, (double[]){0.1, 0.2, 0.3, 0.4, 0.5}},
	                    trial->examples, N_EXAMPLES, trial->scratch, trial->gradient);
}

/* Compares slopes in a random direction among the parameters from first to end - 1. */
static void
check_slope(Trial *trial, double (*loss)(Trial *), const float *gradient, int64_t first,
            int64_t end, double step, double tolerance)
{
	float *parameters = trial->network.parameters;
	const float *saved = mem_copy(parameters, end, sizeof(float));
	double expected = 0;
	double actual = 0;
	double size = 0;

	for (int32_t sign = -1; sign <= 1; sign += 2)
	{
		Random random = random_start(first, 0);

		/* The zeros are padding. */
		for (int64_t i = first; i < end; i++)
		{
			parameters[i] += (float) (sign * step * random_normal(&random) * (saved[i] != 0));
			actual += sign * ((double) parameters[i] - saved[i]) * gradient[i];
			size += pow(step * gradient[i], 2);
		}
		expected += sign * loss(trial);
		memcpy(parameters, saved, end * sizeof(float));
	}
	assert_true(size > 0);
	assert_close(actual, expected, tolerance * sqrt(size));
}

static void
every_gradient_matches_finite_differences(void **state)
{
	static const NetworkShape shapes[] = {
	    {5, 3, 1, 2, 5, 3, CONDITION_GNN, READ_BOTH},
	    {3, 1, 2, 1, 18, 17, CONDITION_GNN, READ_LAST},
	    {4, 2, 1, 3, 4, 2, CONDITION_EMBEDDING, READ_MEAN},
	    {2, 1, 1, 1, 3, 1, CONDITION_NONE, READ_MEAN},
	};

	for (int32_t i = 0; i < COUNT_OF(shapes); i++)
	{
		Trial *trial = start_trial(shapes[i], i);
		const Network *n = &trial->network;
		const Affine maps[] = {n->vectors,
		                       n->terms,
		                       n->node,
		                       n->context,
		                       n->layers[0].input,
		                       n->layers[0].recurrent,
		                       n->layers[1].input,
		                       n->layers[1].recurrent,
		                       n->layers[2].input,
		                       n->layers[2].recurrent,
		                       n->dense,
		                       n->output};

		assert_close(gru_gradient(&trial->backprop, &(GruNoise){0}, trial->examples, N_EXAMPLES,
		                          trial->scratch, trial->gradient),
		             reference_loss(trial), 1e-3);
		for (int32_t m = 0; m < COUNT_OF(maps); m++)
		{
			if (maps[m].width > 0)
				check_slope(trial, reference_loss, trial->gradient, maps[m].weights, maps[m].bias,
				            1e-5, 2e-3);
			if (maps[m].width > 0 && m > 0)
				check_slope(trial, reference_loss, trial->gradient, maps[m].bias,
				            maps[m].bias + maps[m].width, 1e-5, 2e-3);
		}
	}
}

static void
gradients_hold_under_noise(void **state)
{
	Trial *trial = start_trial((NetworkShape){5, 3, 2, 2, 6, 3, CONDITION_GNN, READ_BOTH}, 7);
	const Network *network = &trial->network;
	const int64_t cuts[] = {0, network->layers[0].input.weights, network->layers[1].input.weights,
	                        network->dense.weights, network->n_parameters};

	assert_true(fabs(noisy_loss(trial) - reference_loss(trial)) > 0.01);

	const float *gradient = mem_copy(trial->gradient, network->n_parameters, sizeof(float));

	for (int32_t i = 1; i < COUNT_OF(cuts); i++)
		check_slope(trial, noisy_loss, gradient, cuts[i - 1], cuts[i], 1e-3, 0.03);
}

static void
longer_neighbors_change_no_output(void **state)
{
	Trial *trial = start_trial((NetworkShape){4, 3, 1, 2, 7, 2, CONDITION_GNN, READ_BOTH}, 8);
	double together[N_EXAMPLES][3];
	double alone[3];

	gru_evaluate(&trial->backprop, trial->examples, N_EXAMPLES, trial->scratch, together[0]);
	for (int32_t i = 0; i < N_EXAMPLES; i++)
	{
		gru_evaluate(&trial->backprop, &trial->examples[i], 1, trial->scratch, alone);
		assert_memory_equal(alone, together[i], sizeof(alone));
	}
}

/* So many sensors sum their edges, and multiply their readings, in other ways. */
static void
a_wide_network_matches_the_reference(void **state)
{
	Trial *trial = start_trial((NetworkShape){240, 3, 2, 1, 40, 3, CONDITION_GNN, READ_BOTH}, 9);
	double actual[N_EXAMPLES][3];
	double expected[3];

	gru_evaluate(&trial->backprop, trial->examples, N_EXAMPLES, trial->scratch, actual[0]);
	for (int32_t i = 2; i < 5; i++)
	{
		reference_outputs(&trial->network, trial->examples[i].frames, expected);
		for (int32_t k = 0; k < 3; k++)
			assert_close(actual[i][k], expected[k], 1e-3);
	}
}

static void
a_run_can_be_resumed(void **state)
{
	const NetworkShape shape = {4, 3, 1, 2, 7, 2, CONDITION_GNN, READ_BOTH};
	Random random = random_start(10, 0);
	const Network network = random_network(shape, 1.5, &random);
	const Predictor *predictor = gru_predictor(&network, 1);
	const Sample frames = random_frames(&shape, 100, 0, &random);
	void *scratch = NEW_ALIGNED(gru_predictor_scratch(predictor), char);
	void *memory = NEW_ALIGNED(gru_memory_size(predictor), char);
	float whole[14];
	float resumed[14];

	gru_advance(predictor, &frames, 0, 97, predictor->full_bias, scratch, memory);
	gru_read_out(predictor, &frames, predictor->full_bias, scratch, whole);
	gru_advance(predictor, &frames, 97, 100, predictor->full_bias, scratch, memory);
	gru_memory_features(predictor, memory, 100, resumed);
	for (int32_t i = 0; i < COUNT_OF(whole); i++)
		assert_close(resumed[i], whole[i], 1e-5);
}

static void
frames_give_level_size_and_speed(void **state)
{
	static const float readings[] = {1, 3, 5, 0, 4, 0, 4};
	static const double expected[] = {3, 2, 1.277886, M_SQRT2, M_SQRT2, 2};
	float room[6];
	const Sample frames = gru_frames(&(Sample){readings, 7, (bool[]){false, true}}, 2, 4, room);

	assert_int_equal(frames.length, 2);
	assert_int_equal(gru_frames_room(1, 7, 4), COUNT_OF(room));
	for (int32_t i = 0; i < COUNT_OF(expected); i++)
		assert_close(frames.values[i], expected[i], 1e-6);
}

static void
frames_need_not_be_stored(void **state)
{
	Trial *trial = start_trial((NetworkShape){4, 3, 3, 1, 7, 2, CONDITION_GNN, READ_BOTH}, 9);
	Random random = random_start(9, 0);
	const Sample readings = random_frames(&(NetworkShape){4, .stride = 1}, 61, 0.4, &random);
	const Sample frames = gru_frames(&readings, 4, 3, NEW_ARRAY(gru_frames_room(4, 61, 3), float));
	const GruExample examples[] = {{&frames, 2, 18}, {&readings, 2, 18, .raw = true}};
	double outputs[2][3];

	gru_evaluate(&trial->backprop, examples, 2, trial->scratch, outputs[0]);
	assert_memory_equal(outputs[0], outputs[1], sizeof(outputs[0]));
}

static void
batches_hold_each_row_once(void **state)
{
	static const bool sets[3][2] = {{true, false}, {false, true}, {true, true}};
	Sample samples[101];
	const TrainingSet set = {&(Schema){.channels = {2}}, COUNT_OF(samples), samples};
	Random random = random_start(9, 0);
	const RowList all = {set.n_rows, random_permutation(&random, set.n_rows)};

	for (int32_t row = 0; row < set.n_rows; row++)
		samples[row] = (Sample){.present = sets[row % 3]};
	for (int32_t size = 1; size <= 40; size++)
		for (int32_t one_set = 0; one_set < 2; one_set++)
		{
			const Batches dealt = gru_batches(
			    &set, all, &(GruRecipe){.batch_size = size, .one_set_batches = one_set}, &random);
			int32_t uses[COUNT_OF(samples)] = {0};

			for (const RowList *batch = dealt.batches; batch < dealt.batches + dealt.count; batch++)
			{
				assert_in_range(batch->count, 1, size);
				for (int32_t i = 0; i < batch->count; i++)
				{
					uses[batch->rows[i]]++;
					assert_true(!one_set || batch->rows[i] % 3 == batch->rows[0] % 3);
				}
			}
			for (int32_t row = 0; row < set.n_rows; row++)
				assert_int_equal(uses[row], 1);
		}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(prediction_matches_the_reference),
	    cmocka_unit_test(integer_sums_do_not_overflow),
	    cmocka_unit_test(every_gradient_matches_finite_differences),
	    cmocka_unit_test(gradients_hold_under_noise),
	    cmocka_unit_test(longer_neighbors_change_no_output),
	    cmocka_unit_test(a_wide_network_matches_the_reference),
	    cmocka_unit_test(a_run_can_be_resumed),
	    cmocka_unit_test(frames_give_level_size_and_speed),
	    cmocka_unit_test(frames_need_not_be_stored),
	    cmocka_unit_test(batches_hold_each_row_once),
	};

	return RUN_TESTS(tests);
}
