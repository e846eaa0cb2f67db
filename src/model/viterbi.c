/*
 * viterbi.c
 *	  The best sequence of states for a stream of evidence, if leaving a state has a cost.
 *
 * This is Viterbi's algorithm.  The cost does not depend on the state entered, so all switches at
 * one step come from the same state, and a step takes time linear in the states.
 */
#include "model/viterbi.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"

Viterbi
viterbi_start(int32_t n_states, const double *costs, int32_t capacity)
{
	return (Viterbi){.n_states = n_states,
	                 .costs = costs,
	                 .capacity = capacity,
	                 .scores = NEW_ZEROS(n_states, double),
	                 .sources = NEW_ARRAY(capacity, int32_t),
	                 .switched = NEW_ARRAY((size_t) capacity * n_states, bool)};
}

int32_t
viterbi_add(Viterbi *viterbi, const double *evidence)
{
	double *scores = viterbi->scores;
	bool *switched = viterbi->switched + (size_t) viterbi->count * viterbi->n_states;
	int32_t source = 0;

	ASSERT(viterbi->count < viterbi->capacity);
	for (int32_t k = 1; k < viterbi->n_states; k++)
		if (scores[k] - viterbi->costs[k] > scores[source] - viterbi->costs[source])
			source = k;

	/* Scores are kept relative to that of a switch, so that they stay small. */
	const double after_switch = scores[source] - viterbi->costs[source];

	for (int32_t k = 0; k < viterbi->n_states; k++)
	{
		switched[k] = after_switch > scores[k];
		scores[k] = GREATER(scores[k] - after_switch, 0) + evidence[k];
	}
	viterbi->sources[viterbi->count++] = source;
	return index_of_max(scores, viterbi->n_states);
}

void
viterbi_path(const Viterbi *viterbi, int32_t *states)
{
	int32_t state = index_of_max(viterbi->scores, viterbi->n_states);

	for (int64_t step = viterbi->count - 1; step >= 0; step--)
	{
		states[step] = state;
		if (viterbi->switched[step * viterbi->n_states + state])
			state = viterbi->sources[step];
	}
}

void
viterbi_drop(Viterbi *viterbi, int32_t count)
{
	const size_t n_states = viterbi->n_states;

	ASSERT(count <= viterbi->count);
	viterbi->count -= count;
	memmove(viterbi->sources, viterbi->sources + count, viterbi->count * sizeof(int32_t));
	memmove(viterbi->switched, viterbi->switched + count * n_states,
	        viterbi->count * n_states * sizeof(bool));
	if (viterbi->count == 0)
		memset(viterbi->scores, 0, n_states * sizeof(double));
}
