/*
 * describe.h
 *	  Names the features, and finds the sensors and stretches of time that drove an answer.
 */
#ifndef MTS_GRUCM_DESCRIBE_H
#define MTS_GRUCM_DESCRIBE_H

#include "learn/method.h"

/* The extractor's state is a Predictor. */
extern FeatureNote grucm_describe_feature(const Extractor *self, int32_t feature);
extern int32_t grucm_explain(const Extractor *self, const Sample *sample, int32_t output,
                             Evidence *evidence);

#endif
