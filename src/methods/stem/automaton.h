/*
 * automaton.h
 *	  Counts the runs of a tree in one step for each event, however long the runs are.
 */
#ifndef MTS_STEM_AUTOMATON_H
#define MTS_STEM_AUTOMATON_H

#include "methods/stem/run_tree.h"

/* Its states are the nodes of a tree: the longest run of the tree with which the events end. */
typedef struct Automaton
{
	int32_t n_nodes;
	int32_t *next;     /* n_events by n_nodes */
	int32_t *suffixes; /* the longest shorter run with which each run ends, or 0 */
	int32_t *order;    /* the nodes, from the shortest run to the longest */
} Automaton;

extern Automaton automaton_of(const RunTree *tree);

/* Sets the count of each node but the root.  A run takes every stride-th event. */
extern void automaton_count(const Automaton *automaton, const uint8_t *sequence, int32_t length,
                            int32_t stride, int32_t *counts);

#endif
