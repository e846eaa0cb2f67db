/*
 * predictor.c
 *	  Runs a trained network on one series at a time.
 *
 * For a single series, a step is as slow as its weights are to load.  So every product with a state
 * is in 16-bit integers: a state lies between -1 and 1, which bounds both the sums and the rounding
 * error.  Readings have no such bound, and their product is in floats.  The frames go through the
 * layers a block at a time, so that memory does not grow with the length and a layer's inputs make
 * one product.
 */
#include "methods/grucm/predictor.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "methods/grucm/cell_kernels.h"
#include "methods/grucm/frames.h"

#define BLOCK_FRAMES 64

/* The most that an output's integer weights add up to, with a margin for rounding. */
#define WEIGHT_BUDGET (0.95 * INT32_MAX / STATE_UNIT)

typedef struct GruMemory
{
	double *sum;       /* of the top layer's states */
	float *states;     /* a row for each layer */
	int16_t *integers; /* the same, rounded */
} GruMemory;

typedef struct GruScratch
{
	float *bias;
	int32_t *sensors;
	float *readings;   /* a row of BLOCK_FRAMES for each input */
	float *from_input; /* a row for each frame of the block */
	float *from_state;
	float *block_sum;  /* of the top layer's states */
	int16_t *integers; /* a layer's state before the block, and after each frame */
	void *memory;
} GruScratch;

static IntegerMap
quantize(const Network *network, const Affine *map)
{
	const float *weights = network->parameters + map->weights;
	const int64_t width = map->width;
	const int32_t n_pairs = (int32_t) ceil_div(map->n_inputs, 2);
	int16_t *integers = NEW_ALIGNED(2 * width * n_pairs, int16_t);
	float *scales = NEW_ALIGNED(width, float);

	for (int64_t j = 0; j < width; j++)
	{
		double unit = 1e-20;
		double total = 0;

		for (int64_t i = 0; i < map->n_inputs; i++)
		{
			const double size = fabsf(weights[i * width + j]);

			unit = GREATER(unit, size * (1.0 / INT16_MAX));
			total += size;
		}
		unit = GREATER(unit, total / WEIGHT_BUDGET);
		for (int64_t i = 0; i < map->n_inputs; i++)
			integers[2 * (i / 2 * width + j) + i % 2] =
			    (int16_t) lrint(weights[i * width + j] / unit);
		scales[j] = (float) (unit / STATE_UNIT);
	}
	check_cancel();
	return (IntegerMap){n_pairs, map->width, integers, scales, network->parameters + map->bias};
}

static void
compute_bias(const Predictor *predictor, const bool *present, int32_t *room, float *bias)
{
	const Network *network = &predictor->network;
	GruContext context;

	gru_condition(network, &predictor->terms,
	              gru_sensor_set(present, network->shape.n_sensors, room), &context, bias);
}

const Predictor *
gru_predictor(const Network *network, double calibration)
{
	Predictor *predictor = NEW(Predictor);

	predictor->network = *network;
	predictor->calibration = calibration;
	predictor->terms = gru_allocate_terms(network, true);
	gru_compute_terms(network, &predictor->terms);
	predictor->full_bias = NEW_ALIGNED(network->layers[0].input.width, float);
	compute_bias(predictor, NULL, NEW_ARRAY(network->shape.n_sensors, int32_t),
	             predictor->full_bias);
	for (int32_t i = 0; i < network->shape.n_layers; i++)
	{
		if (i > 0)
			predictor->inputs[i] = quantize(network, &network->layers[i].input);
		predictor->recurrents[i] = quantize(network, &network->layers[i].recurrent);
	}
	return predictor;
}

static GruMemory
lay_out_memory(const Network *network, Arena *arena)
{
	const size_t n_states = (size_t) network->width * network->shape.n_layers;
	GruMemory memory;

	memory.sum = ARENA_ARRAY(arena, network->width, double);
	memory.states = ARENA_ARRAY(arena, n_states, float);
	memory.integers = ARENA_ARRAY(arena, n_states, int16_t);
	return memory;
}

size_t
gru_memory_size(const Predictor *predictor)
{
	Arena arena = {0};

	lay_out_memory(&predictor->network, &arena);
	return arena.used;
}

static GruScratch
lay_out_scratch(const Predictor *predictor, Arena *arena)
{
	const Network *network = &predictor->network;
	const size_t width = network->width;
	GruScratch scratch = {0};

	scratch.bias = ARENA_ARRAY(arena, 3 * width, float);
	scratch.sensors = ARENA_ARRAY(arena, network->shape.n_sensors, int32_t);
	scratch.readings =
	    ARENA_ARRAY(arena, (size_t) network->layers[0].input.n_inputs * BLOCK_FRAMES, float);
	scratch.from_input = ARENA_ARRAY(arena, 3 * width * BLOCK_FRAMES, float);
	scratch.from_state = ARENA_ARRAY(arena, 3 * width, float);
	scratch.block_sum = ARENA_ARRAY(arena, width, float);
	scratch.integers = ARENA_ARRAY(arena, (BLOCK_FRAMES + 1) * width, int16_t);
	scratch.memory = ARENA_ARRAY(arena, gru_memory_size(predictor), char);
	return scratch;
}

size_t
gru_predictor_scratch(const Predictor *predictor)
{
	Arena arena = {0};

	lay_out_scratch(predictor, &arena);
	return arena.used;
}

const float *
gru_first_bias(const Predictor *predictor, const bool *present, void *scratch)
{
	if (present == NULL)
		return predictor->full_bias;

	const GruScratch work = lay_out_scratch(predictor, &(Arena){scratch});

	compute_bias(predictor, present, work.sensors, work.bias);
	return work.bias;
}

/* The first layer's input product for count frames.  An absent sensor reads as its mean, zero. */
static void
read_block(const Network *network, const Sample *frames, int32_t first, int32_t count,
           const float *bias, const GruScratch *work)
{
	const Affine *map = &network->layers[0].input;
	const int32_t frame_size = gru_frame_size(network->shape.stride);
	const int32_t padded = (int32_t) round_up(count, PRODUCT_ROWS);
	int64_t from = first;

	for (int64_t input = 0; input < map->n_inputs; input++)
	{
		float *readings = work->readings + input * BLOCK_FRAMES;
		int32_t filled = 0;

		if (sample_has_channel(frames, input / frame_size))
		{
			memcpy(readings, frames->values + from, count * sizeof(float));
			from += frames->length;
			filled = count;
		}
		memset(readings + filled, 0, (padded - filled) * sizeof(float));
	}
	gru_matrix_kernels()->multiply(&(Product){.m = padded,
	                                          .n = map->width,
	                                          .k = map->n_inputs,
	                                          .a = {work->readings, 1, BLOCK_FRAMES},
	                                          .b = {network->parameters + map->weights, map->width},
	                                          .start = {bias, 0}},
	                               work->from_input, map->width);
}

static void
run_layer(const Predictor *predictor, int32_t layer, int32_t count, const GruScratch *work,
          const GruMemory *memory)
{
	const GruMatrixKernels *matrix = gru_matrix_kernels();
	const GruCellKernels *cell = gru_cell_kernels();
	const int32_t width = predictor->network.width;
	const bool is_top = layer == predictor->network.shape.n_layers - 1;
	float *state = memory->states + (int64_t) layer * width;
	int16_t *kept = memory->integers + (int64_t) layer * width;
	int16_t *integers = work->integers;

	if (layer > 0)
		matrix->map_states(&predictor->inputs[layer], integers + width, width, count,
		                   work->from_input);
	memcpy(integers, kept, width * sizeof(int16_t));
	for (int64_t frame = 0; frame < count; frame++, integers += width)
	{
		matrix->map_state(&predictor->recurrents[layer], integers, frame % 2 == 1,
		                  work->from_state);
		cell->step(width, work->from_input + 3 * frame * width, work->from_state, state,
		           integers + width);
		if (is_top)
			matrix->add(work->block_sum, state, width);
	}
	memcpy(kept, integers, width * sizeof(int16_t));
}

void
gru_advance(const Predictor *predictor, const Sample *frames, int32_t first, int32_t end,
            const float *first_bias, void *scratch, void *memory)
{
	const Network *network = &predictor->network;
	const GruScratch work = lay_out_scratch(predictor, &(Arena){scratch});
	const GruMemory kept = lay_out_memory(network, &(Arena){memory});

	for (; first < end; first += BLOCK_FRAMES)
	{
		const int32_t count = LESSER(end - first, BLOCK_FRAMES);

		check_cancel();
		memset(work.block_sum, 0, network->width * sizeof(float));
		read_block(network, frames, first, count, first_bias, &work);
		for (int32_t layer = 0; layer < network->shape.n_layers; layer++)
			run_layer(predictor, layer, count, &work, &kept);
		for (int32_t unit = 0; unit < network->shape.hidden; unit++)
			kept.sum[unit] += work.block_sum[unit];
	}
}

void
gru_memory_features(const Predictor *predictor, void *memory, int32_t n_frames, float *features)
{
	const Network *network = &predictor->network;
	const NetworkShape *shape = &network->shape;
	const GruMemory kept = lay_out_memory(network, &(Arena){memory});

	if (shape->readout != READ_LAST)
		for (int32_t unit = 0; unit < shape->hidden; unit++)
			*features++ = (float) (kept.sum[unit] / n_frames);
	if (shape->readout != READ_MEAN)
		memcpy(features, kept.states + (int64_t) (shape->n_layers - 1) * network->width,
		       shape->hidden * sizeof(float));
}

void
gru_read_out(const Predictor *predictor, const Sample *frames, const float *first_bias,
             void *scratch, float *features)
{
	void *memory = lay_out_scratch(predictor, &(Arena){scratch}).memory;

	memset(memory, 0, gru_memory_size(predictor));
	gru_advance(predictor, frames, 0, frames->length, first_bias, scratch, memory);
	gru_memory_features(predictor, memory, frames->length, features);
}

void
gru_decide(const Predictor *predictor, const float *features, double *outputs)
{
	float dense[GRU_MAX_HIDDEN];
	float answers[MAX_LABELS + MAX_LANES];

	gru_answer(&predictor->network, features, NULL, dense, answers);
	for (int32_t k = 0; k < predictor->network.shape.n_outputs; k++)
		outputs[k] = predictor->calibration * answers[k];
}
