/*
 * row_sort.h
 *	  Takes rows of readings in any order, and gives them back by key and position, in bounded
 *	  memory.
 */
#ifndef MTS_ROW_SORT_H
#define MTS_ROW_SORT_H

#include <stddef.h>
#include <stdint.h>

/* The start of a row.  Its cells follow. */
typedef struct ReadingRow
{
	double position; /* see position_of_place() */
	int32_t key;     /* from 0 */
	int32_t label;   /* from 0, or NO_LABEL */
} ReadingRow;

#define NO_LABEL (-1)

static inline ReadingRow *
row_at(const void *rows, size_t row_size, int64_t number)
{
	return (ReadingRow *) ((const char *) rows + number * row_size);
}

/* A temporary file, which is first written when memory is full. */
typedef struct SpillFile
{
	void (*write)(void *arg, int64_t offset, const void *data, size_t size);
	void (*read)(void *arg, int64_t offset, void *data, size_t size);
	void *arg;
} SpillFile;

typedef struct RowSort RowSort;

/* row_size is a multiple of 8.  The sort's memory belongs to the scope that is current here. */
extern RowSort *row_sort_start(size_t row_size, size_t memory, SpillFile file);

/* A row for the caller to fill. */
extern ReadingRow *row_sort_add(RowSort *sort);

/* Ends the adding, and goes to the first key. */
extern void row_sort_finish(RowSort *sort);

/* Goes to the first row of a key, forwards or backwards. */
extern void row_sort_seek(RowSort *sort, int32_t key);

/* Copies the next rows, as long as they have that key.  Returns how many, which is at most room. */
extern int64_t row_sort_read(RowSort *sort, int32_t key, void *rows, int64_t room);

#endif
