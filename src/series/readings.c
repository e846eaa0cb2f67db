/*
 * readings.c
 *	  Holds rows of readings in a list of chunks.
 */
#include "series/readings.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* PostgreSQL rounds blocks up to this size to a power of two, so chunks come in those sizes. */
#define ROUNDED_BLOCK_LIMIT 8192
#define MIN_CHUNK_SIZE 128
#define MAX_CHUNK_SIZE (1 << 20)

/* A parallel worker hands over its rows as one value, which must be under 1 GB. */
#define MAX_HELD_SIZE 1000000000

/* A new chunk is about an eighth as large as the rows that are already held. */
#define GROWTH_DIVISOR 8

void
readings_check_size(int32_t width, int64_t n_rows)
{
	const size_t size = n_rows * width * sizeof(Cell);

	if (size > MAX_HELD_SIZE)
		raise_error(ERROR_LIMIT, "Group the rows by device or by day.",
		            "the rows of one series may take at most %d bytes, and %lld rows take %zu",
		            MAX_HELD_SIZE, (long long) n_rows, size);
}

static void
add_chunk(Readings *readings, size_t n_rows)
{
	Chunk *chunk = mem_alloc(sizeof(Chunk) + n_rows * readings->width * sizeof(Cell), 1);

	chunk->next = NULL;
	chunk->end = chunk->cells + n_rows * readings->width;
	*(readings->last == NULL ? &readings->first : &readings->last->next) = chunk;
	readings->last = chunk;
	readings->free = chunk->cells;
	readings->end = chunk->end;
}

/* How many rows fit a chunk of about that size, which is enlarged if they would be too few. */
static size_t
rows_in_chunk(const Readings *readings, size_t wanted, size_t min_rows)
{
	const size_t row_size = readings->width * sizeof(Cell);
	const size_t least = GREATER(wanted, sizeof(Chunk) + min_rows * row_size);
	size_t size = least < ROUNDED_BLOCK_LIMIT ? MIN_CHUNK_SIZE : least;

	while (size < least)
		size *= 2;
	return (size - sizeof(Chunk)) / row_size;
}

void
readings_grow(Readings *readings)
{
	const size_t share = LESSER(readings_size(readings) / GROWTH_DIVISOR, MAX_CHUNK_SIZE);

	readings_check_size(readings->width, readings->n_rows);
	add_chunk(readings, rows_in_chunk(readings, share, readings->n_rows == 0 ? 1 : 3));
}

void
readings_clear(Readings *readings, size_t room)
{
	for (Chunk *chunk = readings->first, *next; chunk != NULL; chunk = next)
	{
		next = chunk->next;
		mem_free(chunk);
	}
	*readings = (Readings){.width = readings->width};
	add_chunk(readings, rows_in_chunk(readings, room, 1));
}

void
readings_visit(const Readings *readings, int64_t first, RowVisitor visit, void *arg)
{
	for (const Chunk *chunk = readings->first; chunk != NULL; chunk = chunk->next)
	{
		const Cell *end = chunk == readings->last ? readings->free : chunk->end;
		const int64_t count = (end - chunk->cells) / readings->width;

		check_cancel();
		visit(arg, chunk->cells, first, count);
		first += count;
	}
}
