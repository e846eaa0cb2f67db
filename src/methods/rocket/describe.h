/*
 * describe.h
 *	  Puts rocket's features into words, and finds them in a series.
 */
#ifndef MTS_ROCKET_DESCRIBE_H
#define MTS_ROCKET_DESCRIBE_H

#include "learn/method.h"
#include "methods/rocket/layer.h"

extern FeatureNote rocket_describe_feature(const Extractor *self, int32_t feature);
extern void rocket_locate(const Extractor *self, const Sample *sample, Evidence *evidence);

#endif
