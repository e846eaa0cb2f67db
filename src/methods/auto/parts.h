/*
 * parts.h
 *	  The methods that auto puts side by side.
 */
#ifndef MTS_PARTS_H
#define MTS_PARTS_H

#include "learn/method.h"

/* Fits each part with its share of the features, and writes it. */
extern void write_parts(const Fit *fit, int32_t n_features);

/* The parts, and then one with no method. */
extern const Extractor *read_parts(const Method *const *table, const Schema *schema, Reader *in);

/* Rewrites the parts' bytes with only the flagged blocks. */
extern void keep_parts(const Extractor *self, const bool *kept, Writer *bytes);

/* The part that has a feature, which becomes its position in that part. */
extern const Extractor *find_part(const Extractor *part, int32_t *feature);

#endif
