/*
 * series_overflow.h
 *	  Moves the rows of a group to a temporary file when a hash aggregate runs short of memory.
 */
#ifndef MTS_SERIES_OVERFLOW_H
#define MTS_SERIES_OVERFLOW_H

#include "fmgr.h"

#include "series/readings.h"

/* The rows of one group that are in the file. */
typedef struct Overflow Overflow;

/*
 * If the calling aggregate is short of memory, moves the readings to the overflow, which is NULL at
 * first, and leaves them with room for more.  The aggregate's context must be current.
 */
extern bool overflow_take(FunctionCallInfo fcinfo, Overflow **overflow, Readings *readings);

/* All rows of the group, in their order.  Neither argument is changed. */
extern Readings overflow_restore(const Overflow *overflow, const Readings *readings);

#endif
