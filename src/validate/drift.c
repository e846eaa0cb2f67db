/*
 * drift.c
 *	  How many independent rows a set of slowly drifting errors is worth.
 *
 * Two unrelated series that both drift often seem to agree.  By Bartlett's formula, n rows of
 * series with the autocorrelations a(k) and b(k) count as n / (1 + 2 sum of a(k) b(k)).  Here they
 * are the errors of a model and of its baseline, so a model that explains the drift, and leaves
 * only noise, keeps all of its rows.
 */
#include "validate/drift.h"

#include "base/memory.h"
#include "base/parallel.h"

/* The sum is taken at lags that grow by this part of themselves, so that it is not quadratic. */
#define LAG_GROWTH_PART 4

/* In the order of time, with a mean of 0 and a sum of squares of 1; or else all zeros. */
static double *
standardized_errors(const Examples *examples, const Timeline *timeline, const double *predicted)
{
	double *errors = NEW_ARRAY(timeline->count, double);
	double mean = 0;
	double squares = 0;

	for (int32_t i = 0; i < timeline->count; i++)
	{
		check_cancel_at(i);
		errors[i] = predicted[timeline->order[i]] - examples->items[timeline->order[i]].target;
		mean += errors[i] / timeline->count;
	}
	for (int32_t i = 0; i < timeline->count; i++)
		squares += (errors[i] - mean) * (errors[i] - mean);
	for (int32_t i = 0; i < timeline->count; i++)
		errors[i] = squares > 0 ? (errors[i] - mean) / sqrt(squares) : 0;
	return errors;
}

/* Only rows of one group that have a place in time are neighbours. */
static double
autocorrelation(const Examples *examples, const Timeline *timeline, const double *errors,
                int32_t lag)
{
	double sum = 0;

	for (int32_t i = lag; i < timeline->count; i++)
	{
		const Example *later = &examples->items[timeline->order[i]];

		check_cancel_at(i);
		if (later->group == examples->items[timeline->order[i - lag]].group &&
		    (examples->ordered || example_has_span(later)))
			sum += errors[i] * errors[i - lag];
	}
	return sum;
}

double
drift_effective_rows(const Examples *examples, const bool *chosen, const double *predicted,
                     const double *rival)
{
	MemoryScope *scope = scope_enter();
	const Timeline timeline = examples_timeline(examples, chosen);
	const double *own_errors = standardized_errors(examples, &timeline, predicted);
	const double *rival_errors = standardized_errors(examples, &timeline, rival);
	double inflation = 1;

	/* Past the first term that is not positive, the estimates are mostly noise. */
	for (int32_t lag = 1, width = 1; lag < timeline.count; lag += width)
	{
		const double term = autocorrelation(examples, &timeline, own_errors, lag) *
		                    autocorrelation(examples, &timeline, rival_errors, lag);

		if (term <= 0)
			break;
		width = 1 + lag / LAG_GROWTH_PART;
		inflation += 2 * width * term;
	}
	scope_leave(scope);
	return timeline.count / inflation;
}
