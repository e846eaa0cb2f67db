/*
 * seen.h
 *	  A compact record of the rows that a model was trained on.
 *
 * It errs on one side only.  Every row that was trained on, or that overlaps one, counts as seen;
 * a few others do too, which merely keeps them out of a comparison.
 */
#ifndef MTS_SEEN_H
#define MTS_SEEN_H

#include "base/bytes.h"
#include "validate/examples.h"

extern void seen_write(const Examples *examples, const bool *trained, Writer *out);

/* For each of these examples, whether the record has it. */
extern bool *seen_flags(Reader *record, const Examples *examples);

#endif
