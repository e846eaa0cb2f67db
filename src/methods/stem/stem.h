/*
 * stem.h
 *	  The method stem: patterns of motion events.
 */
#ifndef MTS_STEM_H
#define MTS_STEM_H

#include "learn/method.h"

extern const Method stem_method;

#endif
