/*
 * intervals.h
 *	  The mean and some quantiles of a signal, of each half, of each quarter and so on.
 */
#ifndef MTS_INTERVALS_H
#define MTS_INTERVALS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_DEPTH 6
#define MIN_QUANTILES 2

/* A signal's features go level by level, and interval by interval: the mean, then the quantiles. */
typedef struct Intervals
{
	int32_t depth;       /* the levels of halving, counting the whole as one */
	int32_t n_quantiles; /* of the whole; each level has half as many for an interval */
	int32_t level_starts[MAX_DEPTH + 1];
} Intervals;

extern int32_t quantiles_at(const Intervals *intervals, int32_t level);

/* Sets level_starts, and returns the number of features of one signal. */
extern int32_t intervals_lay_out(Intervals *intervals);

/* For signals of at most this length. */
extern size_t intervals_scratch_size(int32_t length);

/* Signals of one length, at most MAX_LANES of them. */
typedef struct Signals
{
	int32_t count;
	int32_t length;
	const float *const *values;
	bool differences; /* summarise the changes from step to step; a lone value changes by 0 */
	float *features;
	int64_t stride; /* from one signal's features to the next's */
} Signals;

extern void summarize_intervals(const Intervals *intervals, const Signals *signals, void *scratch);

#endif
