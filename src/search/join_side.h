/*
 * join_side.h
 *	  The windows of one series, as a join reads them.
 */
#ifndef MTS_JOIN_SIDE_H
#define MTS_JOIN_SIDE_H

#include "search/join_kernels.h"
#include "series/grid.h"

typedef struct JoinChannel
{
	JoinTerms terms;
	double *offsets;
	int32_t *next_restart; /* the first window, from this one on, at which sums start afresh */
} JoinChannel;

typedef struct JoinSide
{
	int64_t count; /* of windows */
	int64_t length;
	int32_t n_channels;
	bool znorm;
	JoinChannel *channels;
	double *energies; /* as in Band */
} JoinSide;

/* Takes the channels in the given order, or their own for NULL.  It excludes incomplete windows. */
extern JoinSide join_side(const EvenGrid *grid, const int32_t *order, int64_t length, bool znorm);

/* An excluded window neither has a neighbour nor is one. */
static inline void
join_side_exclude(const JoinSide *side, int64_t window)
{
	side->energies[window] = INFINITY;
}

static inline bool
join_side_has(const JoinSide *side, int64_t window)
{
	return window >= 0 && window < side->count && side->energies[window] < INFINITY;
}

/* A window is no neighbour of those that start within so many steps of it in the same series. */
static inline int64_t
exclusion_zone(int64_t length)
{
	return (length + 3) / 4;
}

/* An array over windows or steps, which may be indexed a band beyond either end. */
extern double *join_padded_array(int64_t count, double fill);

#endif
