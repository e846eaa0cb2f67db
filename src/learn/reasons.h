/*
 * reasons.h
 *	  Collects the strongest stretches of evidence for an answer.
 */
#ifndef MTS_REASONS_H
#define MTS_REASONS_H

#include <math.h>

#include "learn/method.h"

/* For a label only what speaks for it counts; for a value, what moves it either way. */
static inline double
evidence_strength(double contribution, bool either_way)
{
	return either_way ? fabs(contribution) : contribution;
}

/* What a head makes of each feature of one sample. */
typedef struct Attribution
{
	const float *features;
	const double *contributions;
	const float *slopes; /* of each contribution, as its feature rises */
} Attribution;

typedef struct Reasons
{
	bool either_way;
	int32_t count;
	Evidence *strongest; /* up to MAX_EVIDENCE, in falling order */
	double total;        /* the strength of all, kept or not */
} Reasons;

/* Keeps a reason, whose strength is above 0, if it is among the strongest so far. */
extern void reasons_add(Reasons *reasons, const Evidence *reason);

/*
 * Adds the stretches of some channels in which evidence gathers, each as a copy of source.  sums[t]
 * is the evidence before step t, for t from 0 to length.
 */
extern void reasons_add_stretches(Reasons *reasons, Evidence source, const double *sums,
                                  int32_t length);

/*
 * Narrows evidence to the peak (for a sign of 1) or the dip (-1) of its channel within its steps:
 * the steps around the extreme that stay on its side of their mean.
 */
extern void evidence_narrow_to_extreme(Evidence *evidence, const Sample *sample, float sign);

#endif
