/*
 * row_store.c
 *	  Collects training rows as they arrive.
 */
#include "dataset/row_store.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "dataset/as_read.h"
#include "dataset/problem.h"
#include "dataset/scale_kernels.h"
#include "series/grid.h"

#define MAX_BLOCK_SIZE ((size_t) 4 << 20)

/* So many distinct numbers, or half as many as there are rows, are not taken for classes. */
#define MANY_NUMERIC_LABELS 20
#define FEW_NUMERIC_LABELS 5

size_t
stored_row_size(int32_t n_stored, int32_t length)
{
	return round_up(
	    (int64_t) (sizeof(StoredRow) + n_stored * (sizeof(StoredChannel) + length * sizeof(float))),
	    sizeof(double));
}

/* Rows are packed into blocks, because an allocator would round each one up to a power of two. */
StoredRow *
row_store_append(RowStore *store, size_t size)
{
	if (store->n_rows + store->n_unsampled == MAX_TRAINING_ROWS)
		raise_error(ERROR_LIMIT, "Fit on a sample.", "a fit takes at most %d rows",
		            MAX_TRAINING_ROWS);
	if (store->n_rows == store->capacity)
	{
		store->capacity = GREATER(16, 2 * store->capacity);
		store->rows = mem_resize(store->rows, store->capacity, sizeof(StoredRow *));
	}
	if (size > store->free_size)
	{
		store->free_size = size * GREATER(1, LESSER(store->total_size / 2, MAX_BLOCK_SIZE) / size);
		host_require(store->free_size, "the training rows");
		store->free_space = NEW_ARRAY(store->free_size, char);
	}

	StoredRow *row = (StoredRow *) store->free_space;

	store->free_space += size;
	((float *) store->free_space)[-1] = 0; /* padding, if the values are odd in number */
	store->free_size -= size;
	store->total_size += size;
	return store->rows[store->n_rows++] = row;
}

void
row_store_take_back(RowStore *store)
{
	const StoredRow *row = store->rows[--store->n_rows];
	const size_t size = stored_row_size(row->n_stored, row->length);

	store->free_space -= size;
	store->free_size += size;
	store->total_size -= size;
	ASSERT(store->free_space == (const char *) row);
}

void
row_store_check_labels(const RowStore *store)
{
	const int32_t count = store->labels.count;
	bool numeric = true;
	bool whole = true;

	for (int32_t k = 0; k < count && numeric; k++)
	{
		char *end;
		const double number = strtod(store->labels.words[k], &end);

		numeric = end != store->labels.words[k] && *end == '\0';
		whole &= number == floor(number);
	}

	const bool many = count > MANY_NUMERIC_LABELS;
	const bool seldom_repeated = count > store->n_rows / 2 && count > FEW_NUMERIC_LABELS;

	if (numeric &&
	    (count > MAX_LABELS || (whole ? many && seldom_repeated : many || seldom_repeated)))
		raise_error(ERROR_DATA,
		            "To predict a number, use mts_fit_regressor, or target => in mts_train. If "
		            "they are classes, prefix them, as in 'c' || label.",
		            "the labels look like a continuous target: %d different numbers in %d rows",
		            count, store->n_rows);
	if (count > MAX_LABELS)
		raise_error(ERROR_LIMIT, "Check that the label is not an identifier, or merge rare labels.",
		            "there are at least %d labels, above the limit of %d", count, MAX_LABELS);
}

static int32_t
add_label(RowStore *store, const char *label)
{
	const int32_t number = dictionary_add(&store->labels, label);

	if (store->labels.count > MAX_LABELS)
		row_store_check_labels(store);
	return number;
}

/* Returns false if a value is too large. */
static bool
store_channel(const Series *series, int32_t channel, StoredChannel *stored, float *values)
{
	stored->origin = series_value(series, channel, 0) + 0.0;
	if (scale_kernels()->narrow(series, channel, values, &stored->unit, &stored->extent))
		return true;

	double *raw = NEW_ARRAY(series->length, double);
	const Series filled = series_of(raw, 1, series->length);

	series_read(series, channel, raw);
	interpolate_missing(raw, series->length);

	const bool fits = problem_huge_value(raw, series->length).message == NULL &&
	                  store_channel(&filled, 0, stored, values);

	mem_free(raw);
	return fits;
}

void
row_store_count_skipped(RowStore *store, SkipReason reason, int32_t count)
{
	if (count > INT32_MAX - MAX_TRAINING_ROWS - store->n_skipped)
		raise_error(ERROR_LIMIT, "Filter them out.", "too many rows cannot be learned from");
	store->skipped[reason] += count;
	store->n_skipped += count;
}

/* Adds length steps of the grid from first, which are all of them unless the row is as read. */
static void
add_row(RowStore *store, TrainingRow given, int64_t first, int32_t length, RowTags tags)
{
	const EvenGrid *grid = &given.grid;
	const int64_t *n_readings = given.n_readings;
	const Series *series = &grid->series;
	const Channels *channels = &series->channels;
	int32_t n_stored = 0;

	raise_if_problem(problem_huge_value(&tags.target, 1));
	for (int32_t c = 0; c < channels->count; c++)
		n_stored += n_readings[c] > 0;
	if (n_stored == 0)
	{
		row_store_count_skipped(store, given.has_gap ? SKIP_GAP : SKIP_NO_VALUES, 1);
		return;
	}

	StoredRow *row = row_store_append(store, stored_row_size(n_stored, length));

	*row = (StoredRow){
	    .target = tags.target + 0.0,
	    .group = tags.group,
	    .step = length > 1 && isfinite(grid->step) ? grid->step : 0,
	    .length = length,
	    .n_stored = n_stored,
	    .n_channels = channels->count,
	    .rank = (uint8_t) channels->rank,
	    .axis_kind = (uint8_t) series->axis.kind,
	    .named = channels->names != NULL,
	    .as_read = given.as_read,
	};
	memcpy(row->shape, channels->shape, sizeof(row->shape));

	for (int32_t c = 0, stored = 0; c < channels->count; c++)
	{
		const int32_t key =
		    channels->names != NULL ? dictionary_add(&store->names, channels->names[c]) : c;

		check_cancel();
		if (n_readings[c] == 0)
			continue;
		row->channels[stored] = (StoredChannel){.key = key, .n_readings = n_readings[c]};

		float *values = stored_values(row) + (int64_t) stored * length;

		if (given.as_read)
			as_read_store_channel(grid, c, first, length, &row->channels[stored], values);
		else if (!store_channel(series, c, &row->channels[stored], values))
		{
			row_store_take_back(store);
			row_store_count_skipped(store, SKIP_HUGE_VALUE, 1);
			return;
		}
		stored++;
	}
	row->label = tags.label == NULL ? 0 : add_label(store, tags.label);
}

static void
add_stretches(RowStore *store, TrainingRow given, RowTags tags)
{
	const EvenGrid *grid = &given.grid;

	given.n_readings = NEW_ARRAY(grid->series.channels.count, int64_t);
	for (int64_t i = 0; i <= grid->n_gaps; i++)
	{
		const int64_t first = i > 0 ? grid->gaps[i - 1] : 0;
		const int64_t end = i < grid->n_gaps ? grid->gaps[i] : grid->series.length;

		for (int32_t c = 0; c < grid->series.channels.count; c++)
		{
			given.n_readings[c] = 0;
			for (int64_t step = first; step < end; step++)
				given.n_readings[c] += grid_is_read(grid, c, step);
			check_cancel();
		}
		add_row(store, given, first, (int32_t) (end - first), tags);
	}
	mem_free(given.n_readings);
}

void
row_store_add(RowStore *store, TrainingRow given, RowTags tags)
{
	if (given.as_read)
		add_stretches(store, given, tags);
	else
		add_row(store, given, 0, (int32_t) given.grid.series.length, tags);
}

TrainingRow
training_row_for(const InputRules *rules, const Series *series)
{
	return rules->as_read ? (TrainingRow){.grid = grid_of(series), .as_read = true}
	                      : training_row_of(series);
}

TrainingRow
training_row_of(const Series *series)
{
	const Rhythm rhythm = series->axis.places != NULL ? rhythm_of(series, NO_HINTS) : (Rhythm){0};
	TrainingRow row = {.has_gap = rhythm.n_gaps > 0};

	if (row.has_gap)
		return row;
	row.grid = series->axis.places != NULL ? grid_at_step(series, &rhythm, 0) : grid_of(series);
	row.n_readings = NEW_ARRAY(series->channels.count, int64_t);
	for (int32_t c = 0; c < series->channels.count; c++)
	{
		row.n_readings[c] = rhythm_count_readings(series, c);
		if (row.grid.filled != NULL && rhythm_count_readings(&row.grid.series, c) == 0)
			row.n_readings[c] = 0;
	}
	return row;
}

static Series
stored_series(const StoredRow *row)
{
	Series series = series_of(NULL, row->n_stored, row->length);

	series.narrow = true;
	series.values = stored_values(row);
	series.axis = (Axis){AXIS_NUMBER, .step.at = 1};
	return series;
}

double
stored_length_at_step(const StoredRow *row, double step)
{
	const Series series = stored_series(row);
	const Rhythm rhythm = rhythm_of(&series, NO_HINTS);

	return grid_length(&series, &rhythm, step / row->step);
}

void
row_store_resample(RowStore *store, int32_t position, double step)
{
	const StoredRow *old = store->rows[position];
	const int32_t length = (int32_t) stored_length_at_step(old, step);
	StoredRow *row = row_store_append(store, stored_row_size(old->n_stored, length));
	MemoryScope *scope = scope_enter();
	const Series series = stored_series(old);
	const Rhythm rhythm = rhythm_of(&series, NO_HINTS);
	const EvenGrid grid = grid_at_step(&series, &rhythm, step / old->step);
	double *values = NEW_ARRAY(length, double);

	ASSERT(grid.series.length == length);
	memcpy(row, old, sizeof(StoredRow) + old->n_stored * sizeof(StoredChannel));
	row->length = length;
	row->step = step;
	for (int32_t c = 0; c < row->n_stored; c++)
	{
		series_read(&grid.series, c, values);
		interpolate_missing(values, length);
		for (int64_t i = 0; i < length; i++)
			stored_values(row)[(int64_t) c * length + i] =
			    row->as_read && !grid_is_read(&grid, c, i) ? NAN : (float) values[i];
		check_cancel();
	}
	scope_leave(scope);
	store->rows[position] = store->rows[--store->n_rows];
}
