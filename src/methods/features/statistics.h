/*
 * statistics.h
 *	  A few plain statistics of each channel, for trees to split on.
 */
#ifndef MTS_STATISTICS_H
#define MTS_STATISTICS_H

#include "learn/method.h"

extern const Method statistics_method;

/* The statistics that suit these rows, without mixtures.  The features of an absent channel are 0.
 */
extern Extractor statistics_extractor(const TrainingSet *set);

#endif
