/*
 * durations.h
 *	  How long each label lasted in the training rows.
 */
#ifndef MTS_DURATIONS_H
#define MTS_DURATIONS_H

#include "validate/examples.h"

typedef struct Durations
{
	const Dictionary *labels;
	const double *lengths; /* of each label's mean run, in lengths of a window; 0 if unknown */
} Durations;

/* NULL if the examples have no labels, or no places on an axis. */
extern const Durations *durations_of(const Examples *examples);

#endif
