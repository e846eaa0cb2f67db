/*
 * run_tree.h
 *	  A prefix tree of runs of events.
 *
 * Events are bytes below n_events.  A run takes every stride-th event of a sequence, which must be
 * followed by stride bytes equal to n_events; several sequences can thus be joined into one.
 */
#ifndef MTS_RUN_TREE_H
#define MTS_RUN_TREE_H

#include "learn/bytes.h"

#define MAX_RUN_LENGTH 64

/* Node 0 is the empty run, and each node comes after its parent. */
typedef struct RunTree
{
	int32_t n_events;
	int32_t n_nodes;
	int32_t *parents;
	int32_t *events;   /* the last of each run */
	int32_t *children; /* n_nodes by n_events + 1; 0 where there is none */
	int32_t *counts;   /* how often each run was seen; only while mining */
} RunTree;

/* A run that is being followed: its node, and where its next event lies. */
typedef struct RunCursor
{
	int32_t node;
	int32_t next;
} RunCursor;

typedef struct MiningLimits
{
	int32_t max_length;
	int32_t min_count; /* runs seen this often or less are dropped */
	int32_t max_runs;  /* beyond this many, the rarest are dropped too */
} MiningLimits;

extern RunTree run_tree_mine(const uint8_t *sequence, int32_t length, int32_t stride,
                             int32_t n_events, MiningLimits limits);

/* How evenly a run's extensions share its occurrences, from 0 to 1. */
extern double run_representativeness(const RunTree *tree, int32_t node);

/* From the leaves up, a node whose children are all leaves loses them if it is at most threshold.
 */
extern RunTree run_tree_prune(const RunTree *tree, double threshold);

extern bool run_is_leaf(const RunTree *tree, int32_t node);

/* Writes a run's events, and returns their number. */
extern int32_t run_events(const RunTree *tree, int32_t node, uint8_t *events);

/* Counts every run in a sequence.  cursors has room for length; counts[0] is meaningless. */
extern void run_tree_count(const RunTree *tree, const uint8_t *sequence, int32_t length,
                           int32_t stride, RunCursor *cursors, int32_t *counts);

extern void run_tree_write(Writer *out, const RunTree *tree);
extern RunTree run_tree_read(Reader *in, int32_t n_events);

#endif
