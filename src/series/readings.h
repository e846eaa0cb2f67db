/*
 * readings.h
 *	  Collects rows of readings in any order, and assembles them into a series.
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

/* Adds rows that lie together, for the caller to fill, to readings that are full. */
extern Cell *readings_add_many(Readings *readings, int64_t n_rows);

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

/* Copies the rows that lie between two addresses, which need not be aligned. */
extern void readings_append(Readings *readings, const void *start, const void *end);

/* The end of the rows that a chunk holds. */
static inline const Cell *
chunk_rows_end(const Readings *readings, const Chunk *chunk)
{
	return chunk == readings->last ? readings->free : chunk->end;
}

/* How rows become a series. */
typedef struct Assembly
{
	AxisKind kind;
	Channels channels;
	const int32_t *positions; /* of the channels that narrow rows name; NULL for wide rows */
	bool binned;
	Place step; /* of the bins */
} Assembly;

/* Two values for one channel at one place. */
typedef struct Conflict
{
	Place place;
	int32_t channel;
	double values[2];
} Conflict;

/*
 * Orders the rows by place and counts equal rows once.  With bins, each bin that has a row becomes
 * a step with the means.  Without, rows at one place are merged, and false is returned if they
 * conflict.  The readings stay as they are, and their order makes no difference.
 */
extern bool readings_assemble(const Readings *readings, const Assembly *assembly, Series *series,
                              Conflict *conflict);

#endif
