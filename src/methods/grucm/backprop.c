/*
 * backprop.c
 *	  Backpropagation through time.
 *
 * Examples go through the network in groups of GROUP_ROWS, so that each step is a matrix product.
 * Activations are stored step after step, with a row for each example.  A group runs for as long as
 * its longest example; the steps past an example's end are never read out, so they get no gradient.
 */
#include "methods/grucm/backprop.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "methods/grucm/cell_kernels.h"
#include "methods/grucm/group.h"
#include "methods/grucm/matrix_kernels.h"

/* The weights' gradients are added up over this many steps at once, while those are in cache. */
#define BLOCK_STEPS 16

/* A larger input matrix does not stay in cache, so each pass over it serves several steps. */
#define MAX_CACHED_WEIGHTS 100000
#define STEPS_PER_WEIGHT 4

/* From this many sensors on, it pays to sum all edges once and take the absent ones away. */
#define MIN_SENSORS_FOR_ALL_EDGES 128

size_t
gru_backprop_scratch(const Network *network, int32_t max_length)
{
	Arena arena = {0};
	GruGroup group;

	gru_lay_out_group(&group, network, max_length, &arena);
	return arena.used;
}

Backprop
gru_backprop(const Network *network, int32_t max_length)
{
	const size_t size = (size_t) 3 * network->width * network->width;
	Backprop backprop = {
	    network, max_length,
	    gru_allocate_terms(network, network->shape.n_sensors >= MIN_SENSORS_FOR_ALL_EDGES)};

	for (int32_t i = 0; i < network->shape.n_layers; i++)
	{
		backprop.transposed_inputs[i] = i > 0 ? NEW_ALIGNED(size, float) : NULL;
		backprop.transposed_recurrents[i] = NEW_ALIGNED(size, float);
	}
	gru_backprop_refresh(&backprop);
	return backprop;
}

/* One part of the weights, in strips of as many rows as they are padded to. */
static void
transpose(const Network *network, const Affine *map, int32_t part, float *transposed)
{
	const float *weights = network->parameters + map->weights;
	const int64_t width = map->width;
	const int64_t n_strips = ceil_div(map->n_inputs, PRODUCT_ROWS);

	for (int64_t strip = n_strips * part / REFRESH_PARTS * PRODUCT_ROWS;
	     strip < n_strips * (part + 1) / REFRESH_PARTS * PRODUCT_ROWS; strip += PRODUCT_ROWS)
		for (int64_t j = 0; j < width; j++)
			for (int64_t i = 0; i < PRODUCT_ROWS; i++)
				transposed[j * network->width + strip + i] = weights[(strip + i) * width + j];
	check_cancel();
}

void
gru_backprop_refresh_part(Backprop *backprop, int32_t part)
{
	const Network *network = backprop->network;

	if (part == 0)
		gru_compute_terms(network, &backprop->terms);
	for (int32_t i = 0; i < network->shape.n_layers; i++)
	{
		if (i > 0)
			transpose(network, &network->layers[i].input, part, backprop->transposed_inputs[i]);
		transpose(network, &network->layers[i].recurrent, part, backprop->transposed_recurrents[i]);
	}
}

void
gru_backprop_refresh(Backprop *backprop)
{
	for (int32_t part = 0; part < REFRESH_PARTS; part++)
		gru_backprop_refresh_part(backprop, part);
}

/* The rows of one step times a map's weights, plus a bias. */
static Product
step_product(const Network *network, const Affine *map, FloatRows rows, FloatRows bias)
{
	return (Product){.m = GROUP_ROWS,
	                 .n = map->width,
	                 .k = map->n_inputs,
	                 .a = {rows.values, rows.stride, 1},
	                 .b = {network->parameters + map->weights, map->width},
	                 .start = bias};
}

/* Gives the first layer's gates their part from the readings, for several steps at once. */
static void
multiply_readings(const GruGroup *group, int64_t step, float *gates)
{
	const Network *network = group->network;
	const Affine *map = &network->layers[0].input;
	const LayerTrace *trace = &group->layers[0];
	const int64_t gate_stride = gru_gate_stride(network->width);
	const FloatRows readings = {trace->inputs + step * GROUP_ROWS * trace->input_stride,
	                            trace->input_stride};
	Product product = step_product(network, map, readings, (FloatRows){gates, gate_stride});

	product.m *= (int32_t) LESSER(group->n_steps - step, STEPS_PER_WEIGHT);
	for (int64_t row = 0; row < product.m; row++)
		memcpy(gates + row * gate_stride, group->first_biases + row % GROUP_ROWS * map->width,
		       map->width * sizeof(float));
	gru_matrix_kernels()->multiply(&product, gates, gate_stride);
}

static void
layer_forward(const GruGroup *group, int32_t index)
{
	const GruMatrixKernels *matrix = gru_matrix_kernels();
	const Network *network = group->network;
	const GruLayer *layer = &network->layers[index];
	const LayerTrace *trace = &group->layers[index];
	const int64_t slab = (int64_t) GROUP_ROWS * network->width;
	const int64_t gate_stride = gru_gate_stride(network->width);
	const FloatRows state_bias = {network->parameters + layer->recurrent.bias, 0};
	const FloatRows input_bias = index == 0
	                                 ? (FloatRows){group->first_biases, layer->input.width}
	                                 : (FloatRows){network->parameters + layer->input.bias, 0};

	memset(trace->states, 0, slab * sizeof(float));
	for (int64_t step = 0; step < group->n_steps; step++)
	{
		float *inputs = trace->inputs + step * GROUP_ROWS * trace->input_stride;
		float *gates = trace->gates + step * GROUP_ROWS * gate_stride;
		float *before = trace->states + step * slab;
		const Product from_input = step_product(
		    network, &layer->input, (FloatRows){inputs, trace->input_stride}, input_bias);
		const Product from_state = step_product(network, &layer->recurrent,
		                                        (FloatRows){before, network->width}, state_bias);

		if (step % BLOCK_STEPS == 0)
			check_cancel();
		if (index > 0)
			matrix->mask(group->layers[index - 1].states + (step + 1) * slab, trace->dropout, slab,
			             inputs);
		if (index > 0 || layer->input.n_inputs * layer->input.width <= MAX_CACHED_WEIGHTS)
			matrix->multiply(&from_input, gates, gate_stride);
		else if (step % STEPS_PER_WEIGHT == 0)
			multiply_readings(group, step, gates);
		matrix->multiply(&from_state, group->from_state, layer->recurrent.width);
		gru_cell_kernels()->step_group(network->width, gates, group->from_state, before,
		                               before + slab);
	}
}

static void
group_forward(GruGroup *group, const GruExample *examples, int32_t available)
{
	gru_fill_group(group, examples, available);
	for (int32_t i = 0; i < group->network->shape.n_layers; i++)
		layer_forward(group, i);
}

static void
read_out(const GruGroup *group, int32_t row, float *features)
{
	const NetworkShape *shape = &group->network->shape;
	const int64_t width = group->network->width;
	const int32_t length = group->examples[row].length;
	const float *states = group->layers[shape->n_layers - 1].states + row * width;

	if (shape->readout != READ_LAST)
	{
		float sum[GRU_MAX_HIDDEN] = {0};

		for (int64_t step = 1; step <= length; step++)
			gru_matrix_kernels()->add(sum, states + step * GROUP_ROWS * width, width);
		for (int32_t unit = 0; unit < shape->hidden; unit++)
			*features++ = sum[unit] / (float) length;
	}
	if (shape->readout != READ_MEAN)
		memcpy(features, states + width * GROUP_ROWS * length, shape->hidden * sizeof(float));
}

static void
read_out_backward(const GruGroup *group, int32_t row, const float *d_features)
{
	const NetworkShape *shape = &group->network->shape;
	const int64_t width = group->network->width;
	const int32_t length = group->examples[row].length;
	float *d_states = group->d_outputs + row * width;

	if (shape->readout != READ_LAST)
	{
		float share[GRU_MAX_HIDDEN] = {0};

		for (int32_t unit = 0; unit < shape->hidden; unit++)
			share[unit] = *d_features++ / (float) length;
		for (int64_t step = 0; step < length; step++)
			memcpy(d_states + step * GROUP_ROWS * width, share, width * sizeof(float));
	}
	if (shape->readout != READ_MEAN)
		for (int32_t unit = 0; unit < shape->hidden; unit++)
			d_states[width * GROUP_ROWS * (length - 1) + unit] += d_features[unit];
}

/* Runs the output network on a row, forward and back, and returns the row's loss. */
static double
answer_backward(GruGroup *group, int32_t row, float *gradient)
{
	const Network *network = group->network;
	const int32_t n_outputs = network->shape.n_outputs;
	GruExample *example = &group->examples[row];
	float features[2 * GRU_MAX_HIDDEN] = {0};
	float dropout[2 * GRU_MAX_HIDDEN];
	float d_features[2 * GRU_MAX_HIDDEN];
	float dense[GRU_MAX_HIDDEN];
	float dense_dropout[GRU_MAX_HIDDEN];
	float d_dense[GRU_MAX_HIDDEN] = {0};
	float outputs[MAX_LABELS + MAX_LANES];
	double gradients[MAX_LABELS];

	read_out(group, row, features);
	gru_draw_dropout(group->noise->dropout, &example->random, network->n_features, dropout);
	for (int32_t i = 0; i < network->n_features; i++)
		features[i] *= dropout[i];
	gru_draw_dropout(group->noise->dropout, &example->random, network->shape.hidden, dense_dropout);
	gru_answer(network, features, dense_dropout, dense, outputs);
	for (int32_t k = 0; k < n_outputs; k++)
		gradients[k] = outputs[k];

	const double loss = gru_loss(example->truth, group->noise->smoothing, n_outputs, gradients);

	for (int32_t k = 0; k < n_outputs; k++)
		outputs[k] = (float) gradients[k];
	gru_apply_backward(network, &network->output, dense, outputs, gradient, d_dense);
	for (int32_t i = 0; i < network->shape.hidden; i++)
		d_dense[i] *= dense[i] > 0 ? dense_dropout[i] : 0;
	gru_apply_backward(network, &network->dense, features, d_dense, gradient, d_features);
	for (int32_t i = 0; i < network->n_features; i++)
		d_features[i] *= dropout[i];
	read_out_backward(group, row, d_features);
	return loss;
}

/* Adds inputs' d_gates, over n_rows rows of each, to the gradient of a map's weights. */
static void
add_weight_gradient(const Affine *map, FloatRows inputs, FloatRows d_gates, int32_t n_rows,
                    float *gradient)
{
	float *d_weights = gradient + map->weights;

	gru_matrix_kernels()->multiply(&(Product){.m = (int32_t) round_up(map->n_inputs, PRODUCT_ROWS),
	                                          .n = map->width,
	                                          .k = n_rows,
	                                          .a = {inputs.values, 1, inputs.stride},
	                                          .b = d_gates,
	                                          .start = {d_weights, map->width}},
	                               d_weights, map->width);
}

/* d_states = start + one step's d_gates times transposed weights */
static void
pass_back(int32_t width, const float *d_gates, const float *transposed, FloatRows start,
          float *d_states)
{
	gru_matrix_kernels()->multiply(&(Product){.m = GROUP_ROWS,
	                                          .n = width,
	                                          .k = 3 * width,
	                                          .a = {d_gates, gru_gate_stride(width), 1},
	                                          .b = {transposed, width},
	                                          .start = start},
	                               d_states, width);
}

/* Leaves in d_outputs the gradient for the layer below, and in totals those of the rows' biases. */
static void
layer_backward(const GruGroup *group, int32_t index, float *gradient)
{
	static const float zeros[GRU_MAX_HIDDEN];
	const GruMatrixKernels *matrix = gru_matrix_kernels();
	const GruLayer *layer = &group->network->layers[index];
	const LayerTrace *trace = &group->layers[index];
	const int32_t width = group->network->width;
	const int64_t slab = (int64_t) GROUP_ROWS * width;
	const int64_t gate_stride = gru_gate_stride(width);

	memset(group->carry, 0, slab * sizeof(float));
	memset(group->totals, 0, GROUP_ROWS * gate_stride * sizeof(float));
	for (int64_t step = group->n_steps - 1; step >= 0; step--)
	{
		float *gates = trace->gates + step * GROUP_ROWS * gate_stride;
		float *d_output = group->d_outputs + step * slab;
		const float *before = trace->states + step * slab;

		gru_cell_kernels()->step_group_backward(width, gates, before, d_output, group->carry,
		                                        group->totals);
		pass_back(width, gates + width, group->backprop->transposed_recurrents[index],
		          (FloatRows){group->carry, width}, group->carry);
		if (index > 0)
		{
			pass_back(width, gates, group->backprop->transposed_inputs[index],
			          (FloatRows){zeros, 0}, d_output);
			matrix->mask(d_output, trace->dropout, slab, d_output);
		}
		if (step % BLOCK_STEPS == 0)
		{
			const int32_t n_rows = GROUP_ROWS * LESSER(group->n_steps - step, BLOCK_STEPS);
			const float *inputs = trace->inputs + step * GROUP_ROWS * trace->input_stride;

			add_weight_gradient(&layer->input, (FloatRows){inputs, trace->input_stride},
			                    (FloatRows){gates, gate_stride}, n_rows, gradient);
			add_weight_gradient(&layer->recurrent, (FloatRows){before, width},
			                    (FloatRows){gates + width, gate_stride}, n_rows, gradient);
			check_cancel();
		}
	}
	for (int32_t row = 0; row < group->count; row++)
	{
		const float *totals = group->totals + row * gate_stride;

		matrix->add(gradient + layer->input.bias, totals, layer->input.width);
		matrix->add(gradient + layer->recurrent.bias, totals + width, layer->recurrent.width);
	}
}

void
gru_evaluate(const Backprop *backprop, const GruExample *examples, int32_t count, void *scratch,
             double *outputs)
{
	const Network *network = backprop->network;
	GruGroup group = {backprop, network, &(GruNoise){0}};
	float features[2 * GRU_MAX_HIDDEN];
	float dense[GRU_MAX_HIDDEN];
	float answers[MAX_LABELS + MAX_LANES];

	gru_lay_out_group(&group, network, backprop->max_length, &(Arena){scratch});
	for (int32_t first = 0; first < count; first += GROUP_ROWS)
	{
		group_forward(&group, examples + first, count - first);
		for (int32_t row = 0; row < group.count; row++)
		{
			read_out(&group, row, features);
			gru_answer(network, features, NULL, dense, answers);
			for (int32_t k = 0; k < network->shape.n_outputs; k++)
				*outputs++ = answers[k];
		}
	}
}

double
gru_gradient(const Backprop *backprop, const GruNoise *noise, const GruExample *examples,
             int32_t count, void *scratch, float *gradient)
{
	const Network *network = backprop->network;
	GruGroup group = {backprop, network, noise};
	double loss = 0;

	gru_lay_out_group(&group, network, backprop->max_length, &(Arena){scratch});
	memset(gradient, 0, network->n_parameters * sizeof(float));
	memset(group.d_terms, 0, gru_terms_size(network) * sizeof(float));
	for (int32_t first = 0; first < count; first += GROUP_ROWS)
	{
		group_forward(&group, examples + first, count - first);
		memset(group.d_outputs, 0, sizeof(float) * group.n_steps * GROUP_ROWS * network->width);
		for (int32_t row = 0; row < group.count; row++)
			loss += answer_backward(&group, row, gradient);
		for (int32_t i = network->shape.n_layers - 1; i >= 0; i--)
			layer_backward(&group, i, gradient);
		for (int32_t row = 0; row < group.count; row++)
			gru_condition_backward(network, &backprop->terms, group.sets[row], &group.contexts[row],
			                       group.totals + row * gru_gate_stride(network->width), gradient,
			                       group.d_terms);
	}
	gru_terms_backward(network, group.d_terms, gradient);
	return loss;
}
