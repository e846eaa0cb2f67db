/*
 * fit_groups.h
 *	  Tells a fit which of its rows to hold out together when it tunes and calibrates itself.
 */
#ifndef MTS_FIT_GROUPS_H
#define MTS_FIT_GROUPS_H

#include "validate/examples.h"

/* A group for each chosen example.  All are 0 if nothing is known, and the fit must guess. */
extern uint64_t *fit_groups_of(const Examples *examples, const bool *chosen);

#endif
