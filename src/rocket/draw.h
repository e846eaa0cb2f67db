/*
 * draw.h
 *	  Fits rocket.
 */
#ifndef MTS_DRAW_H
#define MTS_DRAW_H

#include "learn/method.h"

extern void rocket_fit(Fit *fit);

#endif
