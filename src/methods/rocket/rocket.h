/*
 * rocket.h
 *	  The method rocket: fixed convolution kernels at many dilations.
 */
#ifndef MTS_ROCKET_H
#define MTS_ROCKET_H

#include "learn/method.h"

extern const Method rocket_method;

#endif
