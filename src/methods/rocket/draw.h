/*
 * draw.h
 *	  Fits rocket.
 */
#ifndef MTS_ROCKET_DRAW_H
#define MTS_ROCKET_DRAW_H

#include "learn/method.h"
#include "methods/rocket/layer.h"

extern RocketLayer draw_layer(const Fit *fit);

#endif
