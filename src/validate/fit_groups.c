/*
 * fit_groups.c
 *	  Tells a fit which of its rows to hold out together when it tunes and calibrates itself.
 *
 * The user's groups are best, however the rows were split, since tomorrow may bring a new device.
 * They will not do if they are too few, or if most labels would leave with the one group that has
 * them.  Blocks of time then take their place.  Each label is cut into blocks of its own, so that
 * even a single episode of a fault is both learned from and held out.
 */
#include "validate/fit_groups.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "dataset/row_store.h"

#define BLOCKS_PER_LABEL 10

static bool
groups_will_do(const Examples *examples, const bool *chosen)
{
	const Example **firsts = NEW_ZEROS(examples->labels.count + 1, const Example *);
	bool *is_shared = NEW_ZEROS(examples->labels.count + 1, bool);
	int32_t margin = 0; /* labels that several groups have, less the others */

	for (int32_t i = 0; i < examples->count; i++)
	{
		const Example *example = &examples->items[i];

		check_cancel_at(i);
		if (!chosen[i])
			continue;
		if (firsts[example->label] == NULL)
			firsts[example->label] = example;
		is_shared[example->label] |= example->group != firsts[example->label]->group;
	}
	for (int32_t k = 0; k <= examples->labels.count; k++)
		if (firsts[k] != NULL)
			margin += is_shared[k] ? 1 : -1;
	return margin > 0 && examples_have_groups(examples, chosen, MIN_GIVEN_GROUPS);
}

static void
cut_into_blocks(const Examples *examples, const bool *chosen, uint64_t *groups)
{
	const Timeline timeline = examples_timeline(examples, chosen);
	const int32_t *totals = examples_count_labels(examples, chosen);
	int64_t *passed = NEW_ZEROS(examples->labels.count + 1, int64_t);

	for (int32_t i = 0; i < timeline.count; i++)
	{
		const int64_t label = examples->items[timeline.order[i]].label;

		check_cancel_at(i);
		groups[timeline.order[i]] =
		    1 + label * BLOCKS_PER_LABEL + passed[label]++ * BLOCKS_PER_LABEL / totals[label];
	}
}

uint64_t *
fit_groups_of(const Examples *examples, const bool *chosen)
{
	uint64_t *groups = NEW_ZEROS(examples->count, uint64_t);
	MemoryScope *scope = scope_enter();

	if (groups_will_do(examples, chosen))
		for (int32_t i = 0; i < examples->count; i++)
			groups[i] = examples->items[i].group;
	else if (examples->ordered || examples_have_axis(examples))
		cut_into_blocks(examples, chosen, groups);
	scope_leave(scope);
	return groups;
}
