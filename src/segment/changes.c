/*
 * changes.c
 *	  Backward elimination of changes.
 *
 * A test is only fair on steps that hold no other change.  So candidates are proposed freely, and
 * each is then tested between its neighbours.  Those that fail go, the weaker first, which widens
 * the view of the rest.
 */
#include "segment/changes.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* Changes could move each other for ever, so this many rounds without a loss end the search. */
#define QUIET_ROUNDS 2

void
changes_add(Changes *changes, Change change)
{
	if (changes->count == changes->capacity)
	{
		changes->capacity = 2 * changes->capacity + 16;
		changes->items = mem_resize(changes->items, changes->capacity, sizeof(Change));
	}
	changes->items[changes->count++] = change;
}

static int
compare_steps(const void *arg, int32_t a, int32_t b)
{
	const Change *items = arg;

	return COMPARE(items[a].step, items[b].step);
}

void
changes_sort(Changes *changes)
{
	int32_t *order = order_by((int32_t) changes->count, compare_steps, changes->items);
	Changes sorted = {.length = changes->length};

	for (int64_t i = 0; i < changes->count; i++)
		if (changes->items[order[i]].step > changes_bound(&sorted, sorted.count))
			changes_add(&sorted, changes->items[order[i]]);
	mem_free(order);
	if (changes->items != NULL)
		mem_free(changes->items);
	*changes = sorted;
}

static void
test_again(Changes *changes, ChangeTest test, const void *arg)
{
	for (int64_t i = 0; i < changes->count; i++)
	{
		Change *change = &changes->items[i];
		const int64_t first = changes_bound(changes, i);
		const int64_t end = changes_bound(changes, i + 2);
		const int64_t near = change->step;

		if (change->settled || (change->first == first && change->end == end))
			continue;
		check_cancel();
		*change = test(arg, first, end, near);
		change->step = change->step < 0 ? near : change->step;
		change->first = first;
		change->end = end;
	}
}

/* Drops those that fail and have no weaker neighbour, but never two in a row. */
static bool
drop_weakest(Changes *changes)
{
	const int64_t count = changes->count;
	double before = INFINITY;

	changes->count = 0;
	for (int64_t i = 0; i < count; i++)
	{
		const Change change = changes->items[i];
		const double after = i + 1 < count ? changes->items[i + 1].evidence : INFINITY;
		const bool drop = !change.settled && change.evidence < 1 && change.evidence <= before &&
		                  change.evidence <= after;

		if (!drop)
			changes->items[changes->count++] = change;
		/* No evidence compares as less than NaN, so the next one stays. */
		before = drop ? NAN : change.evidence;
	}
	return changes->count < count;
}

void
changes_settle(Changes *changes, ChangeTest test, const void *arg)
{
	changes_sort(changes);
	for (int quiet = 0; quiet < QUIET_ROUNDS;)
	{
		test_again(changes, test, arg);
		quiet = drop_weakest(changes) ? 0 : quiet + 1;
	}
	for (int64_t i = 0; i < changes->count; i++)
		changes->items[i].settled = true;
}
