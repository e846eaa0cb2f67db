/*
 * sample.h
 *	  Prepares a series for a model.
 */
#ifndef MTS_SAMPLE_H
#define MTS_SAMPLE_H

#include "dataset/problem.h"
#include "series/grid.h"

/*
 * Matches the channels, puts the series on the model's grid, fills missing values and scales.  The
 * sample has the steps of grid.
 */
extern Problem sample_prepare(const InputRules *rules, const Schema *schema, const Series *given,
                              Sample *sample, EvenGrid *grid);

/* Centres and scales the values by their own mean and deviation; flat ones become 0. */
extern void normalize_channel(float *values, int32_t length);

/* A scaled value as it is up to 8 deviations, and growing only with its logarithm beyond. */
extern float compress_outlier(double scaled);

/* The reading that a scaled value stands for; with regimes, its deviations within its own. */
extern double unscaled_value(const Schema *schema, int32_t channel, double scaled);

#endif
