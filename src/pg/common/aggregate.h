/*
 * aggregate.h
 *	  What all aggregates share.
 */
#ifndef MTS_AGGREGATE_H
#define MTS_AGGREGATE_H

#include "fmgr.h"

#include "base/bytes.h"

/* The context in which the calling aggregate keeps its states. */
extern MemoryContext state_context(FunctionCallInfo fcinfo);

/*
 * A state travels between processes as the bytes of a Writer.  mts_state_reader() only wraps those
 * in a Reader, the second argument of the combine function, so that no state is built twice.
 */
extern Writer state_writer_start(void);
extern bytea *state_writer_finish(const Writer *out);
extern Reader reader_of_bytea(const bytea *bytes);

/* The same for bytes that another process or node has made. */
extern Reader reader_of_message(const bytea *bytes);

#endif
