/*
 * values.h
 *	  The values of a series in the smallest form that gives every one of them back exactly.
 */
#ifndef MTS_VALUES_H
#define MTS_VALUES_H

#include "series/packing_kernels.h"
#include "series/series.h"

extern ValueForm smallest_value_form(const Series *series);

/*
 * Writes the values channel after channel, in a form that holds them.  packed may overlap the
 * series' doubles if it starts before them.
 */
extern void pack_values(const Series *series, ValueForm form, void *packed);

/* Gives floats or doubles, as unpacks_narrow() says. */
extern void unpack_values(const void *packed, ValueForm form, int64_t count, void *values);

#endif
