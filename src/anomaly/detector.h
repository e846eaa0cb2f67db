/*
 * detector.h
 *	  A model of normal behaviour, which scores each step of a series by how unusual it is.
 *
 * Each channel gets several curves, and each curve sees one kind of fault:
 *
 *	windows.c	the distance from windows of several sizes to their nearest healthy ones
 *	spikes.c	how far a reading lies from what its neighbours imply
 *	relations.c	how far a channel's level lies from what the other channels imply
 *	runs.c		how long a sensor has been frozen or silent
 *
 * curves.c joins them into a score, fit.c learns their usual sizes on held-out steps, and
 * threshold.c says which score counts as 1.  profile.c keeps the alarms near their cause.
 * anomalies.c finds the stretches above 1, extent.c their ends, and describe.c puts them
 * into words.
 */
#ifndef MTS_DETECTOR_H
#define MTS_DETECTOR_H

#include "anomaly/relations.h"
#include "anomaly/runs.h"
#include "anomaly/spikes.h"
#include "anomaly/windows.h"

#define MAX_DETECTOR_CHANNELS 1000
#define MIN_HEALTHY_STEPS 100
#define MAX_WINDOW_SIZES 8

typedef struct ChannelModel
{
	double coverage;       /* the share of steps at which it was read */
	double evident_drift;  /* which windows allow for; with more, they would miss faults of level */
	double possible_drift; /* which residuals and the threshold allow for */
	bool is_constant;
	SpikeModel spikes;
	RunLimits runs;
	int32_t n_sizes;
	WindowModel windows[MAX_WINDOW_SIZES]; /* by rising size */
} ChannelModel;

typedef struct Detector
{
	int32_t n_channels;
	ChannelModel *channels;
	Relations relations;
	double threshold; /* of the joined curves */
} Detector;

/* Raises an error past the limit. */
extern void detector_check_channels(int32_t n_channels);

/* Learns from healthy steps, of which about the share false_alarms will score above 1. */
extern Detector *detector_fit(const Recording *healthy, double false_alarms, uint64_t seed);

/* Learns from a recording in order to score it against itself, which it is then marked for. */
extern Detector *detector_fit_self(Recording *recording);

/* How many steps to either side a score depends on. */
extern int32_t detector_reach(const Detector *detector);

/* A score for each step; NaN where no channel was read. */
extern float *detector_profile(const Detector *detector, const Recording *recording);

#endif
