/*
 * coverage.c
 *	  The stretches of each group's axis that a set of examples covers.
 */
#include "validate/coverage.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "series/order.h"

static int
by_start(const Example *a, const Example *b)
{
	return compare_values(a->first, b->first);
}

static int
by_group_and_start(const Example *a, const Example *b)
{
	return a->group != b->group ? COMPARE(a->group, b->group) : by_start(a, b);
}

/* Appends a stretch, or joins it to the last if no more than max_gap lies between them. */
static void
extend(Coverage *coverage, CoveredSpan next, double max_gap)
{
	CoveredSpan *last = coverage->count > 0 ? &coverage->stretches[coverage->count - 1] : NULL;

	if (last != NULL && last->group == next.group && next.first - last->last <= max_gap)
		last->last = GREATER(last->last, next.last);
	else
		coverage->stretches[coverage->count++] = next;
}

Coverage
coverage_of(const Examples *examples, const bool *chosen, bool by_group)
{
	Examples spanned = {.items = NEW_ARRAY(examples->count, Example)};
	double shortest = INFINITY;

	for (int32_t i = 0; i < examples->count; i++)
	{
		check_cancel_at(i);
		shortest = fmin(shortest, examples->items[i].last - examples->items[i].first);
		if (chosen[i] && example_has_span(&examples->items[i]))
			spanned.items[spanned.count++] = examples->items[i];
	}

	int32_t *order = examples_sorted(&spanned, by_group ? by_group_and_start : by_start);
	Coverage coverage = {.stretches = NEW_ARRAY(spanned.count, CoveredSpan)};

	for (int32_t i = 0; i < spanned.count; i++)
	{
		const Example *example = &spanned.items[order[i]];

		check_cancel_at(i);
		extend(&coverage,
		       (CoveredSpan){by_group ? example->group : ANY_GROUP, example->first, example->last},
		       shortest);
	}
	mem_free(order);
	mem_free(spanned.items);
	return coverage;
}

void
coverage_coarsen(Coverage *coverage, int32_t max_count)
{
	const int32_t count = coverage->count;
	const CoveredSpan *stretches = coverage->stretches;

	if (count <= max_count)
		return;

	double *gaps = NEW_ARRAY(count, double);
	int32_t n_gaps = 0;

	for (int32_t i = 1; i < count; i++)
		if (stretches[i].group == stretches[i - 1].group)
			gaps[n_gaps++] = stretches[i].first - stretches[i - 1].last;

	const double max_gap =
	    n_gaps > 0 ? select_double(gaps, n_gaps, LESSER(count - max_count, n_gaps) - 1) : 0;

	coverage->count = 0;
	for (int32_t i = 0; i < count; i++)
		extend(coverage, stretches[i], max_gap);
	mem_free(gaps);
}

bool
coverage_meets(const Coverage *coverage, uint64_t group, const Example *example)
{
	int32_t low = 0;
	int32_t high = coverage->count;

	/* Finds the group's first stretch that does not end before the example starts. */
	while (low < high)
	{
		const int32_t middle = low + (high - low) / 2;
		const CoveredSpan *stretch = &coverage->stretches[middle];

		if (stretch->group != group ? stretch->group < group : stretch->last < example->first)
			low = middle + 1;
		else
			high = middle;
	}
	return low < coverage->count && coverage->stretches[low].group == group &&
	       coverage->stretches[low].first <= example->last;
}
