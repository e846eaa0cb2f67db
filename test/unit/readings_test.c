/*
 * readings_test.c
 *	  Sorting, cutting and sampling a table of readings, against brute force and against each other.
 */
#include "fleet.h"

#include "readings/survey.h"
#include "readings/window_sample.h"

enum
{
	N_KEYS = 3,
	N_TICKS = 600,
	N_SENSORS = 6,
	MAX_ROWS = 2 * N_KEYS * N_TICKS * N_SENSORS,
	MAX_WINDOWS = 4096,
	LENGTH = 12
};

typedef struct TestRow
{
	ReadingRow head;
	double value;
	double sensor;
} TestRow;

typedef struct TestTable
{
	int32_t count;
	TestRow *rows;
	TableRecipe recipe;
} TestTable;

typedef struct SeenWindow
{
	int32_t key;
	CutWindow cut;
	double values[N_SENSORS * LENGTH];
} SeenWindow;

typedef struct SeenWindows
{
	int32_t count;
	SeenWindow *items;
} SeenWindows;

/* Each sensor is a ramp of its own slope, so that any interpolation is exact. */
static double
ramp(int32_t sensor, double position)
{
	return (sensor + 1) * position;
}

/* Key 0 is even.  The others have jitter, outages and repeats, and their sensors take turns. */
static TestTable
messy_table(Random *random, int32_t n_sensors, ChannelKind kind, bool lossy)
{
	TestTable table = {0, NEW_ARRAY(MAX_ROWS, TestRow)};
	ChannelKind *kinds = NEW_ARRAY(n_sensors, ChannelKind);

	for (int32_t key = 0; key < N_KEYS; key++)
		for (int32_t tick = -100; tick < N_TICKS - 100; tick++)
			for (int32_t s = 0; s < n_sensors; s++)
			{
				const double at = tick + (key == 0 ? 0.25 : 0.7 * random_uniform(random));
				const TestRow row = {{at, key, (tick + 100) / 50 % 2}, ramp(s, at), s};

				kinds[s] = kind;
				if (key > 0 &&
				    ((tick + 100) % 200 > 160 || (lossy && random_below(random, 20) > 0)))
					continue;
				table.rows[table.count++] = row;
				if (random_below(random, 30) == 0)
					table.rows[table.count++] = row;
			}
	table.recipe = (TableRecipe){.channels = {n_sensors, 1, {n_sensors}},
	                             .kinds = kinds,
	                             .axis_kind = AXIS_NUMBER,
	                             .step = 1,
	                             .length = LENGTH,
	                             .stride = (double) (1 + random_below(random, 20))};
	return table;
}

static SortedTable
sort_table(const TestTable *table, Random *random, size_t memory)
{
	static const char *const keys[N_KEYS] = {"a", "b", NULL};
	static const int32_t channels[N_SENSORS] = {0, 1, 2, 3, 4, 5};
	static const RowCell value = {offsetof(TestRow, value)};
	const int32_t *order = random_permutation(random, table->count);
	const SpillFile file = spill_to_memory(table->count * sizeof(TestRow));
	const RowCell sensor = {table->recipe.channels.count > 1 ? offsetof(TestRow, sensor) : 0};
	const SortedTable sorted = {
	    {sizeof(TestRow), AXIS_NUMBER, table->recipe.channels, &value, sensor, channels},
	    row_sort_start(sizeof(TestRow), memory, file),
	    table->count,
	    N_KEYS,
	    keys};

	for (int32_t i = 0; i < table->count; i++)
		*(TestRow *) row_sort_add(sorted.rows) = table->rows[order[i]];
	row_sort_finish(sorted.rows);
	return sorted;
}

static void
keep_windows(void *arg, const WindowBatch *batch)
{
	SeenWindows *seen = arg;

	for (int32_t w = 0; w < batch->count; w++)
	{
		SeenWindow *window = &seen->items[seen->count++];

		*window = (SeenWindow){batch->key_number, batch->windows[w]};
		for (int32_t c = 0; window->cut.fault == WINDOW_SOUND && c < batch->stretch.channels.count;
		     c++)
		{
			const Series series = batch_window(batch, w);

			series_read(&series, c, window->values + (int64_t) c * LENGTH);
		}
	}
}

static SeenWindows
cut_table(const TestTable *table, Random *random, size_t memory, WindowRange range)
{
	const SortedTable sorted = sort_table(table, random, memory);
	SeenWindows seen = {0, NEW_ARRAY(MAX_WINDOWS, SeenWindow)};
	Cutter cutter = cutter_start(&table->recipe, range, keep_windows, &seen);
	int64_t n_unusable = 0;
	const RepeatCounts repeats = stream_windows(&sorted, &cutter, memory, &n_unusable);

	assert_int_equal(repeats.times + repeats.repeated_rows, table->count);
	assert_int_equal(repeats.conflicting_times + n_unusable, 0);
	return seen;
}

static void
rows_come_back_sorted_from_any_key(void **state)
{
	Random random = random_start(1, 0);
	const TestTable table = messy_table(&random, 2, KIND_LINEAR, false);
	TestRow *rows = NEW_ARRAY(table.count, TestRow);

	for (size_t memory = 1; memory < 1000000; memory *= 30)
	{
		const SortedTable sorted = sort_table(&table, &random, memory);

		for (int32_t key = N_KEYS - 1; key >= 0; key--)
		{
			int64_t count = 0, n_read;
			double balance = 0;

			row_sort_seek(sorted.rows, key);
			while ((n_read = row_sort_read(sorted.rows, key, rows + count, 7)) > 0)
				count += n_read;
			for (int64_t i = 0; i < count; i++)
			{
				assert_true(i == 0 || rows[i - 1].head.position <= rows[i].head.position);
				balance += rint(1000 * rows[i].value);
			}
			for (const TestRow *row = table.rows; row < table.rows + table.count; row++)
			{
				count -= row->head.key == key;
				balance -= row->head.key == key ? rint(1000 * row->value) : 0;
			}
			assert_true(count == 0 && balance == 0);
		}
	}
}

/* The last row of a key before a position, or NULL. */
static const ReadingRow *
last_row_before(const TestTable *table, int32_t key, double end)
{
	const ReadingRow *last = NULL;

	for (const TestRow *row = table->rows; row < table->rows + table->count; row++)
		if (row->head.key == key && row->head.position < end &&
		    (last == NULL || row->head.position > last->position))
			last = &row->head;
	return last;
}

static void
windows_hold_their_readings(void **state)
{
	for (int32_t trial = 0; trial < 6; trial++)
	{
		Random random = random_start(2, trial);
		const int32_t n_sensors = trial % 2 == 0 ? 1 : N_SENSORS;
		const TestTable table = messy_table(&random, n_sensors, KIND_LINEAR, false);
		const SeenWindows seen = cut_table(&table, &random, 4000, (WindowRange){0});
		const SeenWindow *window = seen.items;

		for (int32_t key = 0; key < N_KEYS; key++)
			for (int64_t number = -200; number < N_TICKS; number++)
			{
				const double start = (double) number * table.recipe.stride;
				const ReadingRow *last =
				    start < N_TICKS ? last_row_before(&table, key, start + LENGTH) : NULL;
				const double phase = fmod(start + 300, 200);

				if (last == NULL || last->position < start)
					continue;
				assert_true(window->key == key && window->cut.number == number);
				assert_true(window->cut.last_place.at == last->position);
				assert_true(window->cut.answer == last->label);
				if (key == 0)
					assert_true((window->cut.fault == WINDOW_SOUND) ==
					            (start >= -100 && start + LENGTH <= N_TICKS - 100));
				else if (phase >= 1 && phase + LENGTH <= 161)
					assert_int_equal(window->cut.fault, WINDOW_SOUND);
				else if (phase + LENGTH > 161)
					assert_int_not_equal(window->cut.fault, WINDOW_SOUND);
				for (int32_t i = 0; window->cut.fault == WINDOW_SOUND && i < n_sensors * LENGTH;
				     i++)
				{
					const double late =
					    window->values[i] / ramp(i / LENGTH, 1) - start - i % LENGTH;

					/* The first bin of a stretch may lie before a sensor's first reading. */
					assert_true(key == 0 ? fabs(late - 0.25) < 1e-9
					                     : fabs(late) < 0.7 ||
					                           (isnan(late) && phase == 0 && i % LENGTH == 0));
				}
				window++;
			}
		assert_int_equal(window - seen.items, seen.count);
	}
}

static void
assert_same_window(const SeenWindow *a, const SeenWindow *b)
{
	assert_true(a->key == b->key && a->cut.number == b->cut.number);
	assert_int_equal(a->cut.fault, b->cut.fault);
	assert_int_equal(a->cut.last_step, b->cut.last_step);
	for (int32_t i = 0; i < COUNT_OF(a->values); i++)
		assert_true(fabs(a->values[i] - b->values[i]) < 1e-6 ||
		            (isnan(a->values[i]) && isnan(b->values[i])));
}

static void
neither_pieces_nor_ranges_change_a_window(void **state)
{
	for (int32_t trial = 0; trial < 12; trial++)
	{
		Random random = random_start(3, trial);
		const bool held = trial % 3 == 2;
		const TestTable table = messy_table(&random, trial % 2 == 0 ? 1 : N_SENSORS,
		                                    held ? KIND_HELD : KIND_LINEAR, held);
		const SeenWindows whole = cut_table(&table, &random, 1000000, (WindowRange){0});
		const SeenWindows pieces = cut_table(&table, &random, 1000, (WindowRange){0});
		const WindowRange range = {true, true, {.at = 24}, {.at = 300}};
		const SeenWindows part = cut_table(&table, &random, 3000, range);
		int32_t n_in_range = 0;

		assert_int_equal(pieces.count, whole.count);
		for (int32_t w = 0; w < whole.count; w++)
		{
			assert_same_window(&whole.items[w], &pieces.items[w]);
			if (whole.items[w].cut.end.at > range.since.at &&
			    whole.items[w].cut.end.at <= range.until.at)
				assert_same_window(&whole.items[w], &part.items[n_in_range++]);
		}
		assert_int_equal(part.count, n_in_range);
	}
}

/* Offers windows whose one value is their number.  Every 500th has the label 1. */
static bool *
sample_numbers(const int32_t *order, int32_t count, int32_t capacity)
{
	const TableRecipe recipe = {.channels = {1, 1, {1}}, .axis_kind = AXIS_NUMBER, 1, 1, 1};
	WindowSample *sample = window_sample_start(&recipe, capacity, 2);
	bool *kept = NEW_ZEROS(count, bool);

	for (int32_t i = 0; i < count; i++)
	{
		const double value = order[i];
		const CutWindow window = {order[i], .answer = order[i] % 500 == 0};

		window_sample_offer(sample, &(WindowBatch){0, NULL, series_of(&value, 1, 1), 1, 1, &window},
		                    0, key_hash(NULL));
	}
	assert_in_range(window_sample_count(sample), capacity * 3 / 4, capacity);
	for (int32_t i = 0; i < window_sample_count(sample); i++)
	{
		const SampledWindow window = window_sample_get(sample, i);
		const int32_t number = (int32_t) series_value(&window.series, 0, 0);

		assert_true(!kept[number] && window.answer == (number % 500 == 0));
		kept[number] = true;
	}
	return kept;
}

static void
a_sample_is_even_and_keeps_rare_labels(void **state)
{
	const int32_t count = 20000;
	Random random = random_start(4, 0);
	const bool *kept = sample_numbers(random_permutation(&random, count), count, 2000);
	int32_t in_quarter[4] = {0};

	assert_memory_equal(kept, sample_numbers(random_permutation(&random, count), count, 2000),
	                    count);
	for (int32_t i = 0; i < count; i++)
	{
		assert_true(kept[i] || i % 500 != 0);
		in_quarter[4 * i / count] += kept[i];
	}

	/* 1,750 and the 40 rare ones, within four deviations. */
	for (int32_t quarter = 0; quarter < 4; quarter++)
		assert_in_range(in_quarter[quarter], 447 - 72, 447 + 72);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(rows_come_back_sorted_from_any_key),
	    cmocka_unit_test(windows_hold_their_readings),
	    cmocka_unit_test(neither_pieces_nor_ranges_change_a_window),
	    cmocka_unit_test(a_sample_is_even_and_keeps_rare_labels),
	};

	return RUN_TESTS(tests);
}
