/*
 * resample.h
 *	  Puts a series into bins of equal width (see bins.h).
 */
#ifndef MTS_RESAMPLE_H
#define MTS_RESAMPLE_H

#include "series/kinds.h"
#include "series/series.h"

typedef struct Resampling
{
	Place step;
	double max_gap;           /* or 0, for each channel's own rhythm */
	const ChannelKind *kinds; /* one for each channel; or NULL, for all linear */
} Resampling;

typedef struct Resampled
{
	/* Its axis is even, unless bins were left out. */
	Series series;
	int64_t readings;      /* of all channels */
	int64_t readings_lost; /* in bins that are missing because they are mostly gap */
	double bins_left_out;  /* in gaps that dwarf the rest, as after a reading dated 1970 */
} Resampled;

/* The series must have an axis and at least one step. */
extern Resampled series_resample(const Series *series, Resampling how);

#endif
