/*
 * arithmetic.h
 *	  Arithmetic on series, value by value.  A missing value gives a missing result.
 */
#ifndef MTS_SIGNAL_ARITHMETIC_H
#define MTS_SIGNAL_ARITHMETIC_H

#include "series/series.h"

typedef enum Operation
{
	OPERATION_ADD,
	OPERATION_SUBTRACT,
	OPERATION_MULTIPLY,
	OPERATION_DIVIDE /* a value divided by 0 is missing */
} Operation;

/* The result has the names and the axis of a, or of b where a has none. */
extern Series signal_combine(const Series *a, Operation operation, const Series *b);
extern Series signal_combine_number(const Series *series, Operation operation, double number,
                                    bool number_first);

/* Less the reference's mean, and divided by its deviation unless that is 0. */
extern Series signal_scale(const Series *series, const Series *reference);

/* The Euclidean length of each step, where channels that are read in turn are interpolated. */
extern Series signal_magnitude(const Series *series);

/* Each raises an error with the numbers, unless the two series match step for step. */
extern void signal_require_same_shape(const Channels *a, const Channels *b);
extern void signal_require_same_steps(const Series *a, const Series *b);

#endif
