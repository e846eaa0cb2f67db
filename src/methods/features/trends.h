/*
 * trends.h
 *	  The channels' levels and trends taken together: a part of auto, in the form of a method.
 */
#ifndef MTS_TRENDS_H
#define MTS_TRENDS_H

#include "learn/method.h"

extern const Method trends_method;

#endif
