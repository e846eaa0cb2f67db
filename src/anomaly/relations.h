/*
 * relations.h
 *	  How far each channel's level lies from what the other channels imply.
 */
#ifndef MTS_RELATIONS_H
#define MTS_RELATIONS_H

#include "anomaly/recording.h"

/* Levels are means over this many steps to either side. */
#define LEVEL_REACH 4
#define LEVEL_SPAN (2 * LEVEL_REACH + 1)
#define RELATION_FOLDS 4

/* Channel c's residual is row c of weights times the levels, less its offset. */
typedef struct Regression
{
	float *weights;
	float *offsets;
} Regression;

typedef struct Relations
{
	Regression all;
	float *spreads; /* the deviation of each held-out residual */

	/* For held-out steps, and not stored: the fits without each part of the recording. */
	Regression folds[RELATION_FOLDS];
	int64_t fold_length;
} Relations;

/*
 * excerpt is a held-out part of a recording of that length.  Lowers each channel's drift to what it
 * does not share with others, and sets each of spreads to the part that is due to drift.
 */
extern Relations relations_fit(const Recording *excerpt, int64_t length, double *drifts);

/* Adds the held-out deviation of a channel's residual to its spread. */
extern void relations_widen(Relations *relations, int32_t n_channels, int32_t channel,
                            double deviation);

/* The residuals, channel after channel; NaN where a channel that they rest on was not read. */
extern float *relations_curves(const Relations *relations, const Stretch *stretch,
                               int32_t n_channels);

#endif
