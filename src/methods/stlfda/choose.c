/*
 * choose.c
 *	  One pass of coordinate descent over the options that are "auto".
 *
 * Each move changes one option of the best plan so far.  It is accepted if it lowers the held-out
 * loss by more than some standard errors.  A move that makes the model smaller is also accepted if
 * it raises the loss only a little.
 */
#include "methods/stlfda/plan.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "methods/stlfda/validate.h"

/* Validation takes a sample within both limits. */
#define MAX_ROWS 600
#define MAX_VALUES 2000000

/* A smaller gain is a tie. */
#define NEGLIGIBLE_LOSS 0.002

/* What a smaller model may cost. */
#define AFFORDABLE_LOSS 0.01

#define MIN_AUTO_DIMS 3
#define MAX_AUTO_SHIFTS 9
#define MAX_AUTO_SPARSITY 32

/* Modes this small stay dense. */
#define MIN_AUTO_SPARSITY 3

typedef struct PlanSearch
{
	const Fit *fit;
	const TrainingSet *rows;
	PlanValidation validation;
	ProjectionPlan best;
	double *best_losses; /* NULL until a move needs them */
} PlanSearch;

/* Each of these changes a plan, and returns false if it may not or nothing would change. */
typedef bool PlanChange(const PlanSearch *search, ProjectionPlan *plan, double amount);

static bool
balance_channels(const PlanSearch *search, ProjectionPlan *plan, double amount)
{
	const Schema *schema = search->rows->schema;

	if (!option_is_auto(search->fit->options, "balance") || schema->scaling != SCALE_SHARED ||
	    channels_have_own_units(schema))
		return false;
	plan->format.gains = balancing_gains(search->rows);
	return true;
}

/* Only a nearest-neighbour head gains from copies: a linear one would average them away. */
static bool
shift_over(const PlanSearch *search, ProjectionPlan *plan, double range)
{
	const Settings *options = search->fit->options;
	const Shifts before = plan->shifts;

	if (option_is_auto(options, "shift_range"))
		plan->shifts.range = range;
	if (option_is_auto(options, "shifts") && option_equals(options, "head", "knn"))
	{
		const int32_t distinct = (int32_t) (plan->shifts.range * plan->format.length) - 1;
		const int32_t affordable = affordable_shifts(search->fit->set);

		plan->shifts.count = LESSER(LESSER(distinct, affordable), MAX_AUTO_SHIFTS);

		/* Unless the shifts cover the whole length, there must be as many earlier as later. */
		if (plan->shifts.range < 1)
			plan->shifts.count -= plan->shifts.count % 2;
	}
	return plan->shifts.count > 0 &&
	       (plan->shifts.count != before.count || plan->shifts.range != before.range);
}

static bool
normalize(const PlanSearch *search, ProjectionPlan *plan, double amount)
{
	plan->normalized = true;
	return option_is_auto(search->fit->options, "normalize");
}

static bool
regularize(const PlanSearch *search, ProjectionPlan *plan, double factor)
{
	plan->regularization *= factor;
	return option_is_auto(search->fit->options, "regularization");
}

static bool
resize_modes(const PlanSearch *search, ProjectionPlan *plan, int32_t first, int32_t end,
             double factor)
{
	const Settings *options = search->fit->options;
	const ProjectionPlan before = *plan;
	int32_t largest = 0;

	if (!option_is_auto(options, "dims") || !option_is_auto(options, "max_dims"))
		return false;
	for (int32_t mode = first; mode < end; mode++)
		largest = GREATER(largest, plan->dims[mode]);
	plan_limit_dims(plan, first, end, (int32_t) fmax(ceil(largest * factor), MIN_AUTO_DIMS));
	return memcmp(plan->dims, before.dims, sizeof(before.dims)) != 0;
}

static bool
resize_time(const PlanSearch *search, ProjectionPlan *plan, double factor)
{
	return resize_modes(search, plan, plan->format.order - 1, plan->format.order, factor);
}

static bool
resize_channels(const PlanSearch *search, ProjectionPlan *plan, double factor)
{
	return resize_modes(search, plan, 0, plan->format.order - 1, factor);
}

static bool
sparsify_modes(const PlanSearch *search, ProjectionPlan *plan, int32_t first, int32_t end,
               double share)
{
	bool changed = false;

	for (int32_t mode = first; mode < end; mode++)
	{
		const int32_t before =
		    plan->sparsity[mode] > 0 ? plan->sparsity[mode] : plan->format.sizes[mode];
		const int32_t kept =
		    CLAMP((int32_t) ceil(share * before), MIN_AUTO_SPARSITY, MAX_AUTO_SPARSITY);

		if (kept < before)
		{
			plan->sparsity[mode] = kept;
			changed = true;
		}
	}
	return changed && option_is_auto(search->fit->options, "sparsity");
}

/* Where a pattern may come at any phase, no step matters more than another. */
static bool
sparsify_time(const PlanSearch *search, ProjectionPlan *plan, double share)
{
	if (plan->shifts.count > 0 && plan->shifts.range == 1 && plan->format.order > 1)
		return false;
	return sparsify_modes(search, plan, plan->format.order - 1, plan->format.order, share);
}

static bool
sparsify_channels(const PlanSearch *search, ProjectionPlan *plan, double share)
{
	return sparsify_modes(search, plan, 0, plan->format.order - 1, share);
}

typedef struct PlanMove
{
	PlanChange *change;
	double amount;
	double n_errors;   /* the standard errors by which its gain is discounted */
	int32_t max_times; /* it is repeated while it wins */
	bool shrinks;      /* it makes the model smaller */
	bool reverses;     /* it would undo the move before, so it is tried only if that lost */
} PlanMove;

/* Moves that discard information need the firmest evidence: when they are wrong they cost most. */
static const PlanMove moves[] = {
    {balance_channels, 0, 0.75, 1},
    {shift_over, 1, 0.75, 1},
    {shift_over, 0.2, 0.75, 1},
    {normalize, 0, 0.25, 1},
    {regularize, 0.1, 0.75, 3},
    {regularize, 10, 1.5, 1, .reverses = true},
    {resize_time, 2, 0.75, 2},
    {resize_time, 0.5, 1.5, 1, .shrinks = true, .reverses = true},
    {resize_channels, 2, 0.75, 1},
    {resize_channels, 0.5, 1.5, 1, .shrinks = true, .reverses = true},
    {sparsify_channels, 0.5, 1.5, 3, .shrinks = true},
    {sparsify_time, 0.5, 1.5, 3, .shrinks = true},
};

/*
 * Whether a move can still be accepted, when only the first n_known of its count losses are known.
 * The rest are assumed to be 0 and to add nothing to the standard error, which is the best case.
 * Once all are known, this is the decision.
 */
static bool
can_win(const PlanMove *move, const double *before, const double *after, int32_t n_known,
        int32_t count)
{
	double sum = 0;
	double squares = 0;

	for (int32_t i = 0; i < n_known; i++)
	{
		sum += before[i] - after[i];
		squares += (before[i] - after[i]) * (before[i] - after[i]);
	}

	const double standard_error = sqrt(fmax(squares - sum * sum / GREATER(n_known, 1), 0)) / count;

	for (int32_t i = n_known; i < count; i++)
		sum += before[i];
	if (move->shrinks)
		return sum / count > move->n_errors * standard_error - AFFORDABLE_LOSS;
	return sum / count > fmax(move->n_errors * standard_error, NEGLIGIBLE_LOSS);
}

/* Returns whether the move has changed the best plan. */
static bool
try_move(PlanSearch *search, const PlanMove *move)
{
	PlanValidation *validation = &search->validation;
	const int32_t count = validation->n_held_out;
	ProjectionPlan candidate = search->best;

	if (!move->change(search, &candidate, move->amount))
		return false;
	if (search->best_losses == NULL)
	{
		search->best_losses = NEW_ARRAY(count, double);
		for (int32_t k = 0, n_known = 0; k < validation->n_folds; k++)
			n_known += validate_fold(validation, k, &search->best, search->best_losses + n_known);
	}

	double *losses = NEW_ARRAY(count, double);

	for (int32_t k = 0, n_known = 0; can_win(move, search->best_losses, losses, n_known, count);
	     k++)
	{
		if (k == validation->n_folds)
		{
			search->best = candidate;
			search->best_losses = losses;
			return true;
		}
		n_known += validate_fold(validation, k, &candidate, losses + n_known);
	}
	return false;
}

ProjectionPlan
choose_plan(const Fit *fit, const TrainingSet *rows, const ProjectionPlan *first)
{
	const TrainingSet sample =
	    sample_tensors(rows, &first->format, MAX_ROWS, MAX_VALUES, fit->seed);
	PlanSearch search = {fit, rows, validation_start(&sample, fit->seed), *first};
	int32_t wins = 0;

	if (search.validation.n_held_out == 0)
		return *first;
	for (int32_t i = 0; i < COUNT_OF(moves); i++)
	{
		if (moves[i].reverses && wins > 0)
			continue;
		host_progress("choosing options", (double) i / COUNT_OF(moves));
		wins = 0;
		while (wins < moves[i].max_times && try_move(&search, &moves[i]))
			wins++;
	}
	return search.best;
}
