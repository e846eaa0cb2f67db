/*
 * cross_fit.h
 *	  Held-out scores for a method whose features are themselves fitted to the answers.
 */
#ifndef MTS_CROSS_FIT_H
#define MTS_CROSS_FIT_H

#include "learn/method.h"

/* Does the work of a method's fit() for a part of the rows. */
typedef void (*PartFitter)(Fit *part, const void *arg);

/* Scores every row by features and a head that did not see it; or none, if they are too many. */
extern HeldOut cross_fit(const Fit *whole, const Method *method, PartFitter fit_part,
                         const void *arg);

#endif
