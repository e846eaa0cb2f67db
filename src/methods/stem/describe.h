/*
 * describe.h
 *	  Puts STEM's runs into words, and finds them in a series.
 */
#ifndef MTS_STEM_DESCRIBE_H
#define MTS_STEM_DESCRIBE_H

#include "learn/method.h"
#include "methods/stem/forest.h"

extern FeatureNote stem_describe_feature(const Extractor *self, int32_t feature);
extern void stem_locate(const Extractor *self, const Sample *sample, Evidence *evidence);

#endif
