/*
 * track.h
 *	  A series as the tests for a change want it: standardised, and with no missing value.
 */
#ifndef MTS_TRACK_H
#define MTS_TRACK_H

#include "series/series.h"

#define SHORTEST_SEGMENT INT64_C(8)

typedef struct SegmentTrack
{
	int32_t n_channels; /* those that vary; may be 0 */
	int64_t length;
	double *values; /* channel after channel, each of mean 0 and variance 1 */
	double *floors; /* for each channel, the variance that its resolution hides */
	int64_t *steps; /* the series' step for each of the track's */
} SegmentTrack;

extern SegmentTrack track_of(const Series *series);

/* The steps from first[0] and from first[1], end to end.  The result has no steps. */
extern SegmentTrack track_join(const SegmentTrack *track, const int64_t first[2],
                               const int64_t count[2]);

static inline const double *
track_channel(const SegmentTrack *track, int32_t channel)
{
	return track->values + channel * track->length;
}

#endif
