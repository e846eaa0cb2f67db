/*
 * stream.h
 *	  Passes the sorted rows of a table through a cutter, a bounded piece at a time.
 */
#ifndef MTS_STREAM_H
#define MTS_STREAM_H

#include "readings/cutter.h"

/* A table that has been read.  Every key has a row. */
typedef struct SortedTable
{
	RowLayout layout;
	RowSort *rows;
	int64_t n_rows;
	int32_t n_keys;
	const char *const *keys; /* the text of each, or NULL */
} SortedTable;

/* The usual size of a piece's rows.  With all that is made of them, they then stay in the cache. */
#define PIECE_BYTES ((size_t) 512 * 1024)

/*
 * Cuts every key.  A piece starts at piece_bytes, and grows as far as its windows need.  Rows at an
 * absurd position are dropped, and added to n_unusable.
 */
extern RepeatCounts stream_windows(const SortedTable *table, Cutter *cutter, size_t piece_bytes,
                                   int64_t *n_unusable);

#endif
