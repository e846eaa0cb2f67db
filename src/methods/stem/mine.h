/*
 * mine.h
 *	  Fits STEM.
 */
#ifndef MTS_STEM_MINE_H
#define MTS_STEM_MINE_H

#include "learn/method.h"
#include "methods/stem/forest.h"

extern RunForest mine_forest(const Fit *fit);

#endif
