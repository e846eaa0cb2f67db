/*
 * levels.h
 *	  Changes of level or of variance.
 */
#ifndef MTS_LEVELS_H
#define MTS_LEVELS_H

#include "base/numbers.h"
#include "segment/changes.h"
#include "segment/track.h"

typedef struct Levels
{
	const SegmentTrack *track;
	double *sums; /* for each step and channel, of the values before it and of their squares */
	double threshold;
} Levels;

typedef struct Moments
{
	double mean;
	double variance;
} Moments;

extern Levels levels_of(const SegmentTrack *track);

static inline Moments
levels_moments(const Levels *levels, int32_t channel, int64_t first, int64_t end)
{
	const double *low = levels->sums + 2 * (first * levels->track->n_channels + channel);
	const double *high = levels->sums + 2 * (end * levels->track->n_channels + channel);
	const double share = 1 / (double) (end - first);
	const double mean = (high[0] - low[0]) * share;
	const double variance = (high[1] - low[1]) * share - mean * mean;

	return (Moments){mean, GREATER(variance, 0) + levels->track->floors[channel]};
}

/* Tests a change at one step, on the steps from first to before end. */
extern Change levels_test(const Levels *levels, int64_t first, int64_t step, int64_t end);

/* One channel's part of that test, as chi-squared.  Each side needs SHORTEST_SEGMENT steps. */
extern double levels_statistic(const Levels *levels, int32_t channel, int64_t first, int64_t step,
                               int64_t end);

/* The likeliest change among those steps, tested; NO_CHANGE if they are too few. */
extern Change levels_best(const Levels *levels, int64_t first, int64_t end);

/* How far apart the means and variances of two stretches are; 0 if they are equal. */
extern double levels_distance(const Levels *levels, const int64_t first[2], const int64_t count[2]);

/* All the changes that hold. */
extern Changes levels_find(const Levels *levels);

#endif
