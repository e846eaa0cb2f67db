/*
 * series_allocation_test.c
 *	  Fails each allocation of what needs no model: series, signals, searches, pictures and tables.
 */
#include "failing.h"

#include "anomaly/anomalies.h"
#include "dataset/row_sampler.h"
#include "draw/columns.h"
#include "readings/dead_sensors.h"
#include "readings/survey.h"
#include "search/dtw.h"
#include "search/embedding.h"
#include "search/warped.h"
#include "segment/segments.h"
#include "series/assembly.h"
#include "series/events.h"
#include "series/inspect.h"
#include "series/text/packed_text.h"
#include "series/resample.h"
#include "series/text/ts_file.h"
#include "signal/arithmetic.h"
#include "signal/butterworth.h"
#include "signal/envelope.h"
#include "signal/merge.h"
#include "signal/moving.h"
#include "signal/stats.h"

static void
write_series(Writer *answer, const Series *series)
{
	const PackedHeader *packed = series_pack(series);
	const size_t size = packed_layout(packed).size;

	assert_int_equal(series_unpack_checked(packed, size).length, series->length);
	write_bytes(answer, &packed->version, size - offsetof(PackedHeader, version));
}

/* Two named channels on an uneven axis with a gap, from rows that come newest first. */
static Series
assemble(int32_t length, bool binned)
{
	static const char *const names[] = {"x", "y"};
	Assembly assembly = {AXIS_NUMBER, channels_of_shape(&(int32_t){2}, 1), NULL, binned, {.at = 2}};
	Readings readings = {.width = 3};
	Series series;

	channels_set_names(&assembly.channels, names, COUNT_OF(names));
	for (int32_t i = length; i > 0; i--)
	{
		Cell *row = readings_add(&readings);

		row[0].place.at = i + sin(i) / 4 + (i > length - 10 ? 100 : 0);
		row[1].value = sin(i * i);
		row[2].value = cos(i);
	}
	assert_true(readings_assemble(&readings, &assembly, &series, &(Conflict){0}));
	return series;
}

static void
shape_series(const void *input, Writer *answer)
{
	const Series series = assemble(100, *(const bool *) input);
	const Series even = series_resample(&series, (Resampling){{.at = 0.7}}).series;
	Windows windows = windows_start(&series, (WindowShape){{4}, {4}, ALIGN_END});
	char *symbols = NEW_ZEROS(events_size(&series) + 1, char);

	write_series(answer, &series);
	write_series(answer, &even);
	Window window = {0};

	windows_next(&windows, &window);
	write_int(answer, (int32_t) window.first);
	events_write(&series, DELTA_DEFAULT, symbols);
	write_text(answer, events_parse(symbols));
}

/* An even series with holes, one of them long. */
static Series
holed_series(int32_t length)
{
	Series series = fleet_series(&(Fleet){1, 1, 2, length}, 0);

	for (int32_t step = 0; step < length; step++)
		if (step % 17 == 5 || (step > length / 2 && step < length / 2 + 20))
			((double *) series.values)[step] = NAN;
	series.axis = axis_of_numbers(0, 1);
	return series;
}

static const char *
name_place(AxisKind kind, Place place)
{
	return "there";
}

static void
look_at_series(const void *input, Writer *answer)
{
	const Series series = *(const bool *) input ? assemble(100, false) : holed_series(100);
	const ColumnGrid columns = column_grid(&series, 20);

	for (ChannelKind kind = 0; kind < N_CHANNEL_KINDS; kind++)
	{
		const Resampling how = {{.at = 2.5}, .kinds = (const ChannelKind[]){kind, KIND_LINEAR}};
		const Series even = series_resample(&series, how).series;

		write_series(answer, &even);
	}
	write_int(answer, inspect_channel(&series, 0, name_place).n_notes);
	write_bytes(answer, trace_heights(&columns, 0), columns.count * sizeof(double));
}

static void
mine(const void *input, Writer *answer)
{
	const Series series = holed_series(200);
	const EvenGrid grid = grid_of(&series);
	const EvenGrid query = {.series = series_slice(&grid.series, 6, 12)};
	Search *search = search_prepare(&query, true, grid.series.length, FFT_FAST, FFT_CROSSOVER);

	write_int(answer, (int32_t) find_matches(search, &grid, 12, 3).items[1].window);
	write_int(answer, (int32_t) find_motifs(&grid, 12, 2, true).items[0].window);
	write_int(answer, (int32_t) find_discords(&grid, 12, 2, false).items[0].window);
}

static void
sample_rows(const void *input, Writer *answer)
{
	RowStore rows = {0};
	RowSampler *sampler = row_sampler_start(&rows, 10);

	for (int32_t row = 0; row < 60; row++)
	{
		const Series series = fleet_series(&(Fleet){1, 1, 1, 4}, row);

		row_sampler_add(sampler, training_row_of(&series));
	}
	row_sampler_finish(sampler);
	row_store_write(&rows, answer);
}

static void
search_and_join(const void *input, Writer *answer)
{
	const Series series = assemble(400, false);
	const EvenGrid grid = grid_of(&series);
	const EvenGrid query = {.series = series_slice(&grid.series, 5, *(const int32_t *) input)};
	Search *search = search_prepare(&query, true, grid.series.length, FFT_FAST, FFT_CROSSOVER);
	const MatrixProfile profile = matrix_profile(&grid, NULL, query.series.length, true);

	write_double(answer, search_nearest(search, &grid));
	write_bytes(answer, profile.neighbours, profile.count * sizeof(int32_t));
	write_int(answer, matrix_profile(&query, &grid, 4, false).neighbours[0]);
}

static void
read_ts_file(const void *input, Writer *answer)
{
	TsFile file = ts_file_open(input, NULL);
	Series series;
	const char *label;

	while (ts_file_read(&file, &series, &label))
		write_series(answer, &series);
}

static void
each_series_operation(void **state)
{
	fail_each_allocation(shape_series, &(bool){false});
	fail_each_allocation(shape_series, &(bool){true});
	fail_each_allocation(look_at_series, &(bool){false});
	fail_each_allocation(look_at_series, &(bool){true});
	fail_each_allocation(mine, NULL);
	fail_each_allocation(sample_rows, NULL);
	fail_each_allocation(search_and_join, &(int32_t){8});
	fail_each_allocation(search_and_join, &(int32_t){FFT_CROSSOVER});
	fail_each_allocation(read_ts_file, "@classLabel true a b\n@data\n1,2:3,?:a\n5,6:7,8:b\n");
}

static void
process_signal(const void *input, Writer *answer)
{
	const Series series = *(const bool *) input ? assemble(100, false) : holed_series(100);
	const Series plain = fleet_series(&(Fleet){1, 1, 2, 100}, 0);
	const Signal signal = signal_of(&series, 0);
	const Series results[] = {
	    signal_spectrum(&signal, 16).series,
	    signal_spectrum(&signal, 0).series,
	    signal_filter(&signal, 0.1, 0.2),
	    signal_envelope(&signal),
	    signal_smooth(&series, (WindowExtent){5}, SMOOTH_MEAN),
	    signal_smooth(&series, (WindowExtent){5, true}, SMOOTH_MEDIAN),
	    signal_diff(&series),
	    signal_scale(&series, &series),
	    signal_magnitude(&series),
	    signal_combine(&series, OPERATION_ADD, &series),
	    signal_stack(&plain, &plain),
	    signal_concat((const Series[]){series, series}, 2),
	    packed_text_read(packed_text_write(series_pack(&series)) + strlen(PACKED_TEXT_PREFIX)),
	};
	double statistics[N_SIGNAL_STATISTICS];

	for (int32_t i = 0; i < COUNT_OF(results); i++)
		write_series(answer, &results[i]);
	signal_statistics(&signal, 0, statistics);
	write_bytes(answer, statistics, sizeof(statistics));
}

static void
warp(const void *input, Writer *answer)
{
	const Series series = assemble(200, false);
	const EvenGrid grid = grid_of(&series);
	const EvenGrid query = {.series = series_slice(&grid.series, 5, 20)};
	const Series other = series_slice(&grid.series, 30, 26);
	Search *search = search_prepare(&query, true, grid.series.length, FFT_FAST, FFT_CROSSOVER);
	const Picks picks = find_warped_matches(search, &query.series, &grid, 3, 0.2, true);
	float embedding[8];

	write_int(answer, (int32_t) picks.items[picks.count - 1].window);
	write_double(answer, dtw_distance(&query.series, &other, 0.2, true));
	assert_true(embed_series(&other, COUNT_OF(embedding), embedding));
	write_bytes(answer, embedding, sizeof(embedding));
}

/* Two waves, one after the other. */
static Series
changing_series(int32_t first_length, int32_t second_length)
{
	const Series halves[] = {fleet_series(&(Fleet){1, 2, 2, first_length}, 0),
	                         fleet_series(&(Fleet){1, 2, 2, second_length}, 1)};

	return signal_concat(halves, COUNT_OF(halves));
}

static void
segment(const void *input, Writer *answer)
{
	const Series series = changing_series(200, 200);
	const int32_t window = *(const int32_t *) input;
	const Segments segments = segments_find(&series, window > 0 ? 4 : 0, window);

	assert_true(segments.count > 1);
	write_int(answer, (int32_t) segments.items[1].first);
}

static void
find_anomalies(const void *input, Writer *answer)
{
	const Series series = changing_series(400, 20);

	for (int32_t step = 100; step < 160; step++)
		((double *) series.values)[step] = step < 130 ? 1 : NAN;

	const EvenGrid grid = grid_of(&series);
	const Inspection inspection = inspection_of_itself(&grid);
	const Anomalies anomalies = anomalies_find(&inspection, 3);

	assert_true(anomalies.count > 0);
	write_text(answer, anomalies.items[0].description);
}

static void
each_analysis(void **state)
{
	fail_each_allocation(process_signal, &(bool){false});
	fail_each_allocation(process_signal, &(bool){true});
	fail_each_allocation(warp, NULL);
	fail_each_allocation(segment, &(int32_t){0});
	fail_each_allocation(segment, &(int32_t){12});
	fail_each_allocation(find_anomalies, NULL);
}

static void
sample_windows(void *sample, const WindowBatch *batch)
{
	for (int32_t w = 0; w < batch->count && batch->windows[w].fault == WINDOW_SOUND; w++)
		window_sample_offer(sample, batch, w, key_hash(batch->key));
}

typedef struct TableForm
{
	size_t memory;
	int32_t n_sensors; /* 0 in a wide table */
	bool is_slow;      /* one channel is held, and one is read less often than once a step */
} TableForm;

/* Jittered rows of two keys come newest first.  One repeats a time. */
static void
read_table(const void *input, Writer *answer)
{
	enum
	{
		N_ROWS = 600
	};
	typedef struct
	{
		ReadingRow head;
		double value;
		double sensor;
	} Row;
	static const RowCell cells[] = {{offsetof(Row, value)}, {offsetof(Row, sensor)}};
	static const int32_t channels[] = {0, 1, 2, 3, 4};
	static const ChannelKind kinds[COUNT_OF(channels)] = {KIND_HELD};
	static const double spacings[COUNT_OF(channels)] = {10, 10, 10, 10, 10};
	const TableForm *form = input;
	const RowCell sensor = form->n_sensors > 0 ? cells[1] : (RowCell){0};
	const int32_t n_channels = form->n_sensors > 0 ? form->n_sensors : 2;
	const TableRecipe recipe = {.channels = {n_channels, 1, {n_channels}},
	                            .kinds = form->is_slow ? kinds : NULL,
	                            .spacings = form->is_slow ? spacings : NULL,
	                            AXIS_NUMBER,
	                            4,
	                            48,
	                            24};
	const SortedTable table = {
	    {sizeof(Row), AXIS_NUMBER, recipe.channels, cells, sensor, channels},
	    row_sort_start(sizeof(Row), form->memory, spill_to_memory(N_ROWS * sizeof(Row))),
	    N_ROWS,
	    2,
	    (const char *const[]){"a", "b"}};

	for (int32_t i = 0; i < N_ROWS; i++)
	{
		const int32_t time = i == 101 ? 100 : i;

		*(Row *) row_sort_add(table.rows) = (Row){
		    {N_ROWS - time + sin(time) / 4, time % 2, i / 100 % 2}, cos(i), time / 2 % n_channels};
	}
	row_sort_finish(table.rows);
	write_double(answer, survey_table(&table, &(RepeatCounts){0})->step);

	WindowSample *sample = window_sample_start(&recipe, 8, 2);
	Cutter cutter = cutter_start(&recipe, (WindowRange){0}, sample_windows, sample);

	stream_windows(&table, &cutter, form->memory, &(int64_t){0});
	assert_int_equal(window_sample_count(sample), 8);

	const SampledWindow window = window_sample_get(sample, 0);

	write_series(answer, &window.series);
	write_int(answer, windows_of_dead_sensors(sample, 2) != NULL);

	Writer thresholds = writer_start();

	sample_thresholds_write(sample, &thresholds);
	assert_true(sample_thresholds_admit(
	    sample_thresholds_read(&(Reader){thresholds.data, thresholds.size}, 2),
	    &(CutWindow){window.number, .answer = window.answer}, window.group));
}

static void
wide_and_narrow_tables(void **state)
{
	fail_each_allocation(read_table, &(TableForm){4096});
	fail_each_allocation(read_table, &(TableForm){4096, 2});
	fail_each_allocation(read_table, &(TableForm){1 << 20, 5, true});
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(each_series_operation),
	    cmocka_unit_test(each_analysis),
	    cmocka_unit_test(wide_and_narrow_tables),
	};

	return run_failing_tests(__FILE__, tests, COUNT_OF(tests));
}
