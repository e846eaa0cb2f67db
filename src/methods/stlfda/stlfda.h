/*
 * stlfda.h
 *	  Sparse tensor local Fisher discriminant analysis.
 */
#ifndef MTS_STLFDA_H
#define MTS_STLFDA_H

#include "learn/method.h"

extern const Method stlfda_method;

#endif
