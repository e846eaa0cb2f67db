/*
 * choose_regimes.h
 *	  Decides whether a fit scales its readings within operating regimes.
 */
#ifndef MTS_CHOOSE_REGIMES_H
#define MTS_CHOOSE_REGIMES_H

#include "dataset/regimes.h"

/* The regimes of the rows, if they have any and held-out rows gain by them; otherwise NULL. */
extern const Regimes *choose_regimes(const TrainingSet *set, uint64_t seed);

#endif
