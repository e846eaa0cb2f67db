/*
 * choose.c
 *	  One pass of coordinate descent over the options that are "auto".
 *
 * Each move changes one option of the best plan so far.  It stands if it lowers the held-out loss
 * by more than chance would or, if it makes the model smaller, if it surely costs little.
 */
#include "methods/stlfda/choose.h"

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

typedef struct Chooser
{
	const Fit *fit;
	const TrainingSet *rows;
	Validation validation;
	Plan best;
	double *best_losses; /* NULL until a move needs them */
} Chooser;

/* Each of these changes a plan, and returns false if it may not or nothing would change. */
typedef bool Change(const Chooser *chooser, Plan *plan, double amount);

static bool
balance_channels(const Chooser *chooser, Plan *plan, double amount)
{
	const Schema *schema = chooser->rows->schema;

	if (!option_is_auto(chooser->fit->options, "balance") || schema->scaling != SCALE_SHARED ||
	    channels_have_own_units(schema))
		return false;
	plan->format.gains = balancing_gains(chooser->rows);
	return true;
}

/* Only a nearest-neighbour head gains from copies: a linear one would average them away. */
static bool
shift_over(const Chooser *chooser, Plan *plan, double range)
{
	const Settings *options = chooser->fit->options;
	const Shifts before = plan->shifts;

	if (option_is_auto(options, "shift_range"))
		plan->shifts.range = range;
	if (option_is_auto(options, "shifts") && option_equals(options, "head", "knn"))
	{
		const int32_t distinct = (int32_t) (plan->shifts.range * plan->format.length) - 1;
		const int32_t affordable = affordable_shifts(chooser->fit->set);

		plan->shifts.count = LESSER(LESSER(distinct, affordable), MAX_AUTO_SHIFTS);

		/* Short of the whole circle, copies come in pairs, so as to lie evenly around the row. */
		if (plan->shifts.range < 1)
			plan->shifts.count -= plan->shifts.count % 2;
	}
	return plan->shifts.count > 0 &&
	       (plan->shifts.count != before.count || plan->shifts.range != before.range);
}

static bool
normalize(const Chooser *chooser, Plan *plan, double amount)
{
	plan->normalized = true;
	return option_is_auto(chooser->fit->options, "normalize");
}

static bool
regularize(const Chooser *chooser, Plan *plan, double factor)
{
	plan->regularization *= factor;
	return option_is_auto(chooser->fit->options, "regularization");
}

static bool
resize_modes(const Chooser *chooser, Plan *plan, int32_t first, int32_t end, double factor)
{
	const Settings *options = chooser->fit->options;
	const Plan before = *plan;
	int32_t largest = 0;

	if (!option_is_auto(options, "dims") || !option_is_auto(options, "max_dims"))
		return false;
	for (int32_t mode = first; mode < end; mode++)
		largest = GREATER(largest, plan->dims[mode]);
	plan_limit_dims(plan, first, end, (int32_t) fmax(ceil(largest * factor), MIN_AUTO_DIMS));
	return memcmp(plan->dims, before.dims, sizeof(before.dims)) != 0;
}

static bool
resize_time(const Chooser *chooser, Plan *plan, double factor)
{
	return resize_modes(chooser, plan, plan->format.order - 1, plan->format.order, factor);
}

static bool
resize_channels(const Chooser *chooser, Plan *plan, double factor)
{
	return resize_modes(chooser, plan, 0, plan->format.order - 1, factor);
}

static bool
thin_modes(const Chooser *chooser, Plan *plan, int32_t first, int32_t end, double share)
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
	return changed && option_is_auto(chooser->fit->options, "sparsity");
}

/* Where a pattern may come at any phase, no step matters more than another. */
static bool
thin_time(const Chooser *chooser, Plan *plan, double share)
{
	if (plan->shifts.count > 0 && plan->shifts.range == 1 && plan->format.order > 1)
		return false;
	return thin_modes(chooser, plan, plan->format.order - 1, plan->format.order, share);
}

static bool
thin_channels(const Chooser *chooser, Plan *plan, double share)
{
	return thin_modes(chooser, plan, 0, plan->format.order - 1, share);
}

typedef struct Move
{
	Change *change;
	double amount;
	double caution;    /* the standard errors by which its gain is discounted */
	int32_t max_times; /* it is repeated while it wins */
	bool shrinks;      /* it makes the model smaller */
	bool reverses;     /* it would undo the move before, so it is tried only if that lost */
} Move;

/* Moves that discard information need the firmest evidence: when they are wrong they cost most. */
static const Move moves[] = {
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
    {thin_channels, 0.5, 1.5, 3, .shrinks = true},
    {thin_time, 0.5, 1.5, 3, .shrinks = true},
};

/*
 * Whether a move can still win, given the first n_known of count losses after it.  At best the
 * others are 0, and add nothing to the spread.  Once all are known, this is the verdict.
 */
static bool
can_win(const Move *move, const double *before, const double *after, int32_t n_known, int32_t count)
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
		return sum / count > move->caution * standard_error - AFFORDABLE_LOSS;
	return sum / count > fmax(move->caution * standard_error, NEGLIGIBLE_LOSS);
}

/* Returns whether the move has changed the best plan. */
static bool
try_move(Chooser *chooser, const Move *move)
{
	Validation *validation = &chooser->validation;
	const int32_t count = validation->n_held_out;
	Plan candidate = chooser->best;

	if (!move->change(chooser, &candidate, move->amount))
		return false;
	if (chooser->best_losses == NULL)
	{
		chooser->best_losses = NEW_ARRAY(count, double);
		for (int32_t k = 0, n_known = 0; k < validation->n_folds; k++)
			n_known += validate_fold(validation, k, &chooser->best, chooser->best_losses + n_known);
	}

	double *losses = NEW_ARRAY(count, double);

	for (int32_t k = 0, n_known = 0; can_win(move, chooser->best_losses, losses, n_known, count);
	     k++)
	{
		if (k == validation->n_folds)
		{
			chooser->best = candidate;
			chooser->best_losses = losses;
			return true;
		}
		n_known += validate_fold(validation, k, &candidate, losses + n_known);
	}
	return false;
}

Plan
choose_plan(const Fit *fit, const TrainingSet *rows, const Plan *first)
{
	const TrainingSet sample =
	    sample_tensors(rows, &first->format, MAX_ROWS, MAX_VALUES, fit->seed);
	Chooser chooser = {fit, rows, validation_start(&sample, fit->seed), *first};
	int32_t wins = 0;

	if (chooser.validation.n_held_out == 0)
		return *first;
	for (int32_t i = 0; i < COUNT_OF(moves); i++)
	{
		if (moves[i].reverses && wins > 0)
			continue;
		host_progress("choosing options", (double) i / COUNT_OF(moves));
		wins = 0;
		while (wins < moves[i].max_times && try_move(&chooser, &moves[i]))
			wins++;
	}
	return chooser.best;
}
