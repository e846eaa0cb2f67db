/*
 * optimizer.c
 *	  Adam on the clipped gradient of a batch.
 *
 * A batch is cut into shards by its size alone.  Each shard has its own gradient, and these are
 * added in order, so any number of threads gives the same parameters.  The sum and the update go
 * by slices of the parameters, so threads share those too.
 */
#include "methods/grucm/optimizer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "methods/grucm/cell_kernels.h"
#include "methods/grucm/matrix_kernels.h"
#include "methods/grucm/phases.h"

#define MAX_SHARDS 8
#define N_SLICES 8
#define MEAN_DECAY 0.9
#define SQUARE_DECAY 0.99
#define MAX_GRADIENT_NORM 1.0

/* A batch of fewer multiply-adds is over before a thread has started. */
#define MIN_PARALLEL_WORK 1e7

struct Optimizer
{
	const Network *network;
	const GruRecipe *recipe;
	Backprop backprop;
	int64_t n_updates;
	float *means; /* Adam's moments */
	float *squares;
	float *gradients[MAX_SHARDS];
	void *scratch[MAX_SHARDS]; /* for each worker */

	Update *update; /* the current one, followed by those to come */
	double losses[MAX_SHARDS];
	double slice_squares[N_SLICES]; /* of the summed gradient */
};

/* A shard has a gradient to clear and add up, so there are eight only if each gets two groups. */
static int32_t
count_shards(int32_t n_examples)
{
	const int32_t n_groups = (int32_t) ceil_div(n_examples, GROUP_ROWS);

	return n_groups >= 2 * MAX_SHARDS ? MAX_SHARDS : LESSER(n_groups, MAX_SHARDS / 2);
}

Optimizer *
gru_optimizer(const Network *network, const GruRecipe *recipe, int32_t max_length)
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
	optimizer->means = NEW_ALIGNED(network->n_parameters, float);
	optimizer->squares = NEW_ALIGNED(network->n_parameters, float);
	for (int32_t shard = 0; shard < n_shards; shard++)
		optimizer->gradients[shard] = NEW_ALIGNED(network->n_parameters, float);
	for (int32_t worker = 0; worker < n_workers; worker++)
		optimizer->scratch[worker] = NEW_ALIGNED(scratch_size, char);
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

/* Some of a batch's examples. */
typedef struct Shard
{
	int32_t first;
	int32_t count;
} Shard;

static Shard
shard_of(int32_t n_examples, int32_t n_shards, int64_t shard)
{
	const int64_t n_groups = ceil_div(n_examples, GROUP_ROWS);
	const int32_t first = (int32_t) (shard * n_groups / n_shards * GROUP_ROWS);
	const int32_t end = (int32_t) ((shard + 1) * n_groups / n_shards * GROUP_ROWS);

	return (Shard){first, LESSER(end, n_examples) - first};
}

static bool
is_worth_threads(const Network *network, const GruExample *examples, int32_t count)
{
	double n_frames = 0;

	for (int32_t i = 0; i < count; i++)
		n_frames += examples[i].length;
	return n_frames * gru_frame_work(network) >= MIN_PARALLEL_WORK;
}

typedef struct EvaluationJob
{
	const Optimizer *optimizer;
	const GruExample *examples;
	int32_t count;
	int32_t n_shards;
	double *outputs;
} EvaluationJob;

static void
evaluate_shard(void *arg, int64_t task, int32_t worker)
{
	const EvaluationJob *job = arg;
	const Optimizer *optimizer = job->optimizer;
	const Shard shard = shard_of(job->count, job->n_shards, task);

	gru_evaluate(&optimizer->backprop, job->examples + shard.first, shard.count,
	             optimizer->scratch[worker],
	             job->outputs + (int64_t) shard.first * optimizer->network->shape.n_outputs);
}

void
gru_optimizer_evaluate(Optimizer *optimizer, const GruExample *examples, int32_t count,
                       double *outputs)
{
	EvaluationJob job = {optimizer, examples, count,
	                     count_shards(LESSER(count, optimizer->recipe->batch_size))};

	job.outputs = outputs;
	gru_run_phases(&(Phase){job.n_shards, evaluate_shard}, 1, 1,
	               is_worth_threads(optimizer->network, examples, count) ? job.n_shards : 1, &job);
}

/* There is a task for each shard of a full batch. */
static void
differentiate_shard(void *arg, int64_t task, int32_t worker)
{
	Optimizer *optimizer = arg;
	const Update *update = optimizer->update;
	const int32_t n_shards = count_shards(update->count);

	if (task >= n_shards)
		return;

	const Shard shard = shard_of(update->count, n_shards, task);

	optimizer->losses[task] =
	    gru_gradient(&optimizer->backprop, &optimizer->recipe->noise, update->batch + shard.first,
	                 shard.count, optimizer->scratch[worker], optimizer->gradients[task]);
}

static int64_t
slice_start(const Optimizer *optimizer, int64_t slice)
{
	return optimizer->network->n_parameters / MAX_LANES * slice / N_SLICES * MAX_LANES;
}

/* Leaves the sum in the first shard's gradient. */
static void
sum_slice(void *arg, int64_t slice, int32_t worker)
{
	const GruMatrixKernels *kernels = gru_matrix_kernels();
	Optimizer *optimizer = arg;
	const int64_t first = slice_start(optimizer, slice);
	const int64_t count = slice_start(optimizer, slice + 1) - first;
	float *sums = optimizer->gradients[0] + first;

	for (int32_t shard = 1; shard < count_shards(optimizer->update->count); shard++)
		kernels->add(sums, optimizer->gradients[shard] + first, count);
	optimizer->slice_squares[slice] = kernels->sum_squares(sums, count);
}

static double
gradient_norm(const Optimizer *optimizer)
{
	double squares = 0;

	for (int32_t slice = 0; slice < N_SLICES; slice++)
		squares += optimizer->slice_squares[slice];
	return sqrt(squares);
}

static AdamStep
adam_step(const Optimizer *optimizer, double gradient_scale)
{
	const double rate = optimizer->update->rate;
	const double n_updates = (double) optimizer->n_updates + 1;

	return (AdamStep){.gradient_scale = (float) gradient_scale,
	                  .mean_decay = MEAN_DECAY,
	                  .square_decay = SQUARE_DECAY,
	                  .rate = rate * sqrt(1 - pow(SQUARE_DECAY, n_updates)) /
	                          (1 - pow(MEAN_DECAY, n_updates)),
	                  .shrink = exp(-rate * optimizer->recipe->weight_decay),
	                  .bound = GRU_MAX_PARAMETER};
}

static void
update_slice(void *arg, int64_t slice, int32_t worker)
{
	const Optimizer *optimizer = arg;
	const double norm = gradient_norm(optimizer);

	/* A gradient that has overflowed on its way back through time says nothing. */
	if (!isfinite(norm))
		return;

	const double scale = 1 / GREATER(optimizer->update->count, norm / MAX_GRADIENT_NORM);
	const double vector_rate = optimizer->recipe->vector_rate;
	const float *gradient = optimizer->gradients[0];
	float *parameters = optimizer->network->parameters;
	const int64_t end = slice_start(optimizer, slice + 1);
	int64_t at = slice_start(optimizer, slice);
	const AdamStep step = adam_step(optimizer, scale);

	/* The sensors' vectors are the first parameters. */
	for (; vector_rate > 0 && at < LESSER(end, optimizer->network->vectors.bias); at++)
		parameters[at] = gru_bounded(parameters[at] - vector_rate * scale * gradient[at]);

	gru_matrix_kernels()->adam(&step, gradient + at, end - at, optimizer->means + at,
	                           optimizer->squares + at, parameters + at);
}

/* The last task, which needs nothing that the others change, moves on to the next update. */
static void
finish_update(void *arg, int64_t task, int32_t worker)
{
	Optimizer *optimizer = arg;

	if (task < REFRESH_PARTS)
	{
		gru_backprop_refresh_part(&optimizer->backprop, (int32_t) task);
		return;
	}

	Update *update = optimizer->update++;

	optimizer->n_updates += isfinite(gradient_norm(optimizer)) != 0;
	update->loss = 0;
	for (int32_t shard = 0; shard < count_shards(update->count); shard++)
		update->loss += optimizer->losses[shard];
}

/* Longest first, so that the examples of a group are alike and little of it is padding. */
static int
compare_examples(const void *left, const void *right)
{
	const GruExample *a = left;
	const GruExample *b = right;

	return a->length != b->length ? COMPARE(b->length, a->length) : COMPARE(a->frames, b->frames);
}

void
gru_optimizer_update(Optimizer *optimizer, Update *updates, int32_t count)
{
	const int32_t n_shards = count_shards(optimizer->recipe->batch_size);
	const Phase phases[] = {{n_shards, differentiate_shard},
	                        {N_SLICES, sum_slice},
	                        {N_SLICES, update_slice},
	                        {REFRESH_PARTS + 1, finish_update}};
	const bool is_large = is_worth_threads(optimizer->network, updates->batch, updates->count);

	for (int32_t i = 0; i < count; i++)
		qsort(updates[i].batch, updates[i].count, sizeof(GruExample), compare_examples);
	optimizer->update = updates;
	gru_run_phases(phases, COUNT_OF(phases), count, is_large ? n_shards : 1, optimizer);
}
