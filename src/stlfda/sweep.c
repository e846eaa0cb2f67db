/*
 * sweep.c
 *	  Alternates between the modes: each is fitted to tensors whose other modes are projected.
 *
 * A mode that has no matrix yet is left whole, so the first sweep needs no starting guess.
 */
#include "stlfda/sweep.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "learn/learn_kernels.h"
#include "stlfda/mode.h"

/* Sweeps end once no matrix moves by more than this share of its squared size. */
#define SETTLED 1e-3

/* Enough work to be worth a thread. */
#define VALUES_PER_TASK 500000

typedef struct UnfoldJob
{
	const Projection *projection;
	const Sample *rows;
	int32_t mode;
	Fibres fibres;
	int32_t rows_per_task;
	float *work;
	size_t work_size;
} UnfoldJob;

static float *
unfold_row(const UnfoldJob *job, int64_t row, int32_t worker)
{
	const Projection *projection = job->projection;
	const int64_t size = job->fibres.size;
	const int64_t outer = projected_size(projection, 0, job->mode);
	const int64_t inner = job->fibres.per_row / outer;
	const float *tensor = project_other_modes(projection, &job->rows[row], job->mode,
	                                          job->work + worker * job->work_size);
	float *fibres = job->fibres.values + row * job->fibres.per_row * size;

	if (inner == 1)
		return memcpy(fibres, tensor, outer * size * sizeof(float));
	for (int64_t slab = 0; slab < outer * size * inner; slab += size * inner)
		for (int64_t fibre = 0; fibre < inner; fibre++)
			for (int64_t i = 0; i < size; i++)
				fibres[slab + fibre * size + i] = tensor[slab + i * inner + fibre];
	return fibres;
}

static void
unfold_task(void *arg, int64_t task, int32_t worker)
{
	const UnfoldJob *job = arg;
	const int64_t first = 1 + task * job->rows_per_task;

	for (int64_t row = first; row < LESSER(first + job->rows_per_task, job->fibres.n_rows); row++)
		KERNELS(learn_kernels)
		    ->add_multiple(-1, job->fibres.values, job->fibres.per_row * job->fibres.size,
		                   unfold_row(job, row, worker));
}

/* The first row is taken from all: that changes no scatter, and makes that of equal rows exactly 0.
 */
static Fibres
unfold(const TrainingSet *set, const Projection *projection, int32_t mode)
{
	const int32_t size = projection->factors[mode].size;
	const int32_t per_row = projection_n_features(projection) / projection->factors[mode].dims;
	UnfoldJob job = {projection, set->rows, mode, fibres_alloc(set->n_rows, per_row, size)};

	job.rows_per_task = GREATER(VALUES_PER_TASK / tensor_size(&projection->format), 1);
	job.work_size = projection_work_size(projection);

	const int64_t n_tasks = ceil_div(set->n_rows - 1, job.rows_per_task);
	MemoryScope *scope = scope_enter();

	host_require(parallel_workers(n_tasks) * job.work_size * sizeof(float),
	             "projecting the tensors");
	job.work = NEW_ALIGNED(float, parallel_workers(n_tasks) * job.work_size);
	unfold_row(&job, 0, 0);
	parallel_for(NULL, n_tasks, unfold_task, &job);
	memset(job.fibres.values, 0, (size_t) per_row * size * sizeof(float));
	scope_leave(scope);
	return job.fibres;
}

static bool
has_settled(const Factor *factor, const float *columns)
{
	const int32_t count = factor->dims * factor->size;
	float moved;
	float squares;

	if (factor->columns == NULL)
		return false;
	KERNELS(learn_kernels)->distances(factor->columns, 1, columns, count, &moved);
	KERNELS(learn_kernels)->dots(columns, 1, columns, count, &squares);
	return moved <= SETTLED * squares;
}

/* The first mode that is larger than 1, or the last. */
static int32_t
first_free_mode(const TensorFormat *format)
{
	int32_t mode = 0;

	while (mode < format->order - 1 && format->sizes[mode] == 1)
		mode++;
	return mode;
}

Groundwork
lay_groundwork(const TrainingSet *set, const Plan *plan)
{
	const int32_t mode = first_free_mode(&plan->format);
	const Projection whole = projection_start(&plan->format, false);
	Groundwork groundwork = {set, affinities_of(set, &plan->format, plan->local_scaling)};

	if (plan->format.sizes[mode] <= MAX_DIRECT_SIZE)
	{
		const Fibres fibres = unfold(set, &whole, mode);

		groundwork.first_scatter = scatter_of(&fibres, &groundwork.affinities);
		mem_free(fibres.values);
	}
	return groundwork;
}

/* Returns whether the mode has settled. */
static bool
update_mode(const Groundwork *groundwork, const Plan *plan, uint64_t seed, int32_t mode,
            Projection *projection)
{
	const ModeGoal goal = {plan->dims[mode], plan->sparsity[mode], plan->regularization,
	                       plan->weighted};
	const size_t count = (size_t) goal.dims * plan->format.sizes[mode];

	host_require(3 * count * sizeof(float), "a projection");

	float *columns = NEW_ARRAY(float, count);
	MemoryScope *scope = scope_enter();
	const bool is_first =
	    mode == first_free_mode(&plan->format) && projection->factors[mode].columns == NULL;

	if (is_first && groundwork->first_scatter.size > 0)
		find_discriminants(&groundwork->first_scatter, plan->format.sizes[mode], &goal, columns);
	else
	{
		const Fibres fibres = unfold(groundwork->set, projection, mode);

		fit_mode(&fibres, &groundwork->affinities, &goal, seed, columns);
	}
	scope_leave(scope);

	const bool settled = has_settled(&projection->factors[mode], columns);

	projection_set_factor(projection, mode, goal.dims, columns);
	return settled;
}

Projection
fit_projection(const Groundwork *groundwork, const Plan *plan, uint64_t seed)
{
	static const float identity = 1;
	const TensorFormat *format = &plan->format;
	Projection projection = projection_start(format, plan->normalized);
	int32_t n_free_modes = 0;
	bool settled = false;

	for (int32_t mode = 0; mode < format->order; mode++)
		if (format->sizes[mode] == 1)
			projection_set_factor(&projection, mode, 1, &identity);
		else
			n_free_modes++;
	for (int32_t sweep = 0; sweep < (n_free_modes > 1 ? plan->sweeps : 1) && !settled; sweep++)
	{
		settled = true;
		for (int32_t mode = 0; mode < format->order; mode++)
			if (format->sizes[mode] > 1)
				settled &= update_mode(groundwork, plan, seed, mode, &projection);
	}
	return projection;
}
