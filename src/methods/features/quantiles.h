/*
 * quantiles.h
 *	  Quantiles over intervals: a part of auto, in the form of a method.
 */
#ifndef MTS_QUANTILES_H
#define MTS_QUANTILES_H

#include "learn/method.h"

extern const Method quantiles_method;

#endif
