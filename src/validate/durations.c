/*
 * durations.c
 *	  How long each label lasted in the training rows.
 *
 * The windows may overlap, or be a sample.  So each counts for the median time from a window of its
 * label to the next window of its group, which an outage does not move either.
 */
#include "validate/durations.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "series/order.h"

static int
by_group_and_end(const Example *a, const Example *b)
{
	if (a->group != b->group)
		return COMPARE(a->group, b->group);
	return compare_values(a->last, b->last) != 0 ? compare_values(a->last, b->last)
	                                             : COMPARE(a->label, b->label);
}

const Durations *
durations_of(const Examples *examples)
{
	const int32_t n_labels = examples->labels.count;

	if (n_labels == 0 || examples->count == 0 || !example_has_span(&examples->items[0]))
		return NULL;

	Durations *durations = NEW(Durations);
	double *lengths = NEW_ZEROS(n_labels, double);
	MemoryScope *scope = scope_enter();
	const int32_t *order = examples_sorted(examples, by_group_and_end);
	int32_t *starts = NEW_ZEROS(n_labels + 1, int32_t);
	int32_t *n_steps = NEW_ZEROS(n_labels, int32_t);
	int32_t *n_runs = NEW_ZEROS(n_labels, int32_t);
	double *steps = NEW_ARRAY(examples->count, double); /* by label, in lengths of a window */

	for (int32_t i = 0; i < examples->count; i++)
		starts[examples->items[i].label + 1]++;
	for (int32_t k = 0; k < n_labels; k++)
		starts[k + 1] += starts[k];
	for (int32_t i = 0; i < examples->count; i++)
	{
		const Example *own = &examples->items[order[i]];
		const Example *next = &examples->items[order[LESSER(i + 1, examples->count - 1)]];
		const bool goes_on = next != own && next->group == own->group;
		const double step = (next->last - own->last) / (own->last - own->first);

		n_runs[own->label] += !goes_on || next->label != own->label;
		if (goes_on && isfinite(step))
			steps[starts[own->label] + n_steps[own->label]++] = step;
		check_cancel_at(i);
	}
	for (int32_t k = 0; k < n_labels; k++)
		if (n_steps[k] > 0)
			lengths[k] = fmin(select_double(steps + starts[k], n_steps[k], n_steps[k] / 2) *
			                      (starts[k + 1] - starts[k]) / n_runs[k],
			                  DBL_MAX);
	scope_leave(scope);
	*durations = (Durations){&examples->labels, lengths};
	return durations;
}
