/*
 * stream.c
 *	  Reads each key in pieces, and carries over the rows that later windows need.
 */
#include "readings/stream.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* A piece may hold what a window needs at so many times the usual rate, within these bounds. */
#define RATE_HEADROOM 64
#define LEAST_PIECE_LIMIT MAX_WINDOW_VALUES
#define MAX_PIECE_VALUES (6.0 * MAX_WINDOW_VALUES)

typedef struct RowStream
{
	const SortedTable *table;
	Cutter *cutter;
	char *rows;
	int64_t count;
	int64_t capacity;
	int64_t max_capacity;
	int64_t n_unusable;
} RowStream;

static inline ReadingRow *
stream_row(const RowStream *stream, int64_t number)
{
	return row_at(stream->rows, stream->table->layout.size, number);
}

static bool
is_usable(const RowStream *stream, int64_t row)
{
	const TableRecipe *recipe = stream->cutter->recipe;

	return position_is_usable(recipe->axis_kind, stream_row(stream, row)->position, recipe->step);
}

/* Fills the buffer, and returns false if the key has no more rows than that gave. */
static bool
read_more(RowStream *stream, int32_t key)
{
	const int64_t room = stream->capacity - stream->count, start = stream->count;
	const int64_t n_read = row_sort_read(stream->table->rows, key, stream_row(stream, start), room);
	int64_t first = start, end = start + n_read;

	/* Absurd positions sort to the ends. */
	while (first < end && !is_usable(stream, first))
		first++;
	while (first < end && !is_usable(stream, end - 1))
		end--;
	if (first > start)
		memmove(stream_row(stream, start), stream_row(stream, first),
		        (end - first) * stream->table->layout.size);
	stream->count += end - first;
	stream->n_unusable += n_read - (end - first);
	return n_read == room;
}

/* Flags the last row before end with a reading of each held channel. */
static void
flag_held_rows(const RowStream *stream, int64_t end, bool *kept)
{
	const RowLayout *layout = &stream->table->layout;
	const bool narrow = layout_is_narrow(layout);
	bool *found = NEW_ZEROS(layout->channels.count, bool);

	for (int64_t r = end - 1, wanted = stream->cutter->n_held; r >= 0 && wanted > 0; r--)
	{
		const ReadingRow *row = stream_row(stream, r);

		for (int32_t cell = 0; cell < (narrow ? 1 : layout->channels.count); cell++)
		{
			const int32_t c = narrow ? channel_of_row(layout, row) : cell;

			if (!found[c] && recipe_kind(stream->cutter->recipe, c) == KIND_HELD &&
			    !isnan(cell_value(row, layout->cells[cell])))
			{
				kept[r] = found[c] = true;
				wanted--;
			}
		}
	}
}

/* Drops the rows before end, except the last of them and the last of each held channel. */
static void
drop_rows(RowStream *stream, int64_t end)
{
	const size_t size = stream->table->layout.size;
	bool *kept = NEW_ZEROS(end + 1, bool);
	int64_t n_kept = 0;
	double last_seen = NAN, last_kept = NAN;

	if (end == 0)
		return;
	kept[end - 1] = true;
	flag_held_rows(stream, end, kept);
	for (int64_t r = 0; r < end; r++)
	{
		const double position = stream_row(stream, r)->position;

		stream->cutter->steps_before += position != last_seen;
		last_seen = position;
		if (!kept[r])
			continue;
		stream->cutter->steps_before -= position != last_kept;
		last_kept = position;
		memmove(stream_row(stream, n_kept++), stream_row(stream, r), size);
	}
	memmove(stream_row(stream, n_kept), stream_row(stream, end), (stream->count - end) * size);
	stream->count -= end - n_kept;
}

/* Keeps the rows from a position on, and leaves at least as much room for new ones. */
static void
carry_over(RowStream *stream, double from)
{
	int64_t first = stream->count;

	while (first > 0 && stream_row(stream, first - 1)->position >= from)
		first--;
	if (2 * (stream->count - first) > stream->max_capacity)
	{
		first = stream->count - stream->max_capacity / 4;
		stream->cutter->lost_until = stream_row(stream, first - 1)->position;
	}
	drop_rows(stream, first);
	if (2 * stream->count > stream->capacity)
	{
		stream->capacity =
		    GREATER(LESSER(4 * stream->count, stream->max_capacity), 2 * stream->count);
		stream->rows = mem_resize(stream->rows, stream->capacity, stream->table->layout.size);
	}
}

static int64_t
most_rows(const RowLayout *layout, const Cutter *cutter)
{
	const TableRecipe *recipe = cutter->recipe;
	const double usual =
	    (recipe->length + 2 * cutter->context) / cutter->pace * layout->channels.count;
	const double values = CLAMP(RATE_HEADROOM * usual, LEAST_PIECE_LIMIT, MAX_PIECE_VALUES);

	return (int64_t) values / (layout_is_narrow(layout) ? 1 : layout->channels.count);
}

RepeatCounts
stream_windows(const SortedTable *table, Cutter *cutter, size_t piece_bytes, int64_t *n_unusable)
{
	const RowLayout *layout = &table->layout;
	RowStream stream = {table, cutter,
	                    .capacity = (int64_t) GREATER(piece_bytes / layout->size, 2)};
	RepeatCounts repeats = {0};

	stream.max_capacity = most_rows(layout, cutter);
	stream.rows = mem_alloc(stream.capacity, layout->size);
	row_sort_seek(table->rows, 0);
	for (int32_t key = 0; key < table->n_keys; key++)
	{
		cutter_enter_key(cutter, key, table->keys[key]);
		stream.count = 0;
		for (bool more = true; more;)
		{
			const int64_t n_carried = stream.count;

			check_cancel();
			more = read_more(&stream, key);
			if (stream.count == 0)
				continue;

			MemoryScope *scope = scope_enter();
			Piece piece = piece_of_rows(layout, stream.rows, stream.count, n_carried, &repeats);
			const double needed_from = cutter_cut(cutter, &piece, !more);

			if (more)
				carry_over(&stream, needed_from);
			scope_leave(scope);
		}
	}
	mem_free(stream.rows);
	*n_unusable += stream.n_unusable;
	return repeats;
}
