/*
 * automaton.c
 *	  Counts the runs of a tree in a sequence, after Aho and Corasick (1975).
 *
 * Each event is credited only to the longest run that ends with it.  Every suffix of that run ends
 * there too, so one pass over the tree afterwards adds each run's count to that of its suffix.
 */
#include "methods/stem/automaton.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"

Automaton
automaton_of(const RunTree *tree)
{
	const int32_t n_nodes = tree->n_nodes;
	const Automaton automaton = {n_nodes, NEW_ARRAY((size_t) tree->n_events * n_nodes, int32_t),
	                             NEW_ZEROS(n_nodes, int32_t), NEW_ZEROS(n_nodes, int32_t)};

	for (int32_t i = 0, n_ordered = 1; i < n_nodes; i++)
	{
		const int32_t node = automaton.order[i];

		ASSERT(i < n_ordered); /* every node descends from the root */
		check_cancel_at(i);
		for (int32_t event = 0; event < tree->n_events; event++)
		{
			int32_t *next = automaton.next + (size_t) event * n_nodes;
			const int32_t child = run_extensions(tree, node)[event];
			const int32_t shorter = node == 0 ? 0 : next[automaton.suffixes[node]];

			next[node] = child != 0 ? child : shorter;
			if (child != 0)
			{
				automaton.suffixes[child] = shorter;
				automaton.order[n_ordered++] = child;
			}
		}
	}
	return automaton;
}

/* A run takes every stride-th event, so there are stride sequences, each with its own state. */
void
automaton_count(const Automaton *automaton, const uint8_t *sequence, int32_t length, int32_t stride,
                int32_t *counts)
{
	const int32_t *next = automaton->next;
	const size_t n_nodes = automaton->n_nodes;

	memset(counts, 0, n_nodes * sizeof(int32_t));
	for (int32_t first = 0, n_read = 0; first < stride; first++)
		for (int64_t i = first, node = 0; i < length; i += stride)
		{
			node = (next + sequence[i] * n_nodes)[node];
			counts[node]++;
			check_cancel_at(n_read++);
		}
	for (size_t i = n_nodes - 1; i > 0; i--)
		counts[automaton->suffixes[automaton->order[i]]] += counts[automaton->order[i]];
}
