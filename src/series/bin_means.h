/*
 * bin_means.h
 *	  The mean of a channel in each of a row of bins, weighted by time.
 */
#ifndef MTS_BIN_MEANS_H
#define MTS_BIN_MEANS_H

#include "series/rhythm.h"

/* Positions are as by rhythm_position(). */
typedef struct BinRow
{
	double start; /* of the first bin */
	double width;
	int64_t count;
	double first_step; /* of the series, before and after which no gap is counted */
	double last_step;

	/* If each bin starts on a step of an even axis: its steps, and those that the first lacks. */
	int64_t steps_in_bin;
	int64_t steps_lacking;
} BinRow;

/* Channels, or values made from them, that were all read at the same times. */
typedef struct BinnedLines
{
	int32_t count;
	const double **values; /* for each line, one for each reading */
	double **means;        /* for each line, room for one for each bin */
	bool held;             /* a value lasts until the next reading */
} BinnedLines;

/* A bin that is mostly gap gets NaN.  Returns how many readings lie in such bins. */
extern int64_t bin_means(const BinRow *bins, const ChannelRhythm *rhythm, const BinnedLines *lines);

#endif
