/*
 * describe.h
 *	  Puts STEM's runs into words, and finds them in a series.
 */
#ifndef MTS_STEM_DESCRIBE_H
#define MTS_STEM_DESCRIBE_H

#include "learn/method.h"
#include "methods/stem/forest.h"

extern FeatureNote forest_describe(const Forest *forest, const Schema *schema, int32_t feature);
extern void forest_locate(const Forest *forest, const Schema *schema, const Sample *sample,
                          Evidence *evidence);

#endif
