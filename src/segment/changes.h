/*
 * changes.h
 *	  A list of changes, and how candidates are thinned to those that hold.
 */
#ifndef MTS_CHANGES_H
#define MTS_CHANGES_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Change
{
	int64_t step;    /* the first of the new segment */
	double evidence; /* as a multiple of what its test asks for, so it holds from 1 */
	double score;    /* how unlike the two sides are, from 0 to 1 */
	bool settled;    /* changes_settle() leaves it alone */
	int64_t first;   /* the steps on which it was last tested */
	int64_t end;
} Change;

#define NO_CHANGE ((Change){.step = -1, .evidence = -INFINITY})

typedef struct Changes
{
	Change *items;
	int64_t count;
	int64_t capacity;
	int64_t length; /* of the track */
} Changes;

/* The first step of segment i, counted from 0; or the length, for any i past the last segment. */
static inline int64_t
changes_bound(const Changes *changes, int64_t i)
{
	return i == 0 ? 0 : i > changes->count ? changes->length : changes->items[i - 1].step;
}

extern void changes_add(Changes *changes, Change change);

/* Puts them in order, and keeps one for each step. */
extern void changes_sort(Changes *changes);

/* The best change within the steps from first to before end, for a candidate at the step near. */
typedef Change (*ChangeTest)(const void *arg, int64_t first, int64_t end, int64_t near);

/* Moves each unsettled change to its best place between its neighbours, or drops it. */
extern void changes_settle(Changes *changes, ChangeTest test, const void *arg);

#endif
