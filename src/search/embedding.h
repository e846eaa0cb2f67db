/*
 * embedding.h
 *	  A short vector for a series, by which an index can find similar ones.
 */
#ifndef MTS_EMBEDDING_H
#define MTS_EMBEDDING_H

#include "series/series.h"

/* The most that pgvector's type holds. */
#define MAX_EMBEDDING_DIMS 16000

/* Raises an error unless dims is within the limits and gives each channel a number. */
extern void embedding_check_dims(int64_t dims, int32_t n_channels);

/* Fills in dims numbers.  Returns false if the series is empty or has a missing value. */
extern bool embed_series(const Series *series, int32_t dims, float *embedding);

#endif
