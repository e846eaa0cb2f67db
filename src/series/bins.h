/*
 * bins.h
 *	  Bins of equal width along an axis, aligned to 1970-01-01 or to 0, and the mean within one.
 */
#ifndef MTS_BINS_H
#define MTS_BINS_H

#include <math.h>

#include "series/axis.h"

/* 1970-01-01, counted from 2000-01-01. */
#define UNIX_EPOCH INT64_C(-946684800000000)

/* The number of the bin that holds a place.  Bin 0 starts at the epoch. */
extern int64_t bin_of(AxisKind kind, Place step, Place place);

/* How far into its bin a place lies, from 0 to 1. */
extern double bin_share(AxisKind kind, Place step, Place place);

/* The axis of the starts of the bins from the given one on. */
extern Axis bin_axis(AxisKind kind, Place step, int64_t first_bin);

/* Summing differences from the first value keeps a flat stretch flat.  It starts as zeros. */
typedef struct Mean
{
	long double excess; /* wide enough not to overflow */
	double first;
	int64_t count;
} Mean;

static inline void
mean_add(Mean *mean, double value)
{
	if (isnan(value))
		return;
	if (mean->count++ == 0)
		mean->first = value;
	else
		mean->excess += (long double) value - mean->first;
}

/* NaN if nothing was added. */
static inline double
mean_value(const Mean *mean)
{
	if (mean->count < 2)
		return mean->count == 1 ? mean->first : NAN;
	return (double) (mean->first + mean->excess / mean->count);
}

#endif
