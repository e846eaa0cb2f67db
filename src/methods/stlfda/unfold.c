/*
 * unfold.c
 *	  Projects the rows' other modes, and lays out their fibres along one.
 */
#include "methods/stlfda/unfold.h"

#include <string.h>

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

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
		array_kernels()->add_multiple(-1, job->fibres.values,
		                              job->fibres.per_row * job->fibres.size,
		                              unfold_row(job, row, worker));
}

Unfolding
unfolding_start(const TrainingSet *set, const Projection *projection, int32_t mode)
{
	const ModeFactor *factor = &projection->factors[mode];

	return (Unfolding){
	    {set->n_rows, projection_n_features(projection) / factor->dims, factor->size},
	    set->rows,
	    projection,
	    mode};
}

/* Taking the first row from all changes no scatter, and makes that of equal rows exactly 0. */
const Fibres *
unfolded_fibres(Unfolding *unfolding)
{
	const Projection *projection = unfolding->projection;
	Fibres *fibres = &unfolding->fibres;

	if (fibres->values != NULL)
		return fibres;
	*fibres = fibres_alloc(fibres->n_rows, fibres->per_row, fibres->size);

	UnfoldJob job = {projection,
	                 unfolding->rows,
	                 unfolding->mode,
	                 *fibres,
	                 .rows_per_task =
	                     GREATER(VALUES_PER_TASK / tensor_size(&projection->format), 1),
	                 .work_size = projection_work_size(projection)};
	const int64_t n_tasks = ceil_div(fibres->n_rows - 1, job.rows_per_task);
	MemoryScope *scope = scope_enter();

	host_require(parallel_workers(n_tasks) * job.work_size * sizeof(float),
	             "projecting the tensors");
	job.work = NEW_SCRATCH(parallel_workers(n_tasks) * job.work_size, float);
	unfold_row(&job, 0, 0);
	parallel_for(NULL, n_tasks, unfold_task, &job);
	memset(fibres->values, 0, (size_t) fibres->per_row * fibres->size * sizeof(float));
	scope_leave(scope);
	return fibres;
}
