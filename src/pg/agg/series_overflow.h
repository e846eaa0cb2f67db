/*
 * series_overflow.h
 *	  Moves the rows of a group to a temporary file when an aggregate runs short of memory.
 */
#ifndef MTS_SERIES_OVERFLOW_H
#define MTS_SERIES_OVERFLOW_H

#include "fmgr.h"

#include "series/readings.h"

/* The rows of one group that are in the file.  NULL stands for none. */
typedef struct Overflow Overflow;

/*
 * If the calling aggregate is short of memory, moves the readings to the overflow and leaves them
 * with room for more.  The aggregate's context must be current.
 */
extern bool overflow_take(FunctionCallInfo fcinfo, Overflow **overflow, Readings *readings);

extern int64_t overflow_row_count(const Overflow *overflow);

/* Shows the rows to a visitor, a block at a time, from the last block to the first. */
extern void overflow_visit(const Overflow *overflow, RowVisitor visit, void *arg);

#endif
