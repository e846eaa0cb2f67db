/*
 * spikes.h
 *	  How far single readings lie from what their neighbours imply.
 */
#ifndef MTS_SPIKES_H
#define MTS_SPIKES_H

#include "anomaly/recording.h"

/* How many steps to either side a reading is compared with. */
#define SPIKE_REACH 3

typedef enum SpikeMeasure
{
	SPIKE_INTERPOLATION, /* from the best linear interpolation */
	SPIKE_JUMP,          /* the smaller of the changes before and after it */
	SPIKE_MEDIAN,        /* from the median around it */
	N_SPIKE_MEASURES
} SpikeMeasure;

typedef struct SpikeModel
{
	float weights[SPIKE_REACH - 1]; /* of the farther neighbours in the interpolation */
	float gains[N_SPIKE_MEASURES];  /* 1 over the largest deviation that is still usual */
} SpikeModel;

extern SpikeModel spikes_fit(const Recording *recording, int32_t channel);

/* For each step, by how many times the usual limit it lies beyond that limit; mostly 0. */
extern float *spikes_curve(const SpikeModel *model, const Track *track, int32_t length);

#endif
