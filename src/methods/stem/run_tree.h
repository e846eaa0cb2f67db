/*
 * run_tree.h
 *	  A prefix tree of runs of events, which the paper calls n-grams.
 *
 * Events are bytes below n_events, and a run takes every stride-th event of a sequence.  A sequence
 * that is mined must be followed by stride end marks, which are bytes equal to n_events.  No run
 * crosses them, so several sequences can be joined into one.
 */
#ifndef MTS_STEM_RUN_TREE_H
#define MTS_STEM_RUN_TREE_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_RUN_LENGTH 64

/* Node 0 is the empty run, and each node comes after its parent. */
typedef struct RunTree
{
	int32_t n_events;
	int32_t n_nodes;
	int32_t *parents;
	int32_t *events;   /* the last of each run */
	int32_t *children; /* n_nodes by n_events + 1; 0 where there is none; NULL in a loaded forest */
	int32_t *counts;   /* how often each run was seen; only while mining */
} RunTree;

typedef struct MiningLimits
{
	int32_t max_length;
	int32_t min_count; /* runs seen this often or less are dropped */
	int32_t max_runs;  /* beyond this many, the rarest are dropped too */
	int32_t skipped;   /* the events passed over after each start of a run */
} MiningLimits;

/* A tree of only the empty run, with room for capacity nodes. */
extern RunTree run_tree_start(int32_t n_events, int32_t capacity);

/* Extends a run by an event, and returns the new node. */
extern int32_t run_tree_add(RunTree *tree, int32_t parent, int32_t event, int32_t count);

/* The copy stays in the scope in which the empty tree was started. */
extern void run_tree_copy(RunTree *empty, const RunTree *tree);

/* The node that each event leads to, or 0. */
static inline int32_t *
run_extensions(const RunTree *tree, int32_t node)
{
	return tree->children + (int64_t) node * (tree->n_events + 1);
}

extern RunTree run_tree_mine(const uint8_t *sequence, int32_t length, int32_t stride,
                             int32_t n_events, MiningLimits limits);

/* How evenly a run's extensions share its occurrences, from 0 to 1. */
extern double run_representativeness(const RunTree *tree, int32_t node);

/*
 * From the leaves up, a run whose extensions are all leaves loses them, unless it is more
 * representative than the threshold.
 */
extern RunTree run_tree_prune(const RunTree *tree, double threshold);

extern bool run_is_leaf(const RunTree *tree, int32_t node);

/* Writes a run's events, and returns their number. */
extern int32_t run_events(const RunTree *tree, int32_t node, uint8_t *events);

#endif
