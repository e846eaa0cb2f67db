/*
 * sample.h
 *	  Prepares a series for a model.
 */
#ifndef MTS_SAMPLE_H
#define MTS_SAMPLE_H

#include "base/error.h"
#include "dataset/schema.h"

/* Why a series cannot be scored; message is NULL if it can. */
typedef struct Problem
{
	ErrorCode code;
	const char *message;
	const char *hint;
} Problem;

/* Matches the channels, checks the length and the rate, fills missing values and scales. */
extern Problem sample_prepare(const InputRules *rules, const Schema *schema, const Series *series,
                              Sample *sample);

/* Centres and scales the values by their own mean and deviation; flat ones become 0. */
extern void normalize_channel(float *values, int32_t length);

/* A scaled value as it is up to 8 deviations, and growing only with its logarithm beyond. */
extern float tame_value(double scaled);

/* The reading that a scaled value stands for. */
extern double unscaled_value(const Schema *schema, int32_t channel, double scaled);

/* The problems that training rows can have too. */
extern Problem problem_absent_channel(const char *channel, bool wholly_missing);
extern Problem problem_no_values(void);
extern Problem problem_huge_value(const double *values, int64_t length);
extern Problem problem_far_value(const Schema *schema, int32_t channel);
extern Problem problem_rate(AxisKind kind, double step, double expected);
extern Problem problem_channel_count(int32_t count, int32_t expected);
extern Problem problem_shape(const Channels *channels, const Channels *expected);

extern void raise_if_problem(Problem problem);

#endif
