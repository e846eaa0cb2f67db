/*
 * viterbi.h
 *	  The best sequence of states for a stream of evidence, if leaving a state has a cost.
 */
#ifndef MTS_VITERBI_H
#define MTS_VITERBI_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Viterbi
{
	int32_t n_states;
	const double *costs; /* of leaving each state; none is negative */
	int32_t capacity;
	int32_t count;    /* of the steps that are held */
	double *scores;   /* of the best path into each state */
	int32_t *sources; /* for each step, the state from which a switch would come */
	bool *switched;   /* for each step and state, whether its best path switches there */
} Viterbi;

/* Only this allocates. */
extern Viterbi viterbi_start(int32_t n_states, const double *costs, int32_t capacity);

/* Adds a step, for which there must be room.  Returns the state in which the best path now ends. */
extern int32_t viterbi_add(Viterbi *viterbi, const double *evidence);

/* The states of the best path, for all steps that are held. */
extern void viterbi_path(const Viterbi *viterbi, int32_t *states);

/* Drops the oldest steps.  If that is all of them, the next step starts a new sequence. */
extern void viterbi_drop(Viterbi *viterbi, int32_t count);

#endif
