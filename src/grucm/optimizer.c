/*
 * optimizer.c
 *	  Adam on the clipped gradient of a batch.
 *
 * A batch is cut into shards by its size alone.  Each shard has its own gradient, and these are
 * added in order, so any number of threads gives the same parameters.
 */
#include "grucm/optimizer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "grucm/cell_kernels.h"
#include "grucm/matrix_kernels.h"

#define MAX_SHARDS 8
#define MEAN_DECAY 0.9
#define SQUARE_DECAY 0.99
#define MAX_GRADIENT_NORM 1.0

/* A batch of fewer multiply-adds is over before a thread has started. */
#define MIN_PARALLEL_WORK 1e7

struct Optimizer
{
	const Network *network;
	const Recipe *recipe;
	Backprop backprop;
	int64_t n_updates;
	float *means; /* Adam's moments */
	float *squares;
	float *gradients[MAX_SHARDS];
	void *scratch[MAX_SHARDS]; /* for each worker */

	/* The batch in hand. */
	const Example *examples;
	int32_t count;
	int32_t n_shards;
	double losses[MAX_SHARDS];
	double *outputs;
};

/* A shard pays for a gradient of its own, so beyond the first four each has two groups or more. */
static int32_t
count_shards(int32_t n_examples)
{
	const int32_t n_groups = (int32_t) ceil_div(n_examples, GROUP_ROWS);

	return n_groups >= 2 * MAX_SHARDS ? MAX_SHARDS : LESSER(n_groups, MAX_SHARDS / 2);
}

Optimizer *
gru_optimizer(const Network *network, const Recipe *recipe, int32_t max_length)
{
	const int32_t n_shards = count_shards(recipe->batch_size);
	const int32_t n_workers = parallel_workers(n_shards);
	const size_t scratch_size = gru_backprop_scratch(network, max_length);
	Optimizer *optimizer = NEW(Optimizer);

	/* Beside the gradients there are two moments, and the transposed weights. */
	host_require(n_workers * scratch_size + (n_shards + 3) * network->n_parameters * sizeof(float),
	             "the network's gradients and activations");
	optimizer->network = network;
	optimizer->recipe = recipe;
	optimizer->backprop = gru_backprop(network, max_length);
	optimizer->means = NEW_ALIGNED(float, network->n_parameters);
	optimizer->squares = NEW_ALIGNED(float, network->n_parameters);
	for (int32_t shard = 0; shard < n_shards; shard++)
		optimizer->gradients[shard] = NEW_ALIGNED(float, network->n_parameters);
	for (int32_t worker = 0; worker < n_workers; worker++)
		optimizer->scratch[worker] = NEW_ALIGNED(char, scratch_size);
	return optimizer;
}

void
gru_optimizer_restart(Optimizer *optimizer, const float *parameters)
{
	const size_t size = optimizer->network->n_parameters * sizeof(float);

	memcpy(optimizer->network->parameters, parameters, size);
	memset(optimizer->means, 0, size);
	memset(optimizer->squares, 0, size);
	optimizer->n_updates = 0;
	gru_backprop_refresh(&optimizer->backprop);
}

static int32_t
shard_start(const Optimizer *optimizer, int64_t shard)
{
	const int64_t group = shard * ceil_div(optimizer->count, GROUP_ROWS) / optimizer->n_shards;

	return (int32_t) LESSER(group * GROUP_ROWS, optimizer->count);
}

static void
run_shards(Optimizer *optimizer, const Example *examples, int32_t count, ParallelTask task)
{
	double n_frames = 0;

	optimizer->examples = examples;
	optimizer->count = count;
	optimizer->n_shards = count_shards(LESSER(count, optimizer->recipe->batch_size));
	for (int32_t i = 0; i < count; i++)
		n_frames += examples[i].length;
	if (n_frames * gru_frame_work(optimizer->network) >= MIN_PARALLEL_WORK)
		parallel_for(NULL, optimizer->n_shards, task, optimizer);
	else
		for (int32_t shard = 0; shard < optimizer->n_shards; shard++)
			task(optimizer, shard, 0);
}

static void
evaluate_shard(void *arg, int64_t shard, int32_t worker)
{
	const Optimizer *optimizer = arg;
	const int64_t first = shard_start(optimizer, shard);

	gru_evaluate(&optimizer->backprop, optimizer->examples + first,
	             shard_start(optimizer, shard + 1) - first, optimizer->scratch[worker],
	             optimizer->outputs + first * optimizer->network->shape.n_outputs);
}

void
gru_optimizer_evaluate(Optimizer *optimizer, const Example *examples, int32_t count,
                       double *outputs)
{
	optimizer->outputs = outputs;
	run_shards(optimizer, examples, count, evaluate_shard);
}

static void
differentiate_shard(void *arg, int64_t shard, int32_t worker)
{
	Optimizer *optimizer = arg;
	const int32_t first = shard_start(optimizer, shard);

	optimizer->losses[shard] =
	    gru_gradient(&optimizer->backprop, &optimizer->recipe->noise, optimizer->examples + first,
	                 shard_start(optimizer, shard + 1) - first, optimizer->scratch[worker],
	                 optimizer->gradients[shard]);
}

static void
update(Optimizer *optimizer, const float *gradient, double scale, double rate)
{
	const Network *network = optimizer->network;
	const Recipe *recipe = optimizer->recipe;
	const double n_updates = (double) ++optimizer->n_updates;
	const AdamStep step = {.gradient_scale = scale,
	                       .mean_decay = MEAN_DECAY,
	                       .square_decay = SQUARE_DECAY,
	                       .rate = rate * sqrt(1 - pow(SQUARE_DECAY, n_updates)) /
	                               (1 - pow(MEAN_DECAY, n_updates)),
	                       .shrink = exp(-rate * recipe->weight_decay),
	                       .bound = GRU_MAX_PARAMETER};

	/* The sensors' vectors are the first parameters. */
	const int64_t n_plain = recipe->vector_rate > 0 ? network->vectors.bias : 0;

	for (int64_t i = 0; i < n_plain; i++)
		network->parameters[i] =
		    gru_bounded(network->parameters[i] - recipe->vector_rate * scale * gradient[i]);
	KERNELS(gru_matrix_kernels)
	    ->adam(&step, gradient + n_plain, network->n_parameters - n_plain,
	           optimizer->means + n_plain, optimizer->squares + n_plain,
	           network->parameters + n_plain);
	gru_backprop_refresh(&optimizer->backprop);
}

/* Longest first, so that the examples of a group are alike and little of it is padding. */
static int
compare_examples(const void *left, const void *right)
{
	const Example *a = left;
	const Example *b = right;

	return a->length != b->length ? COMPARE(b->length, a->length) : COMPARE(a->frames, b->frames);
}

double
gru_optimizer_step(Optimizer *optimizer, Example *batch, int32_t count, double rate)
{
	const GruMatrixKernels *kernels = KERNELS(gru_matrix_kernels);
	const int64_t n_parameters = optimizer->network->n_parameters;
	float *gradient = optimizer->gradients[0];

	qsort(batch, count, sizeof(Example), compare_examples);
	run_shards(optimizer, batch, count, differentiate_shard);

	double loss = optimizer->losses[0];

	for (int32_t shard = 1; shard < optimizer->n_shards; shard++)
	{
		kernels->add(gradient, optimizer->gradients[shard], n_parameters);
		loss += optimizer->losses[shard];
		check_cancel();
	}

	const double norm = sqrt(kernels->sum_squares(gradient, n_parameters));

	/* A gradient that has overflowed on its way back through time says nothing. */
	if (isfinite(norm))
		update(optimizer, gradient, 1 / GREATER(count, norm / MAX_GRADIENT_NORM), rate);
	return loss;
}
