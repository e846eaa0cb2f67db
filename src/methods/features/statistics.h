/*
 * statistics.h
 *	  A few plain statistics of each channel, for trees to split on.
 */
#ifndef MTS_STATISTICS_H
#define MTS_STATISTICS_H

#include "learn/method.h"

extern const Method statistics_method;

/* As a fit with the default options would give it.  The features of an absent channel are 0. */
extern Extractor statistics_extractor(const Schema *schema);

#endif
