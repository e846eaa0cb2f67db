/*
 * run_tree.c
 *	  Finds the runs of events that are frequent and representative.
 *
 * The tree grows a level at a time.  A run is never more frequent than its prefix, so dropping the
 * rare ones at each level gives the same tree as counting everything first, in bounded memory.  All
 * the runs of a sequence advance together, which leaves no branch that depends on the data.
 */
#include "methods/stem/run_tree.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* A run that is being followed: its node, and where its next event lies. */
typedef struct RunCursor
{
	int32_t node;
	int32_t next;
} RunCursor;

RunTree
run_tree_start(int32_t n_events, int32_t capacity)
{
	return (RunTree){n_events,
	                 1,
	                 NEW_ZEROS(capacity, int32_t),
	                 NEW_ZEROS(capacity, int32_t),
	                 NEW_ZEROS((size_t) capacity * (n_events + 1), int32_t),
	                 NEW_ZEROS(capacity, int32_t)};
}

int32_t
run_tree_add(RunTree *tree, int32_t parent, int32_t event, int32_t count)
{
	const int32_t node = tree->n_nodes++;

	ASSERT(parent < node && event < tree->n_events && run_extensions(tree, parent)[event] == 0);
	tree->parents[node] = parent;
	tree->events[node] = event;
	tree->counts[node] = count;
	return run_extensions(tree, parent)[event] = node;
}

/* Extends each run by one event, counts it, and keeps those that are still in the tree. */
static int32_t
advance(RunTree *tree, const uint8_t *sequence, int32_t stride, RunCursor *cursors,
        int32_t n_cursors)
{
	int32_t *counts = tree->counts;
	const int32_t *children = tree->children;
	const int64_t width = tree->n_events + 1;
	int32_t n_kept = 0;

	for (int32_t i = 0; i < n_cursors; i++)
	{
		const RunCursor cursor = cursors[i];
		const int32_t node = children[cursor.node * width + sequence[cursor.next]];

		counts[node]++;
		cursors[n_kept] = (RunCursor){node, cursor.next + stride};
		n_kept += node != 0;
	}
	return n_kept;
}

/* A copy without the nodes that are flagged, or that descend from one. */
static RunTree
without_nodes(const RunTree *tree, const bool *dropped)
{
	RunTree kept = run_tree_start(tree->n_events, tree->n_nodes);
	int32_t *renumbered = NEW_ZEROS(tree->n_nodes, int32_t);

	for (int32_t node = 1; node < tree->n_nodes; node++)
	{
		const int32_t parent = tree->parents[node];

		if (!dropped[node] && (parent == 0 || renumbered[parent] != 0))
			renumbered[node] =
			    run_tree_add(&kept, renumbered[parent], tree->events[node], tree->counts[node]);
	}
	return kept;
}

/*
 * The count that a run must exceed for no more than max_runs to remain, among the tree's own and
 * the n_tallies candidates.
 */
static int32_t
count_to_exceed(const RunTree *tree, const int32_t *tallies, int64_t n_tallies, MiningLimits limits)
{
	double *counts = NEW_ARRAY(tree->n_nodes + n_tallies, double);
	int64_t n = 0;

	for (int32_t node = 1; node < tree->n_nodes; node++)
		if (tree->counts[node] > limits.min_count)
			counts[n++] = tree->counts[node];
	for (int64_t i = 0; i < n_tallies; i++)
		if (tallies[i] > limits.min_count)
			counts[n++] = tallies[i];

	const int32_t cutoff = n <= limits.max_runs
	                           ? limits.min_count
	                           : (int32_t) select_double(counts, n, n - limits.max_runs - 1);

	mem_free(counts);
	return cutoff;
}

static void
make_room(RunTree *tree, int32_t capacity)
{
	const size_t width = tree->n_events + 1;

	tree->parents = mem_resize(tree->parents, capacity, sizeof(int32_t));
	tree->events = mem_resize(tree->events, capacity, sizeof(int32_t));
	tree->counts = mem_resize(tree->counts, capacity, sizeof(int32_t));
	tree->children = mem_resize(tree->children, capacity * width, sizeof(int32_t));
	memset(run_extensions(tree, tree->n_nodes), 0,
	       (capacity - tree->n_nodes) * width * sizeof(int32_t));
}

void
run_tree_copy(RunTree *empty, const RunTree *tree)
{
	make_room(empty, tree->n_nodes);
	for (int32_t node = 1; node < tree->n_nodes; node++)
		run_tree_add(empty, tree->parents[node], tree->events[node], tree->counts[node]);
}

RunTree
run_tree_mine(const uint8_t *sequence, int32_t length, int32_t stride, int32_t n_events,
              MiningLimits limits)
{
	const int64_t width = n_events + 1;
	RunTree tree = run_tree_start(n_events, 1);
	int32_t n_cursors = (int32_t) ceil_div(length, limits.skipped + 1);
	RunCursor *cursors = NEW_ARRAY(n_cursors, RunCursor);
	int32_t level_start = 0;

	for (int32_t i = 0; i < n_cursors; i++)
		cursors[i] = (RunCursor){0, i * (limits.skipped + 1)};
	for (int32_t depth = 0; depth < limits.max_length && n_cursors > 0; depth++)
	{
		const int32_t level_end = tree.n_nodes;
		const int64_t n_tallies = (level_end - level_start) * width;
		int32_t *tallies = NEW_ZEROS(n_tallies, int32_t);

		for (int32_t i = 0; i < n_cursors; i++)
			tallies[(cursors[i].node - level_start) * width + sequence[cursors[i].next]]++;
		for (int64_t end_mark = n_events; end_mark < n_tallies; end_mark += width)
			tallies[end_mark] = 0;

		limits.min_count = count_to_exceed(&tree, tallies, n_tallies, limits);
		make_room(&tree, level_end + (int32_t) LESSER(n_tallies, limits.max_runs));
		for (int64_t i = 0; i < n_tallies; i++)
			if (tallies[i] > limits.min_count)
				run_tree_add(&tree, level_start + (int32_t) (i / width), (int32_t) (i % width), 0);
		n_cursors = advance(&tree, sequence, stride, cursors, n_cursors);
		level_start = level_end;
		mem_free(tallies);
		check_cancel();
	}
	mem_free(cursors);

	bool *rare = NEW_ARRAY(tree.n_nodes, bool);

	for (int32_t node = 0; node < tree.n_nodes; node++)
		rare[node] = tree.counts[node] <= limits.min_count;
	return without_nodes(&tree, rare);
}

/* R = |G| / (|G| - 1) * (1 - sum of p^2), over the extensions G and their shares p. */
double
run_representativeness(const RunTree *tree, int32_t node)
{
	double n_extensions = 0;
	double total = 0;
	double squares = 0;

	for (int32_t event = 0; event < tree->n_events; event++)
	{
		const int32_t child = run_extensions(tree, node)[event];
		const double count = child != 0 ? tree->counts[child] : 0;

		n_extensions += child != 0;
		total += count;
		squares += count * count;
	}
	return n_extensions < 2 ? 0
	                        : n_extensions / (n_extensions - 1) * (1 - squares / (total * total));
}

bool
run_is_leaf(const RunTree *tree, int32_t node)
{
	for (int32_t event = 0; event < tree->n_events; event++)
		if (run_extensions(tree, node)[event] != 0)
			return false;
	return true;
}

RunTree
run_tree_prune(const RunTree *tree, double threshold)
{
	bool *stays_inner = NEW_ZEROS(tree->n_nodes, bool);
	bool *dropped = NEW_ZEROS(tree->n_nodes, bool);

	stays_inner[0] = true;
	for (int32_t node = tree->n_nodes - 1; node > 0; node--)
	{
		stays_inner[node] |=
		    !run_is_leaf(tree, node) && run_representativeness(tree, node) > threshold;
		stays_inner[tree->parents[node]] |= stays_inner[node];
	}
	for (int32_t node = 1; node < tree->n_nodes; node++)
		dropped[node] = !stays_inner[tree->parents[node]];
	return without_nodes(tree, dropped);
}

int32_t
run_events(const RunTree *tree, int32_t node, uint8_t *events)
{
	int32_t length = 0;

	for (int32_t at = node; at != 0; at = tree->parents[at])
		length++;
	ASSERT(length <= MAX_RUN_LENGTH);
	for (int32_t at = node, i = length; i > 0; at = tree->parents[at])
		events[--i] = (uint8_t) tree->events[at];
	return length;
}
