/*
 * merge.h
 *	  Makes one series of several: side by side, or one after another.
 */
#ifndef MTS_SIGNAL_MERGE_H
#define MTS_SIGNAL_MERGE_H

#include "series/series.h"

/* The channels of a and then those of b.  If both have an axis, the result has the places of both.
 */
extern Series signal_stack(const Series *a, const Series *b);

/*
 * Series with an axis are merged by place, whatever their order, and readings at one place give
 * their mean.  Those without are joined in the given order.
 */
extern Series signal_concat(const Series *pieces, int32_t count);

/* Raises an error unless the two have the same channels, in the same order, and kind of axis. */
extern void signal_require_alike(const Series *a, const Series *b);

/* A total order of series that are alike, in which the one that starts earlier comes first. */
extern int signal_compare_starts(const Series *a, const Series *b);

#endif
