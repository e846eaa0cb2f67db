/*
 * readings.c
 *	  Turns rows of readings into a series.
 *
 * Wide rows that arrived in order are only transposed.  All others are put into one canonical
 * order, by place and then by content, so that neither a mean's rounding nor an error depends on
 * the plan that delivered them.
 */
#include "series/readings.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "series/bins.h"
#include "series/order.h"

/* PostgreSQL rounds blocks up to this size to a power of two, so chunks come in those sizes. */
#define ROUNDED_BLOCK_LIMIT 8192
#define MIN_CHUNK_SIZE 128
#define MAX_CHUNK_SIZE (1 << 20)

/* They must fit one value on the way from a parallel worker. */
#define MAX_HELD_SIZE 1000000000

/* A new chunk has room for about one row in so many of those held. */
#define GROWTH_DIVISOR 8

/* A row, with its place at hand so that sorting seldom follows the pointer. */
typedef struct Entry
{
	Place place;
	const Cell *row;
} Entry;

typedef struct RowOrder
{
	AxisKind kind;
	int32_t width;
} RowOrder;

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

Cell *
readings_add_many(Readings *readings, int64_t n_rows)
{
	add_chunk(readings, n_rows);
	readings->free = readings->end;
	readings->n_rows += n_rows;
	return readings->last->cells;
}

void
readings_append(Readings *readings, const void *start, const void *end)
{
	for (const char *at = start; at < (const char *) end;)
	{
		check_cancel();
		if (readings_are_full(readings))
			readings_grow(readings);

		const size_t room = (readings->end - readings->free) * sizeof(Cell);
		const size_t size = LESSER(room, (size_t) ((const char *) end - at));

		memcpy(readings->free, at, size);
		readings->free += size / sizeof(Cell);
		readings->n_rows += (int64_t) (size / sizeof(Cell)) / readings->width;
		at += size;
	}
}

/* Fills wide rows into a series with a step for each, unless a place fails to rise. */
static bool
transpose_rising(const Readings *readings, AxisKind kind, Place *places, double *values)
{
	const int32_t width = readings->width;
	const int64_t length = readings->n_rows;
	int64_t step = 0;

	for (const Chunk *chunk = readings->first; chunk != NULL; chunk = chunk->next)
	{
		const Cell *end = chunk_rows_end(readings, chunk);

		check_cancel();
		for (const Cell *row = chunk->cells; row < end; row += width, step++)
		{
			check_cancel_at(step);
			if (step > 0 && place_compare(kind, places[step - 1], row->place) >= 0)
				return false;
			places[step] = row->place;
			for (int32_t cell = 1; cell < width; cell++)
				values[(cell - 1) * length + step] = row[cell].value;
		}
	}
	return true;
}

static inline int
compare_entries(RowOrder order, const Entry *a, const Entry *b)
{
	int result = place_compare(order.kind, a->place, b->place);

	for (int32_t cell = 1; result == 0 && cell < order.width; cell++)
		result = compare_values(a->row[cell].value, b->row[cell].value);
	return result;
}

/* Merge sort, which takes linear time on entries in order and little more on a few long runs. */
static void
sort_entries(RowOrder order, Entry *entries, int64_t count, Entry *spare)
{
	const int64_t half = count / 2;

	if (count < 2)
		return;
	if (count * order.width >= CANCEL_PERIOD)
		check_cancel();
	sort_entries(order, entries, half, spare);
	sort_entries(order, entries + half, count - half, spare);
	if (compare_entries(order, &entries[half - 1], &entries[half]) <= 0)
		return;
	memcpy(spare, entries, half * sizeof(Entry));
	for (int64_t left = 0, right = half, out = 0; left < half; out++)
	{
		check_cancel_at(out);
		if (right < count && compare_entries(order, &entries[right], &spare[left]) < 0)
			entries[out] = entries[right++];
		else
			entries[out] = spare[left++];
	}
}

static Entry *
sorted_entries(const Readings *readings, RowOrder order)
{
	Entry *entries = NEW_ARRAY(readings->n_rows, Entry);
	Entry *spare = NEW_ARRAY(readings->n_rows / 2, Entry);
	int64_t count = 0;

	for (const Chunk *chunk = readings->first; chunk != NULL; chunk = chunk->next)
	{
		const Cell *end = chunk_rows_end(readings, chunk);

		check_cancel();
		for (const Cell *row = chunk->cells; row < end; row += order.width)
		{
			check_cancel_at(count);
			entries[count++] = (Entry){row->place, row};
		}
	}
	sort_entries(order, entries, count, spare);
	mem_free(spare);
	return entries;
}

/* Moves each entry to the start of its bin. */
static void
move_to_bins(const Assembly *assembly, Entry *entries, int64_t count)
{
	for (int64_t e = 0; e < count; e++)
	{
		const int64_t bin = bin_of(assembly->kind, assembly->step, entries[e].place);
		const Axis from_bin = bin_axis(assembly->kind, assembly->step, bin);

		check_cancel_at(e);
		entries[e].place = axis_place(&from_bin, 0);
	}
}

static bool
starts_step(AxisKind kind, const Entry *entries, int64_t e)
{
	return e == 0 || place_compare(kind, entries[e - 1].place, entries[e].place) != 0;
}

static bool
repeats_row(RowOrder order, const Cell *before, const Cell *row)
{
	return compare_entries(order, &(Entry){before->place, before}, &(Entry){row->place, row}) == 0;
}

/* The values of a row, and the channel of the first. */
static const Cell *
row_values(const Assembly *assembly, const Cell *row, int32_t *channel, int32_t *count)
{
	const bool wide = assembly->positions == NULL;

	*channel = wide ? 0 : assembly->positions[(int32_t) row[NARROW_CHANNEL].value];
	*count = wide ? assembly->channels.count : 1;
	return row + (wide ? 1 : NARROW_VALUE);
}

/* Merges the rows of one place into a step, whose channels lie stride apart. */
static bool
merge_rows(const Assembly *assembly, const Entry *entries, int64_t count, double *step,
           int64_t stride, Conflict *conflict)
{
	for (int32_t c = 0; c < assembly->channels.count; c++)
		step[c * stride] = NAN;
	for (int64_t e = 0; e < count; e++)
	{
		int32_t channel, n_values;
		const Cell *cells = row_values(assembly, entries[e].row, &channel, &n_values);

		check_cancel_at(e);
		for (int32_t v = 0; v < n_values; v++)
		{
			double *held = &step[(channel + v) * stride];
			const double value = cells[v].value;

			if (islessgreater(*held, value))
			{
				*conflict = (Conflict){entries[e].place, channel + v, {*held, value}};
				return false;
			}

			/* 0 wins over -0, in either order. */
			if (isnan(*held) || (value == *held && !signbit(value)))
				*held = value;
		}
	}
	return true;
}

/* Averages the distinct rows of one bin into a step, whose channels lie stride apart. */
static void
average_rows(const Assembly *assembly, RowOrder order, const Entry *entries, int64_t count,
             Mean *means, double *step, int64_t stride)
{
	memset(means, 0, assembly->channels.count * sizeof(Mean));
	for (int64_t e = 0; e < count; e++)
	{
		int32_t channel, n_values;
		const Cell *cells = row_values(assembly, entries[e].row, &channel, &n_values);

		check_cancel_at(e);
		if (e > 0 && repeats_row(order, entries[e - 1].row, entries[e].row))
			continue;
		for (int32_t v = 0; v < n_values; v++)
			mean_add(&means[channel + v], cells[v].value + 0.0);
	}
	for (int32_t c = 0; c < assembly->channels.count; c++)
		step[c * stride] = mean_value(&means[c]);
}

/* A series of the given length, whose places and values the caller fills. */
static Series
blank_series(const Assembly *assembly, int64_t length, Place **places, double **values)
{
	check_series_size(assembly->channels.count, length);
	*places = NEW_ARRAY(length, Place);
	*values = mem_alloc(assembly->channels.count * length, sizeof(double));
	return (Series){.channels = assembly->channels,
	                .length = length,
	                .values = *values,
	                .stride = length,
	                .axis = {.kind = assembly->kind, .places = *places}};
}

/* Bins without a hole keep their step, from which a list of rounded numbers could stray. */
static void
use_even_bins(const Assembly *assembly, Series *series)
{
	const Place *places = series->axis.places;
	const int64_t first = bin_of(assembly->kind, assembly->step, places[0]);
	const int64_t last = bin_of(assembly->kind, assembly->step, places[series->length - 1]);

	if (last - first + 1 == series->length)
		series->axis = bin_axis(assembly->kind, assembly->step, first);
}

static bool
assemble_sorted(const Readings *readings, const Assembly *assembly, Series *series,
                Conflict *conflict)
{
	const RowOrder order = {assembly->kind, readings->width};
	const int64_t count = readings->n_rows;
	Entry *entries = sorted_entries(readings, order);
	Mean *means = NEW_ARRAY(assembly->channels.count, Mean);
	int64_t length = 0;
	Place *places;
	double *values;

	if (assembly->binned)
		move_to_bins(assembly, entries, count);
	for (int64_t e = 0; e < count; e++)
	{
		check_cancel_at(e);
		length += starts_step(order.kind, entries, e);
	}
	*series = blank_series(assembly, length, &places, &values);
	for (int64_t step = 0, first = 0; step < length; step++)
	{
		int64_t n_rows = 1;

		while (first + n_rows < count && !starts_step(order.kind, entries, first + n_rows))
			n_rows++;
		check_cancel();
		places[step] = entries[first].place;
		if (assembly->binned)
			average_rows(assembly, order, entries + first, n_rows, means, values + step, length);
		else if (!merge_rows(assembly, entries + first, n_rows, values + step, length, conflict))
			return false;
		first += n_rows;
	}
	if (assembly->binned && assembly->kind == AXIS_NUMBER && length > 0)
		use_even_bins(assembly, series);
	mem_free(entries);
	return true;
}

bool
readings_assemble(const Readings *readings, const Assembly *assembly, Series *series,
                  Conflict *conflict)
{
	if (assembly->positions == NULL && !assembly->binned &&
	    readings->n_rows * assembly->channels.count <= MAX_SERIES_VALUES)
	{
		Place *places;
		double *values;

		*series = blank_series(assembly, readings->n_rows, &places, &values);
		if (transpose_rising(readings, assembly->kind, places, values))
			return true;
		mem_free(places);
		mem_free(values);
	}
	return assemble_sorted(readings, assembly, series, conflict);
}
