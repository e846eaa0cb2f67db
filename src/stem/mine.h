/*
 * mine.h
 *	  Fits STEM.
 */
#ifndef MTS_MINE_H
#define MTS_MINE_H

#include "learn/method.h"

#define MAX_STREAMS 4096
#define MAX_LEVELS 64

extern void stem_fit(Fit *fit);

#endif
