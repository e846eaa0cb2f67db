/*
 * recording.h
 *	  Scaled readings as a detector sees them: stretches between gaps, on an even grid.
 */
#ifndef MTS_RECORDING_H
#define MTS_RECORDING_H

#include <math.h>

#include "dataset/schema.h"
#include "series/grid.h"

/* One channel of a stretch.  All is NULL if it has no reading there. */
typedef struct Track
{
	const float *read;   /* NaN where there is no reading */
	const float *filled; /* the same array, if none is missing */
} Track;

typedef struct Stretch
{
	int32_t length;
	int64_t first; /* among the steps of the recording */

	/* The number of its first step on the clock.  Windows start on multiples of their stride. */
	int64_t tick;

	/* The detector learned from these steps, so each must be judged without its own part. */
	bool is_held_out;
	const Track *tracks;
} Stretch;

typedef struct Recording
{
	int32_t n_channels;
	int64_t length; /* of all stretches */
	int32_t n_stretches;
	Stretch *stretches;
} Recording;

/* The samples must have been prepared by the rule "as_read".  Their values are not copied. */
extern Recording recording_of_rows(const Sample *rows, int32_t n_rows, int32_t n_channels);
extern Recording recording_of_sample(const Sample *sample, int32_t n_channels);

/* Evenly spread pieces of at most max_piece steps, with about max_steps in all. */
extern Recording recording_excerpt(const Recording *recording, int64_t max_steps,
                                   int32_t max_piece);

/* The longest stretch in which a channel was read, or NULL. */
extern const Stretch *recording_longest(const Recording *recording, int32_t channel);

static inline bool
track_is_read(const Track *track, int32_t step)
{
	return track->read != NULL && !isnan(track->read[step]);
}

/* How many of count steps from first were read. */
extern int32_t track_count_read(const Track *track, int32_t first, int32_t count);

/* The value below which that share of the values lies; 0 if there is none.  Reorders them. */
extern double quantile_of(float *values, int64_t count, double share);

#endif
