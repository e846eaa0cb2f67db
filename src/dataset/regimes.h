/*
 * regimes.h
 *	  Operating regimes: the few tight modes into which the single readings of a machine may fall.
 */
#ifndef MTS_REGIMES_H
#define MTS_REGIMES_H

#include "dataset/training_set.h"

#define MAX_REGIMES 12
#define MAX_REGIME_CHANNELS 256

/* No regime is sought farther from the mean of a channel than so many of its deviations. */
#define MAX_REGIME_CENTER 8.0f

/* A smaller deviation within a regime, in the units of the schema's scale, is only rounding. */
#define FLAT_IN_REGIME 1e-5f

/* Centres and spreads are in the units of the schema's scale, regime after regime. */
typedef struct Regimes
{
	int32_t count;
	int32_t n_channels;
	const float *shares; /* of the training readings */
	const float *centers;
	const float *spreads;
	const float *weights; /* of each channel, in the distance from a reading to a centre */
} Regimes;

/* The regimes of the rows, or NULL if their readings do not fall into any. */
extern const Regimes *regimes_find(const TrainingSet *set, uint64_t seed);

/*
 * Writes the sample's values as deviations from the centre of each reading's regime.  scaled may be
 * the sample's own values.
 */
extern void regimes_scale(const Regimes *regimes, const Sample *sample, float *scaled);

/* The regime of each of count readings from the step first. */
extern void regimes_assign(const Regimes *regimes, const Sample *sample, int32_t first,
                           int32_t count, int32_t *assigned);

/* The mean of a channel in one of the schema's regimes, in the unit of the readings. */
extern double regime_level(const Schema *schema, int32_t regime, int32_t channel);

extern void regimes_write(const Regimes *regimes, Writer *out);
extern const Regimes *regimes_load(const Schema *schema, Reader *in);

#endif
