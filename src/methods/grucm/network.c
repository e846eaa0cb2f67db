/*
 * network.c
 *	  Lays out, initializes and stores the parameters of a GRU-CM.
 */
#include "methods/grucm/network.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "methods/grucm/frames.h"
#include "methods/grucm/matrix_kernels.h"

/* Update gates start with biases up to this, so that units remember for different times. */
#define MAX_UPDATE_BIAS 2.0

static Affine
add_affine(Network *network, int32_t n_inputs, int32_t n_parts, int32_t part_size)
{
	const int32_t width = n_parts * (int32_t) round_up(part_size, MAX_LANES);
	const int64_t weights = network->n_parameters;
	const int64_t bias = weights + round_up(n_inputs, PRODUCT_ROWS) * width;

	network->n_parameters = bias + width;
	return (Affine){n_inputs, part_size, width, weights, bias};
}

Network
gru_network(NetworkShape shape)
{
	Network network = {.shape = shape,
	                   .width = (int32_t) round_up(shape.hidden, MAX_LANES),
	                   .n_features = shape.hidden * (shape.readout == READ_BOTH ? 2 : 1)};
	int32_t n_inputs = shape.n_sensors * gru_frame_size(shape.stride);

	if (shape.conditioning != CONDITION_NONE)
	{
		network.vectors = add_affine(&network, shape.n_sensors, 1, shape.embedding);
		network.context = add_affine(&network, shape.embedding, 3, shape.hidden);
	}
	if (shape.conditioning == CONDITION_GNN)
	{
		network.terms = add_affine(&network, shape.embedding, 3, shape.embedding);
		network.node = add_affine(&network, shape.embedding, 1, shape.embedding);
	}
	for (int32_t i = 0; i < shape.n_layers; i++)
	{
		network.layers[i].input = add_affine(&network, n_inputs, 3, shape.hidden);
		network.layers[i].recurrent = add_affine(&network, shape.hidden, 3, shape.hidden);
		n_inputs = shape.hidden;
	}
	network.dense = add_affine(&network, network.n_features, 1, shape.hidden);
	network.output = add_affine(&network, shape.hidden, 1, shape.n_outputs);
	return network;
}

/* Draws the weights uniformly from -bound to bound. */
static void
draw_weights(Network *network, const Affine *map, double bound, Random *random)
{
	const int64_t padded = round_up(map->part_size, MAX_LANES);
	float *weights = network->parameters + map->weights;

	for (int64_t part = 0; part < (int64_t) map->n_inputs * map->width; part += padded)
		for (int32_t i = 0; i < map->part_size; i++)
			weights[part + i] = (float) (bound * (2 * random_uniform(random) - 1));
	check_cancel();
}

void
gru_initialize(Network *network, Random *random)
{
	const NetworkShape *shape = &network->shape;

	network->parameters = NEW_ALIGNED(network->n_parameters, float);
	draw_weights(network, &network->vectors, 1, random);
	draw_weights(network, &network->terms, 1 / sqrt(shape->embedding), random);
	draw_weights(network, &network->node, 1 / sqrt(shape->embedding), random);
	draw_weights(network, &network->context, 1.0 / shape->embedding, random);
	for (int32_t i = 0; i < shape->n_layers; i++)
	{
		const GruLayer *layer = &network->layers[i];
		float *update_bias = network->parameters + layer->recurrent.bias + network->width;

		draw_weights(network, &layer->input, 1 / sqrt(layer->input.n_inputs), random);
		draw_weights(network, &layer->recurrent, 1 / sqrt(shape->hidden), random);
		for (int32_t unit = 0; unit < shape->hidden; unit++)
			update_bias[unit] = (float) (MAX_UPDATE_BIAS * random_uniform(random));
	}
	draw_weights(network, &network->dense, sqrt(6.0 / network->n_features), random);
}

void
gru_inherit(Network *network, const Network *prior, const int32_t *places, double factor)
{
	const Affine *from = &prior->output;
	const Affine *to = &network->output;

	/* The output map comes last, and nothing before it depends on the number of outputs. */
	network->parameters = NEW_ALIGNED(network->n_parameters, float);
	memcpy(network->parameters, prior->parameters, from->weights * sizeof(float));
	for (int32_t k = 0; k < prior->shape.n_outputs; k++)
	{
		for (int64_t i = 0; i < from->n_inputs; i++)
			network->parameters[to->weights + i * to->width + places[k]] =
			    gru_bounded(factor * prior->parameters[from->weights + i * from->width + k]);
		network->parameters[to->bias + places[k]] =
		    gru_bounded(factor * prior->parameters[from->bias + k]);
	}
}

/* Where the stored parameters go to or come from.  With neither, they are only counted. */
typedef struct Transfer
{
	Writer *out;
	const uint8_t *stored;
	int64_t count;
} Transfer;

static void
transfer_rows(const Network *network, const Affine *map, int64_t first, int32_t n_rows,
              Transfer *transfer)
{
	const int64_t end = first + (int64_t) n_rows * map->width;

	for (int64_t at = first; at < end; at += round_up(map->part_size, MAX_LANES))
	{
		if (transfer->out != NULL)
			write_floats(transfer->out, network->parameters + at, map->part_size);
		if (transfer->stored != NULL)
			memcpy(network->parameters + at, transfer->stored + transfer->count * sizeof(float),
			       map->part_size * sizeof(float));
		transfer->count += map->part_size;
	}
}

static void
transfer_map(const Network *network, const Affine *map, Transfer *transfer)
{
	transfer_rows(network, map, map->weights, map->n_inputs, transfer);
	transfer_rows(network, map, map->bias, 1, transfer);
	check_cancel();
}

/* Returns their number. */
static int64_t
transfer_parameters(const Network *network, Transfer transfer)
{
	const Affine *vectors = &network->vectors;

	transfer_rows(network, vectors, vectors->weights, vectors->n_inputs, &transfer);
	transfer_map(network, &network->context, &transfer);
	transfer_map(network, &network->terms, &transfer);
	transfer_map(network, &network->node, &transfer);
	for (int32_t i = 0; i < network->shape.n_layers; i++)
	{
		transfer_map(network, &network->layers[i].input, &transfer);
		transfer_map(network, &network->layers[i].recurrent, &transfer);
	}
	transfer_map(network, &network->dense, &transfer);
	transfer_map(network, &network->output, &transfer);
	return transfer.count;
}

/*
 * Stored: the stride, layers, hidden units, embedding, conditioning and read-out; then the
 * parameters in the order above, without their padding.
 */
void
gru_write_network(Writer *out, const Network *network)
{
	write_int(out, network->shape.stride);
	write_int(out, network->shape.n_layers);
	write_int(out, network->shape.hidden);
	write_int(out, network->shape.embedding);
	write_int(out, network->shape.conditioning);
	write_int(out, network->shape.readout);
	transfer_parameters(network, (Transfer){.out = out});
}

Network
gru_read_network(Reader *in, const Schema *schema)
{
	NetworkShape shape = {schema->channels.count, schema_n_outputs(schema)};

	if (shape.n_sensors > GRU_MAX_SENSORS || shape.n_outputs < 1)
		reader_fail(in, "its channels or labels do not suit a network");
	shape.stride = read_int(in, 1, GRU_MAX_STRIDE);
	shape.n_layers = read_int(in, 1, GRU_MAX_LAYERS);
	shape.hidden = read_int(in, 1, GRU_MAX_HIDDEN);
	shape.embedding = read_int(in, 1, GRU_MAX_EMBEDDING);
	shape.conditioning = read_int(in, CONDITION_GNN, CONDITION_NONE);
	shape.readout = read_int(in, READ_MEAN, READ_BOTH);

	Network network = gru_network(shape);
	const int64_t count = transfer_parameters(&network, (Transfer){0});
	const uint8_t *stored = read_bytes(in, count * sizeof(float));

	network.parameters = NEW_ALIGNED(network.n_parameters, float);
	transfer_parameters(&network, (Transfer){.stored = stored});
	for (int64_t i = 0; i < network.n_parameters; i++)
		if (!(fabsf(network.parameters[i]) <= GRU_MAX_PARAMETER))
			reader_fail(in, "a weight is too large");
	return network;
}

void
gru_apply(const Network *network, const Affine *map, const float *x, float *y)
{
	gru_matrix_kernels()->multiply(&(Product){.m = 1,
	                                          .n = map->width,
	                                          .k = map->n_inputs,
	                                          .a = {x, 0, 1},
	                                          .b = {network->parameters + map->weights, map->width},
	                                          .start = {network->parameters + map->bias, 0}},
	                               y, 0);
}

void
gru_apply_backward(const Network *network, const Affine *map, const float *x, const float *dy,
                   float *gradient, float *dx)
{
	const GruMatrixKernels *kernels = gru_matrix_kernels();

	kernels->affine_backward(map->n_inputs, map->width, x, network->parameters + map->weights, dy,
	                         gradient + map->weights, dx);
	kernels->add(gradient + map->bias, dy, map->width);
}

void
gru_answer(const Network *network, const float *features, const float *dropout, float *dense,
           float *outputs)
{
	gru_apply(network, &network->dense, features, dense);
	for (int32_t i = 0; i < network->shape.hidden; i++)
		dense[i] = GREATER(dense[i], 0) * (dropout != NULL ? dropout[i] : 1);
	gru_apply(network, &network->output, dense, outputs);
}
