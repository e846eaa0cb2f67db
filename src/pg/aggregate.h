/*
 * aggregate.h
 *	  What the aggregates over models and predictions share.
 */
#ifndef MTS_AGGREGATE_H
#define MTS_AGGREGATE_H

#include "fmgr.h"

#include "learn/bytes.h"

/* The context in which the calling aggregate keeps its states. */
extern MemoryContext state_context(FunctionCallInfo fcinfo);

/* Zeroed memory that lasts as long as the call site. */
extern void *call_site_cache(FunctionCallInfo fcinfo, Size size);

/*
 * A state travels between processes as the bytes of a Writer.  Deserializing only wraps those in a
 * Reader, which is the second argument of the combine function, so that no state is built twice.
 */
extern Writer state_writer_start(void);
extern bytea *state_writer_finish(const Writer *out);

#endif
