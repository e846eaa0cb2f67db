/*
 * subsequences.h
 *	  What searches and joins ask of a series before they compare its windows.
 */
#ifndef MTS_SUBSEQUENCES_H
#define MTS_SUBSEQUENCES_H

#include "series/grid.h"

/* Two values have no shape once normalised.  One pass over the longest is too short to need a check
 * for a cancel. */
#define MIN_SUBSEQUENCE 3
#define MAX_SUBSEQUENCE 10000000

/* Raises an error unless the series has windows of that length.  Both are named for the message. */
extern void check_subsequence_length(int64_t length, const char *what, const Series *series,
                                     const char *series_name);

/* For each channel of a, its counterpart in b: by name if both have names, else by position. */
extern void match_channels(const Channels *a, const Channels *b, int32_t *counterparts);

/*
 * A power of two by which to multiply a channel so that squares of its differences neither overflow
 * nor, if they are to be normalised, underflow.  Raises an error if there is none.
 */
extern double channel_gain(const Series *series, int32_t channel, bool znorm);

/* Copies count values of a channel from the step first, times gain. */
extern void read_subsequence(const Series *series, int32_t channel, int64_t first, int64_t count,
                             double gain, double *values);

/* Raises an error if a series has too many values to be compared as a whole. */
extern void check_whole_size(const Series *series);

/*
 * Copies a channel of a series that is not empty, with mean 0 and deviation 1 if znorm; a flat one
 * is then all 0.  Returns false if a value is missing.
 */
extern bool read_whole_channel(const Series *series, int32_t channel, bool znorm, double *values);

/* Sets to NaN those of count windows, from the step first, that bridge a gap. */
extern void blank_gaps(const EvenGrid *grid, int64_t first, int64_t count, int64_t length,
                       double *windows);

#endif
