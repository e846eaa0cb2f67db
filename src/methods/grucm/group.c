/*
 * group.c
 *	  Turns examples into the network's inputs, with the noise of training.
 */
#include "methods/grucm/group.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "methods/grucm/frames.h"
#include "methods/grucm/matrix_kernels.h"

/* Readings are transposed this many steps at a time, so that both sides stay in cache. */
#define COPY_STEPS 16

/* This share of the examples keeps all its sensors. */
#define WHOLE_SHARE 0.2

void
gru_lay_out_group(GruGroup *group, const Network *network, int32_t max_length, Arena *arena)
{
	const size_t n_sensors = network->shape.n_sensors;
	const size_t slab = (size_t) GROUP_ROWS * network->width;
	const size_t gate_slab = GROUP_ROWS * gru_gate_stride(network->width);

	for (int32_t row = 0; row < GROUP_ROWS; row++)
		group->sets[row].sensors = ARENA_ARRAY(arena, n_sensors, int32_t);
	group->visible = ARENA_ARRAY(arena, n_sensors, bool);
	group->ranks = ARENA_ARRAY(arena, n_sensors, int64_t);
	group->shifts = ARENA_ARRAY(arena, n_sensors, float);
	group->first_biases = ARENA_ARRAY(arena, 3 * slab, float);
	for (int32_t i = 0; i < network->shape.n_layers; i++)
	{
		LayerTrace *layer = &group->layers[i];

		layer->input_stride =
		    i > 0 ? network->width : round_up(network->layers[0].input.n_inputs, PRODUCT_ROWS);
		layer->inputs = ARENA_ARRAY(arena, layer->input_stride * GROUP_ROWS * max_length, float);
		layer->dropout = ARENA_ARRAY(arena, slab, float);
		layer->gates = ARENA_ARRAY(arena, max_length * gate_slab, float);
		layer->states = ARENA_ARRAY(arena, (max_length + 1) * slab, float);
	}
	group->from_state = ARENA_ARRAY(arena, 3 * slab, float);
	group->d_outputs = ARENA_ARRAY(arena, max_length * slab, float);
	group->carry = ARENA_ARRAY(arena, slab, float);
	group->totals = ARENA_ARRAY(arena, gate_slab, float);
	group->d_terms = ARENA_ARRAY(arena, gru_terms_size(network), float);
}

/* Hides some of an example's sensors, never all, and finds the others in its frames. */
static SensorSet
choose_sensors(GruGroup *group, int32_t row)
{
	const NetworkShape *shape = &group->network->shape;
	GruExample *example = &group->examples[row];
	const Sample *frames = example->frames;
	const GruNoise *noise = group->noise;
	const double share =
	    noise->hide * (random_uniform(&example->random) - WHOLE_SHARE) / (1 - WHOLE_SHARE);
	const int64_t spared =
	    random_below(&example->random, sample_count_channels(frames, shape->n_sensors));
	int64_t rank = 0;

	for (int32_t sensor = 0; sensor < shape->n_sensors; sensor++)
	{
		group->visible[sensor] = false;
		if (!sample_has_channel(frames, sensor))
			continue;
		group->visible[sensor] = random_uniform(&example->random) >= share || rank == spared;
		group->shifts[sensor] = 0;
		if (noise->shifts != NULL)
			group->shifts[sensor] = (float) (noise->shifts[sensor] * sqrt(12) *
			                                 (random_uniform(&example->random) - 0.5));
		group->ranks[sensor] = rank++;
	}
	return gru_sensor_set(group->visible, shape->n_sensors, group->sets[row].sensors);
}

/* Some frames of the sensor of that rank, with a row for each of a frame's numbers. */
static FloatRows
sensor_frames(const GruExample *example, int32_t stride, int64_t rank, int32_t first, int32_t count,
              float *room)
{
	const int32_t length = example->frames->length;
	const float *values = example->frames->values;

	if (!example->raw)
		return (FloatRows){values + rank * gru_frame_size(stride) * length + first, length};
	gru_summarize(values + rank * length, length, gru_frame_count(length, stride), first,
	              first + count, room, COPY_STEPS);
	return (FloatRows){room, COPY_STEPS};
}

static void
copy_frames(const GruGroup *group, int32_t row)
{
	const GruExample *example = &group->examples[row];
	const int32_t stride = group->network->shape.stride;
	const int64_t frame_size = gru_frame_size(stride);
	const int64_t step_stride = GROUP_ROWS * group->layers[0].input_stride;
	float *inputs = group->layers[0].inputs + row * group->layers[0].input_stride;
	float room[3 * COPY_STEPS];

	for (int32_t first = 0; first < example->length; first += COPY_STEPS)
		for (int32_t member = 0; member < group->sets[row].count; member++)
		{
			const int32_t sensor = group->sets[row].sensors[member];
			const int32_t count = LESSER(example->length - first, COPY_STEPS);
			const FloatRows from = sensor_frames(example, stride, group->ranks[sensor],
			                                     example->first + first, count, room);
			float *to = inputs + first * step_stride + sensor * frame_size;

			for (int64_t part = 0; part < frame_size; part++)
			{
				const float shift = part == 0 ? group->shifts[sensor] : 0;

				for (int32_t step = 0; step < count; step++)
					to[step * step_stride + part] = from.values[part * from.stride + step] + shift;
			}
		}
}

void
gru_draw_dropout(double share, Random *random, int32_t count, float *factors)
{
	const float kept = (float) (1 / (1 - share));

	for (int32_t i = 0; i < count; i++)
		factors[i] = kept * (float) (random_uniform(random) >= share);
}

void
gru_fill_group(GruGroup *group, const GruExample *examples, int32_t available)
{
	const Network *network = group->network;
	const int64_t width = network->width;

	group->count = LESSER(available, GROUP_ROWS);
	group->n_steps = 0;
	for (int32_t row = 0; row < group->count; row++)
	{
		ASSERT(examples[row].length >= 1 && examples[row].length <= group->backprop->max_length);
		group->examples[row] = examples[row];
		group->n_steps = GREATER(group->n_steps, examples[row].length);
	}
	memset(group->layers[0].inputs, 0,
	       group->layers[0].input_stride * GROUP_ROWS * group->n_steps * sizeof(float));
	memset(group->first_biases, 0, 3 * width * GROUP_ROWS * sizeof(float));
	for (int32_t i = 1; i < network->shape.n_layers; i++)
		memset(group->layers[i].dropout, 0, GROUP_ROWS * width * sizeof(float));
	for (int32_t row = 0; row < group->count; row++)
	{
		check_cancel();
		group->sets[row] = choose_sensors(group, row);
		copy_frames(group, row);
		gru_condition(network, &group->backprop->terms, group->sets[row], &group->contexts[row],
		              group->first_biases + 3 * width * row);
		for (int32_t i = 1; i < network->shape.n_layers; i++)
			gru_draw_dropout(group->noise->dropout, &group->examples[row].random,
			                 network->shape.hidden, group->layers[i].dropout + row * width);
	}
}
