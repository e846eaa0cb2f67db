/*
 * mode.h
 *	  Fits the matrix of one mode, of any size.
 */
#ifndef MTS_STLFDA_MODE_H
#define MTS_STLFDA_MODE_H

#include "methods/stlfda/discriminant.h"
#include "methods/stlfda/unfold.h"

/* Modes up to this size are solved from their own scatter. */
#define MAX_DIRECT_SIZE 128

/* Fills goal->dims columns of the fibres' size.  The memo's key must identify the fibres. */
extern void fit_mode(Unfolding *unfolding, const Affinities *affinities, const ModeGoal *goal,
                     uint64_t seed, Memo memo, float *columns);

#endif
