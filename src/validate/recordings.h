/*
 * recordings.h
 *	  Gives windows that have no axis their places in the recordings that they were cut from.
 */
#ifndef MTS_RECORDINGS_H
#define MTS_RECORDINGS_H

#include "validate/examples.h"

/*
 * The same examples, of which those that overlap have spans on a made-up axis, and share their
 * content with those that they must be held out with.  If the examples have no groups, each
 * recording becomes one.  None of this means anything for another source, so it is never stored.
 */
extern Examples recordings_place(const Examples *examples, const SeriesStore *store);

#endif
