/*
 * runs.h
 *	  Sensors that repeat one value, or give none while the others go on.
 */
#ifndef MTS_ANOMALY_RUNS_H
#define MTS_ANOMALY_RUNS_H

#include "anomaly/recording.h"

/* A channel whose healthy runs would need a longer limit has none. */
#define MAX_RUN_LIMIT 4096

/* The score grows no further, so that it depends only on the steps nearby. */
#define MAX_RUN_SCORE 3

typedef enum RunKind
{
	RUN_FROZEN,
	RUN_SILENT,
	N_RUN_KINDS
} RunKind;

typedef struct RunLimits
{
	int32_t steps[N_RUN_KINDS]; /* a longer run is an anomaly; 0 if none is */
} RunLimits;

extern RunLimits runs_fit(const Recording *recording, int32_t channel);

/* A score above 1 for each step of a run that is too long, and 0 for others; NULL if none is. */
extern float *runs_curve(const RunLimits *limits, const Stretch *stretch, int32_t n_channels,
                         int32_t channel);

#endif
