/*
 * sweep.c
 *	  Alternates between the modes: each is fitted to tensors whose other modes are projected.
 *
 * A mode that has no matrix yet is left whole, so the first sweep needs no starting guess.
 */
#include "methods/stlfda/sweep.h"

#include "base/array_kernels.h"
#include "base/memory.h"
#include "methods/stlfda/mode.h"

/* Sweeps end once no matrix moves by more than this share of its squared size. */
#define TOLERANCE 1e-3

static bool
has_converged(const ModeFactor *factor, const float *columns)
{
	const int32_t count = factor->dims * factor->size;
	float moved;
	float squares;

	if (factor->columns == NULL)
		return false;
	array_kernels()->distances(factor->columns, 1, columns, count, &moved);
	array_kernels()->dots(columns, 1, columns, count, &squares);
	return moved <= TOLERANCE * squares;
}

FitInputs
fit_inputs_of(const TrainingSet *set, const ProjectionPlan *plan)
{
	return (FitInputs){set, affinities_of(set, &plan->format, plan->local_scaling)};
}

/*
 * Fits one mode, and returns whether it has converged.  The key of history is a hash of the options
 * of every earlier step, which determine the other modes' matrices.
 */
static bool
update_mode(const FitInputs *inputs, const ProjectionPlan *plan, uint64_t seed, int32_t mode,
            Memo *history, Projection *projection)
{
	const ModeGoal goal = {plan->dims[mode], plan->sparsity[mode], plan->regularization,
	                       plan->weighted};
	const size_t count = (size_t) goal.dims * plan->format.sizes[mode];

	host_require(3 * count * sizeof(float), "a projection");

	float *columns = NEW_ARRAY(count, float);
	const Memo before = *history;

	*history =
	    memo_given(memo_given(memo_given(before, goal.dims), goal.sparsity), goal.regularization);
	if (!memo_recall(*history, columns, count * sizeof(float)))
	{
		MemoryScope *scope = scope_enter();
		Unfolding unfolding = unfolding_start(inputs->set, projection, mode);

		fit_mode(&unfolding, &inputs->affinities, &goal, seed, before, columns);
		scope_leave(scope);
		memo_keep(*history, columns, count * sizeof(float));
	}

	const bool converged = has_converged(&projection->factors[mode], columns);

	projection_set_factor(projection, mode, goal.dims, columns);
	return converged;
}

Projection
fit_projection(const FitInputs *inputs, const ProjectionPlan *plan, uint64_t seed)
{
	static const float identity = 1;
	const TensorFormat *format = &plan->format;
	Projection projection = projection_start(format, plan->normalized);
	Memo history = inputs->memo;
	int32_t n_free_modes = 0;
	bool converged = false;

	for (int32_t mode = 0; mode < format->order; mode++)
		if (format->sizes[mode] == 1)
			projection_set_factor(&projection, mode, 1, &identity);
		else
			n_free_modes++;
	for (int32_t sweep = 0; sweep < (n_free_modes > 1 ? plan->sweeps : 1) && !converged; sweep++)
	{
		converged = true;
		for (int32_t mode = 0; mode < format->order; mode++)
			if (format->sizes[mode] > 1)
				converged &= update_mode(inputs, plan, seed, mode, &history, &projection);
	}
	return projection;
}
