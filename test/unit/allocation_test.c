/*
 * allocation_test.c
 *	  Fails each allocation of a call in turn.  The call must end in that error, with nothing for
 *	  the sanitizer to find, and must afterwards give the answer that it gave before.
 */
#include "fleet.h"

#include "base/parallel.h"
#include "base/simd.h"
#include "model/table.h"
#include "search/mining.h"
#include "series/events.h"
#include "series/packing.h"
#include "series/assembly.h"
#include "series/resample.h"
#include "series/ts_file.h"
#include "series/windows.h"

#define THREADS 2

/* It writes what it finds, so that two runs can be compared. */
typedef void (*Call)(const void *input, Writer *answer);

typedef struct Attempt
{
	Call call;
	const void *input;
	const Writer *expected;
} Attempt;

static void
attempt_call(void *arg)
{
	const Attempt *attempt = arg;
	MemoryScope *scope = scope_enter();
	Writer answer = writer_start();

	attempt->call(attempt->input, &answer);
	assert_int_equal(answer.size, attempt->expected->size);
	assert_memory_equal(answer.data, attempt->expected->data, answer.size);
	scope_leave(scope);
}

static int64_t n_failures;

/* The last attempt is the one that runs out of allocations to fail. */
static void
fail_each_allocation(Call call, const void *input)
{
	Writer expected = writer_start();
	Attempt attempt = {call, input, &expected};

	test_host.threads = THREADS;
	call(input, &expected);
	assert_true(expected.size > 0);
	for (int64_t allocation = 1;; allocation++, n_failures++)
	{
		test_host.allocations_until_failure = allocation;
		if (!raises(attempt_call, &attempt))
			break;
		assert_int_equal(test_host.error_code, ERROR_NO_MEMORY);
		assert_int_equal(parallel_workers(THREADS), THREADS);
	}
	assert_true(test_host.allocations_until_failure > 0);
	test_host.allocations_until_failure = 0;
}

static const Fleet fleet = {6, 2, 2, 8};

static void
fit(const void *input, Writer *answer)
{
	const FitRequest *request = input;
	RowStore rows = fleet_rows(&fleet, request->task);

	model_check_request(request);
	model_fit(request, &rows, answer);
}

static void
load_and_ask(const void *input, Writer *answer)
{
	const Model *model = load_written(input);
	const Series series = fleet_series(&fleet, fleet.n_rows);

	write_bytes(answer, features_for(model, &series), model->extractor.n_features * sizeof(float));
	if (model->task == &classification_task)
		write_double(answer, probabilities_for(model, &series)[label_for(model, &series)]);
	if (model->task == &regression_task)
		write_double(answer, value_for(model, &series));
	if (model->task != &features_task)
		exercise_model(model, &series);
}

/* The smallest that each method takes, since the work grows with the square of the allocations. */
static Settings
tiny_options(const char *option, const char *choice)
{
	Settings options = small_options();

	settings_put(&options, "features", (SettingValue) NUMBER_VALUE(200));
	settings_put(&options, "epochs", (SettingValue) NUMBER_VALUE(2));
	settings_put(&options, "max_dims", (SettingValue) NUMBER_VALUE(2));
	settings_put(&options, "sweeps", (SettingValue) NUMBER_VALUE(1));
	settings_put(&options, "regularization", (SettingValue) NUMBER_VALUE(1));
	settings_put(&options, "shift_range", (SettingValue) NUMBER_VALUE(0.2));
	if (option != NULL)
		settings_put(&options, option, (SettingValue) TEXT_VALUE(choice));
	return options;
}

static void
fail_fit_and_model(const Method *method, const Task *task, Settings options, bool refit)
{
	MemoryScope *scope = scope_enter();
	const FitRequest request = {method, task, options};
	Writer bytes = writer_start();

	fail_each_allocation(fit, &request);
	fit(&request, &bytes);
	fail_each_allocation(load_and_ask, &bytes);
	if (refit)
	{
		const FitRequest again = model_refit_request(load_written(&bytes), &(Settings){0});

		fail_each_allocation(fit, &again);
	}
	scope_leave(scope);
}

static void
each_method_and_task(void **state)
{
	for (const Method *const *method = method_table; *method != NULL; method++)
	{
		fail_fit_and_model(*method, &classification_task, tiny_options(NULL, NULL), true);
		fail_fit_and_model(*method, &regression_task, tiny_options(NULL, NULL), false);
		if ((*method)->unsupervised)
			fail_fit_and_model(*method, &features_task, tiny_options(NULL, NULL), false);
		if ((*method)->paper_preset != NULL)
			fail_fit_and_model(*method, &classification_task, tiny_options("preset", "paper"),
			                   false);
	}
}

static void
each_head(void **state)
{
	const Method *rocket = method_named(method_table, "rocket");

	fail_fit_and_model(rocket, &classification_task, tiny_options("head", "svm"), false);
	fail_fit_and_model(rocket, &classification_task, tiny_options("head", "knn"), false);
	fail_fit_and_model(rocket, &regression_task, tiny_options("head", "knn"), false);
}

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
	fail_each_allocation(search_and_join, &(int32_t){8});
	fail_each_allocation(search_and_join, &(int32_t){FFT_CROSSOVER});
	fail_each_allocation(read_ts_file, "@classLabel true a b\n@data\n1,2:3,?:a\n5,6:7,8:b\n");
}

/* One SIMD level is enough, because kernels do not allocate. */
int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(each_method_and_task),
	    cmocka_unit_test(each_head),
	    cmocka_unit_test(each_series_operation),
	};

	test_host_reset();
	simd_level = simd_best_level();

	const int status = cmocka_run_group_tests(tests, NULL, NULL);

	print_message("%lld allocations failed in turn\n", (long long) n_failures);
	return status;
}
