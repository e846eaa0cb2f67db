/*
 * describe.h
 *	  Puts rocket's features into words, and finds them in a series.
 */
#ifndef MTS_ROCKET_DESCRIBE_H
#define MTS_ROCKET_DESCRIBE_H

#include "learn/method.h"
#include "methods/rocket/layer.h"

extern FeatureNote layer_describe(const Layer *layer, const Schema *schema, int32_t feature);
extern void layer_locate(const Layer *layer, const Sample *sample, Evidence *evidence);

#endif
