/*
 * order.h
 *	  Equality, ordering and hashing of series, by what they hold and not by how it is packed.
 */
#ifndef MTS_ORDER_H
#define MTS_ORDER_H

#include <math.h>

#include "series/series.h"

/* As float8 sorts: 0 equals -0, and missing values are equal and come last. */
static inline int
compare_values(double a, double b)
{
	return isunordered(a, b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

/* Compares the shape, the length, the values, the axis and the names, in that order. */
extern int series_compare(const Series *a, const Series *b);

extern uint64_t series_hash(const Series *series, uint64_t seed);

#endif
