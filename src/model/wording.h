/*
 * wording.h
 *	  Says in an operator's words what a channel does in one stretch of a series.
 */
#ifndef MTS_WORDING_H
#define MTS_WORDING_H

#include "series/series.h"

/* Such as "peaks at 4.1" or "falls from 71 to 64"; NULL if the channel has no readings. */
extern const char *stretch_in_words(const Series *series, int32_t channel, int64_t first,
                                    int64_t last);

#endif
