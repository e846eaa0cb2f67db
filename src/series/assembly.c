/*
 * assembly.c
 *	  Turns rows of readings, in any order, into a series.
 *
 * The rows are put into one canonical order, by place and then by content, so that neither a mean's
 * rounding nor an error depends on the plan that delivered them.  They may take a gigabyte, so the
 * work is done where they lie, with at most 12 more bytes for each row.
 */
#include "series/assembly.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "series/bins.h"
#include "series/order.h"

/* A place is near the edge of a bin if it is within this share of a step from it. */
#define EDGE_SHARE 0.125

/* Fewer places than this could lie near the edges by chance. */
#define MIN_EDGE_PLACES 16

/* The places move while they are sorted.  The values wait in the rows that origins names. */
typedef struct Sort
{
	const Columns *columns;
	AxisKind kind;
	int32_t *origins;
	Cell *spare_places;
	int32_t *spare_origins;
} Sort;

static inline Cell *
column(const Columns *columns, int32_t position)
{
	return columns->cells + position * columns->n_rows;
}

void
columns_fill(void *arg, const void *rows, int64_t first, int64_t count)
{
	const Columns columns = *(const Columns *) arg;
	const char *cell = rows;

	ASSERT(first >= 0 && first + count <= columns.n_rows);
	for (int64_t row = first; row < first + count; row++)
		for (int32_t c = 0; c < columns.width; c++, cell += sizeof(Cell))
			memcpy(column(&columns, c) + row, cell, sizeof(Cell));
}

static int
compare_contents(const Columns *columns, int64_t a, int64_t b)
{
	int result = 0;

	for (int32_t c = 1; result == 0 && c < columns->width; c++)
		result = compare_values(column(columns, c)[a].value, column(columns, c)[b].value);
	return result;
}

static inline bool
precedes(const Sort *sort, Cell a, int32_t a_origin, Cell b, int32_t b_origin)
{
	const int order = place_compare(sort->kind, a.place, b.place);

	return (order != 0 ? order : compare_contents(sort->columns, a_origin, b_origin)) < 0;
}

/* Merge sort, which takes linear time on rows in order and little more on a few long runs. */
static void
sort_places(const Sort *sort, Cell *places, int32_t *origins, int64_t count)
{
	const int64_t half = count / 2;

	if (count < 2)
		return;
	if (count * sort->columns->width >= CANCEL_PERIOD)
		check_cancel();
	sort_places(sort, places, origins, half);
	sort_places(sort, places + half, origins + half, count - half);
	if (!precedes(sort, places[half], origins[half], places[half - 1], origins[half - 1]))
		return;

	Cell *left_places = sort->spare_places;
	int32_t *left_origins = sort->spare_origins;

	mem_copy_to(left_places, places, half * sizeof(Cell));
	mem_copy_to(left_origins, origins, half * sizeof(int32_t));
	for (int64_t left = 0, right = half, out = 0; left < half; out++)
	{
		const bool from_right = right < count && precedes(sort, places[right], origins[right],
		                                                  left_places[left], left_origins[left]);

		check_cancel_at(out);
		places[out] = from_right ? places[right] : left_places[left];
		origins[out] = from_right ? origins[right++] : left_origins[left++];
	}
}

static bool
places_rise(const Columns *columns, AxisKind kind)
{
	for (int64_t row = 1; row < columns->n_rows; row++)
	{
		check_cancel_at(row);
		if (place_compare(kind, columns->cells[row - 1].place, columns->cells[row].place) >= 0)
			return false;
	}
	return true;
}

void
columns_sort(Columns *columns, AxisKind kind)
{
	const int64_t count = columns->n_rows;

	ASSERT(count <= INT32_MAX);
	columns->rising = places_rise(columns, kind);
	if (columns->rising)
		return;

	int32_t *origins = NEW_ARRAY(count, int32_t);
	Cell *spare = NEW_ARRAY(count, Cell);
	const Sort sort = {columns, kind, origins, spare, (int32_t *) (spare + count / 2)};

	for (int32_t row = 0; row < count; row++)
	{
		check_cancel_at(row);
		origins[row] = row;
	}
	sort_places(&sort, columns->cells, origins, count);
	for (int32_t c = 1; c < columns->width; c++)
	{
		Cell *values = column(columns, c);

		check_cancel();
		mem_copy_to(spare, values, count * sizeof(Cell));
		for (int64_t row = 0; row < count; row++)
		{
			check_cancel_at(row);
			values[row] = spare[origins[row]];
		}
	}
	mem_free(spare);
	mem_free(origins);
	columns->rising = places_rise(columns, kind);
}

static bool
repeats_place(const Columns *columns, AxisKind kind, int64_t row)
{
	return place_compare(kind, columns->cells[row - 1].place, columns->cells[row].place) == 0;
}

static bool
repeats_row(const Columns *columns, AxisKind kind, int64_t row)
{
	return row > 0 && repeats_place(columns, kind, row) &&
	       compare_contents(columns, row - 1, row) == 0;
}

int64_t
columns_count_places(const Columns *columns, AxisKind kind)
{
	int64_t count = columns->n_rows;

	for (int64_t row = 1; !columns->rising && row < columns->n_rows; row++)
	{
		check_cancel_at(row);
		count -= repeats_place(columns, kind, row);
	}
	return count;
}

/* The first column of values. */
static inline int32_t
first_value(const Assembly *assembly)
{
	return assembly->positions == NULL ? 1 : NARROW_VALUE;
}

/* The channel of a row's value in column c. */
static inline int32_t
channel_of(const Columns *columns, const Assembly *assembly, int64_t row, int32_t c)
{
	if (assembly->positions == NULL)
		return c - 1;
	return assembly->positions[(int32_t) column(columns, NARROW_CHANNEL)[row].value];
}

static Place
bin_start(const Assembly *assembly, int64_t bin)
{
	const Axis from_bin = bin_axis(assembly->kind, assembly->step, bin);

	return axis_place(&from_bin, 0);
}

/* The bin of a place, or with snap the next one if the place comes just before that. */
static int64_t
find_bin(const Assembly *assembly, Place place, bool snap)
{
	const int64_t bin = bin_of(assembly->kind, assembly->step, place);

	return bin + (snap && bin_share(assembly->kind, assembly->step, place) > 1 - EDGE_SHARE);
}

/* How many readings would fall into a bin that has an earlier one of their channel. */
static int64_t
count_collisions(const Columns *columns, const Assembly *assembly, bool snap)
{
	int64_t *last_bins = NEW_ARRAY(assembly->channels.count, int64_t);
	int64_t count = 0;

	for (int32_t c = 0; c < assembly->channels.count; c++)
		last_bins[c] = INT64_MIN;
	for (int64_t row = 0; row < columns->n_rows; row++)
	{
		const int64_t bin = find_bin(assembly, columns->cells[row].place, snap);

		check_cancel();
		if (repeats_row(columns, assembly->kind, row))
			continue;
		for (int32_t c = first_value(assembly); c < columns->width; c++)
			if (!isnan(column(columns, c)[row].value))
			{
				int64_t *last_bin = &last_bins[channel_of(columns, assembly, row, c)];

				count += *last_bin == bin;
				*last_bin = bin;
			}
	}
	mem_free(last_bins);
	return count;
}

/*
 * Whether the rows are a reading for each bin, timed at its start but with jitter.  Those that came
 * early would then share the bin before, and leave their own empty.  So three in four places must
 * lie near an edge, where chance puts one in four, and moving the early ones must undo most of the
 * sharing.
 */
static bool
jitters_around_edges(const Columns *columns, const Assembly *assembly)
{
	const int64_t n_places = columns_count_places(columns, assembly->kind);
	int64_t n_early = 0;
	int64_t n_far = 0;

	if (n_places < MIN_EDGE_PLACES)
		return false;
	for (int64_t row = 0; row < columns->n_rows; row++)
	{
		check_cancel_at(row);
		if (row > 0 && repeats_place(columns, assembly->kind, row))
			continue;

		const Place place = columns->cells[row].place;
		const double share = bin_share(assembly->kind, assembly->step, place);

		if (share > 1 - EDGE_SHARE)
			n_early++;
		else if (share >= EDGE_SHARE && ++n_far > n_places / 4)
			return false;
	}
	return n_early > 0 && 2 * count_collisions(columns, assembly, true) <
	                          count_collisions(columns, assembly, false);
}

/* Moves each row to the start of its bin.  One that repeats the row before loses its values. */
static void
move_to_bins(Columns *columns, const Assembly *assembly)
{
	const bool snap = jitters_around_edges(columns, assembly);

	for (int64_t row = columns->n_rows - 1; row >= 0; row--)
	{
		const int64_t bin = find_bin(assembly, columns->cells[row].place, snap);

		check_cancel_at(row);
		if (repeats_row(columns, assembly->kind, row))
			for (int32_t c = first_value(assembly); c < columns->width; c++)
				column(columns, c)[row].value = NAN;
		columns->cells[row].place = bin_start(assembly, bin);
	}
	columns->rising = false;
}

/* Adds a row to the means of its step.  Without bins, a channel may have only one value there. */
static bool
add_row(const Columns *columns, const Assembly *assembly, int64_t row, Mean *means,
        Conflict *conflict)
{
	for (int32_t c = first_value(assembly); c < columns->width; c++)
	{
		const double value = column(columns, c)[row].value;
		const int32_t channel = channel_of(columns, assembly, row, c);
		Mean *mean = &means[channel];

		if (assembly->binned)
			mean_add(mean, value + 0.0);
		else if (mean->count == 0)
			mean_add(mean, value);
		else if (islessgreater(mean->first, value))
		{
			*conflict = (Conflict){columns->cells[row].place, channel, {mean->first, value}};
			return false;
		}
		else if (value == 0 && !signbit(value))
			mean->first = 0; /* 0 wins over -0, in either order */
	}
	return true;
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

bool
columns_assemble(Columns *columns, const Assembly *assembly, Series *series, Conflict *conflict)
{
	const int32_t n_channels = assembly->channels.count;
	const bool wide = assembly->positions == NULL;

	if (assembly->binned)
		move_to_bins(columns, assembly);

	const int64_t length = columns_count_places(columns, assembly->kind);

	check_series_size(n_channels, length);

	double *values = wide ? &column(columns, 1)->value : NEW_ARRAY(n_channels * length, double);

	*series = (Series){.channels = assembly->channels,
	                   .length = length,
	                   .values = values,
	                   .stride = wide ? columns->n_rows : length,
	                   .axis = {.kind = assembly->kind, .places = &columns->cells->place}};
	if (wide && columns->rising)
		return true;

	Mean *means = NEW_ARRAY(n_channels, Mean);

	/* A step is written only after its rows are read, and never further on than they lie. */
	for (int64_t step = 0, row = 0; step < length; step++)
	{
		check_cancel();
		memset(means, 0, n_channels * sizeof(Mean));
		do
		{
			check_cancel_at(row);
			if (!add_row(columns, assembly, row, means, conflict))
				return false;
		} while (++row < columns->n_rows && repeats_place(columns, assembly->kind, row));
		ASSERT(step < row);
		columns->cells[step] = columns->cells[row - 1];
		for (int32_t c = 0; c < n_channels; c++)
			values[c * series->stride + step] = mean_value(&means[c]);
	}
	mem_free(means);
	if (assembly->binned && assembly->kind == AXIS_NUMBER && length > 0)
		use_even_bins(assembly, series);
	return true;
}

bool
readings_assemble(const Readings *readings, const Assembly *assembly, Series *series,
                  Conflict *conflict)
{
	Columns columns = {mem_alloc(readings_size(readings), 1), readings->n_rows, readings->width};

	readings_visit(readings, 0, columns_fill, &columns);
	columns_sort(&columns, assembly->kind);
	return columns_assemble(&columns, assembly, series, conflict);
}
