/*
 * picker.c
 *	  A tournament tree over the distances, so that a pick costs about one window's length.
 */
#include "search/picker.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

#define LEAF_WINDOWS 64

/* Brings the leaves from first to last, and all above them, up to date. */
static void
update_leaves(Picker *picker, int64_t first, int64_t last)
{
	double *tree = picker->tree;

	for (int64_t leaf = first; leaf <= last; leaf++)
	{
		const int64_t end = LESSER((leaf + 1) * LEAF_WINDOWS, picker->count);
		double least = INFINITY;

		check_cancel_at(leaf);
		for (int64_t i = leaf * LEAF_WINDOWS; i < end; i++)
			least = LESSER(picker->sign * picker->distances[i], least);
		tree[picker->n_leaves + leaf] = least;
	}
	for (int64_t low = picker->n_leaves + first, high = picker->n_leaves + last; low > 1;)
	{
		low /= 2;
		high /= 2;
		for (int64_t node = low; node <= high; node++)
			tree[node] = LESSER(tree[2 * node], tree[2 * node + 1]);
	}
}

Picker
picker_start(double *distances, int64_t count, int64_t length, bool greatest)
{
	Picker picker = {.count = count, .length = length, .sign = greatest ? -1 : 1, .n_leaves = 1};

	while (picker.n_leaves * LEAF_WINDOWS < count)
		picker.n_leaves *= 2;
	picker.distances = distances;
	picker.tree = NEW_ARRAY(2 * picker.n_leaves, double);
	update_leaves(&picker, 0, picker.n_leaves - 1);
	return picker;
}

int64_t
picker_best(const Picker *picker)
{
	const double best = picker->tree[1];
	int64_t node = 1;

	if (isinf(best))
		return -1;
	while (node < picker->n_leaves)
		node = 2 * node + (picker->tree[2 * node] != best);

	int64_t window = (node - picker->n_leaves) * LEAF_WINDOWS;

	while (picker->sign * picker->distances[window] != best)
		window++;
	return window;
}

void
picker_update(Picker *picker, int64_t window)
{
	update_leaves(picker, window / LEAF_WINDOWS, window / LEAF_WINDOWS);
}

void
picker_exclude(Picker *picker, int64_t window)
{
	const int64_t first = GREATER(window - picker->length + 1, 0);
	const int64_t last = LESSER(window + picker->length, picker->count) - 1;

	check_cancel();
	for (int64_t i = first; i <= last; i++)
		picker->distances[i] = NAN;
	update_leaves(picker, first / LEAF_WINDOWS, last / LEAF_WINDOWS);
}
