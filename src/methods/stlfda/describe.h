/*
 * describe.h
 *	  Names the sensors, pixels and steps behind each feature.
 */
#ifndef MTS_STLFDA_DESCRIBE_H
#define MTS_STLFDA_DESCRIBE_H

#include "learn/method.h"

/* The extractor's state is a Projection. */
extern FeatureNote stlfda_describe_feature(const Extractor *self, int32_t feature);
extern void stlfda_locate(const Extractor *self, const Sample *sample, Evidence *evidence);

#endif
