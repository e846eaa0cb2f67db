/*
 * merge_evidence.h
 *	  Merges the evidence of many features into a few reasons, each for one place in the series.
 */
#ifndef MTS_MERGE_EVIDENCE_H
#define MTS_MERGE_EVIDENCE_H

#include <math.h>

#include "learn/method.h"

/* For a label only what speaks for it counts; for a value, what moves it either way. */
static inline double
evidence_strength(double contribution, bool either_way)
{
	return either_way ? fabs(contribution) : contribution;
}

/* A located feature.  If it was drawn from among many, it stands for more than itself. */
typedef struct Witness
{
	Evidence evidence;
	double weight; /* the contributions that it stands for */
} Witness;

/*
 * Fills reasons, which has room for count, and returns their number.  Each has a positive strength,
 * its main channel first, and the feature of its strongest member, but no description.
 */
extern int32_t merge_evidence(const Witness *witnesses, int32_t count, bool either_way,
                              Evidence *reasons);

#endif
