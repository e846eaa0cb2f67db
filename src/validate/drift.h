/*
 * drift.h
 *	  How many independent rows a set of slowly drifting errors is worth.
 */
#ifndef MTS_DRIFT_H
#define MTS_DRIFT_H

#include "validate/examples.h"

/* For comparing two predictions of the chosen targets.  Each has an element for each example. */
extern double drift_effective_rows(const Examples *examples, const bool *chosen,
                                   const double *predicted, const double *rival);

#endif
