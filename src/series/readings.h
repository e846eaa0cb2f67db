/*
 * readings.h
 *	  Collects rows of readings in any order.  assembly.h turns them into a series.
 *
 * A wide row is a place and a value for every channel.  A narrow row is a place, the number of a
 * channel and its value.  Rows lie in a list of chunks, so they never move, and each new chunk
 * adds a small share to the memory held.
 */
#ifndef MTS_READINGS_H
#define MTS_READINGS_H

#include "series/series.h"

typedef union Cell
{
	Place place;
	double value;
} Cell;

/* The cells of a narrow row.  The channel is held as a value. */
enum
{
	NARROW_PLACE,
	NARROW_CHANNEL,
	NARROW_VALUE,
	NARROW_WIDTH
};

typedef struct Chunk
{
	struct Chunk *next;
	Cell *end; /* of its room */
	Cell cells[];
} Chunk;

/* It starts as zeros, but for the width. */
typedef struct Readings
{
	Cell *free; /* where the next row goes, in the last chunk */
	Cell *end;
	int64_t n_rows;
	int32_t width; /* cells in a row */
	Chunk *first;
	Chunk *last;
} Readings;

static inline bool
readings_are_full(const Readings *readings)
{
	return readings->free == readings->end;
}

/* The bytes that the rows take. */
static inline size_t
readings_size(const Readings *readings)
{
	return readings->n_rows * readings->width * sizeof(Cell);
}

/* Raises an error if one series may not have so many rows. */
extern void readings_check_size(int32_t width, int64_t n_rows);

/* Frees the rows, and makes about so many bytes of room for new ones. */
extern void readings_clear(Readings *readings, size_t room);

/* Adds a chunk, in the current scope, to readings that are full. */
extern void readings_grow(Readings *readings);

/* A row for the caller to fill. */
static inline Cell *
readings_add(Readings *readings)
{
	if (readings_are_full(readings))
		readings_grow(readings);

	Cell *row = readings->free;

	readings->free += readings->width;
	readings->n_rows++;
	return row;
}

/* Is shown count rows that lie together, perhaps unaligned, and the number of the first. */
typedef void (*RowVisitor)(void *arg, const void *rows, int64_t first, int64_t count);

/* Shows the rows to a visitor, numbered from first. */
extern void readings_visit(const Readings *readings, int64_t first, RowVisitor visit, void *arg);

#endif
