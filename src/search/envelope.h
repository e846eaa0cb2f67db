/*
 * envelope.h
 *	  What a warped search needs to know of its query, for windows of one length.
 */
#ifndef MTS_ENVELOPE_H
#define MTS_ENVELOPE_H

#include "search/dtw_kernels.h"

/* The shortest run of which two cover the reach of any step of the query, in such a window. */
extern int64_t dtw_run_length(int64_t query_length, int64_t length, double warp);

/* Reads only the block's query, and its run length, which is at least that. */
extern DtwEnvelope dtw_envelope(const DtwBlock *block, int64_t length, double warp);

#endif
