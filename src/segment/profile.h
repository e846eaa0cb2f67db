/*
 * profile.h
 *	  How well the shapes of windows tell the two sides of each split apart.
 */
#ifndef MTS_PROFILE_H
#define MTS_PROFILE_H

#include "segment/track.h"

#define MAX_QUERIES 512
#define N_VOTES 9

/* Split i lies before the step first + i * stride.  Split 0 has no score. */
typedef struct ScoreProfile
{
	int32_t count;
	int64_t stride;
	double scores[MAX_QUERIES];               /* 0 by chance, and 1 if every window is told right */
	int16_t neighbours[MAX_QUERIES][N_VOTES]; /* of the window after each split */
} ScoreProfile;

/* For the steps from first to before end, which must be at least four windows. */
extern void score_profile(const SegmentTrack *track, int64_t first, int64_t end, int64_t window,
                          int32_t max_queries, ScoreProfile *profile);

/* The score that the two sides of a split have within themselves, at their middles. */
extern double profile_drift(const ScoreProfile *profile, int32_t split);

#endif
