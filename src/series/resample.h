/*
 * resample.h
 *	  Puts a series on an evenly spaced axis.
 */
#ifndef MTS_RESAMPLE_H
#define MTS_RESAMPLE_H

#include "series/series.h"

/*
 * The series must have an axis and a step.  A bin (see bins.h) with readings gets their mean.  One
 * without gets the straight line between the readings around it, at its start, unless those are
 * more than max_gap apart.  A max_gap of 0 means ten median steps of each channel's own readings,
 * since the channels of a pivot may have quite different rates.
 */
extern Series series_resample(const Series *series, Place step, double max_gap);

#endif
