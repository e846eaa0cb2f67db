/*
 * describe.h
 *	  Puts a shapelet's features into words, and finds where it matches.
 */
#ifndef MTS_SJS_DESCRIBE_H
#define MTS_SJS_DESCRIBE_H

#include "methods/sjs/shapelets.h"

extern FeatureNote shapelets_describe(const Shapelets *shapelets, const Schema *schema,
                                      int32_t feature);
extern void shapelets_locate(const Shapelets *shapelets, const Schema *schema, const Sample *sample,
                             Evidence *evidence);

#endif
