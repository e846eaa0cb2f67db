/*
 * thresholds.h
 *	  Rules on one channel's level: a part of auto, in the form of a method.
 */
#ifndef MTS_THRESHOLDS_H
#define MTS_THRESHOLDS_H

#include "learn/method.h"

extern const Method thresholds_method;

#endif
