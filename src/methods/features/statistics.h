/*
 * statistics.h
 *	  A few plain statistics of each channel, for trees to split on.
 */
#ifndef MTS_STATISTICS_H
#define MTS_STATISTICS_H

#include "learn/method.h"

extern const Method statistics_method;

#endif
