/*
 * series_target.c
 *	  Reads bytes as a binary series, and runs the operations of the type on whatever is accepted.
 */
#include "target.h"

#include "search/search.h"
#include "series/events.h"
#include "series/order.h"
#include "series/packing.h"
#include "series/resample.h"
#include "series/windows.h"

#define N_KINDS (AXIS_NUMBER + 1)
#define N_LAYOUTS 4

/* A series without steps can have a million channels in a few bytes, which is only slow. */
#define MAX_TRIED_CHANNELS 1000

static Writer
series_seed(const char *name, int32_t number)
{
	static const char *const names[] = {"w", "x", "y", "z"};
	static const int32_t lengths[N_LAYOUTS] = {20, 6, 5, 0};
	const AxisKind kind = number % N_KINDS;
	const int32_t layout = number / N_KINDS;
	Series series = fleet_series(&(Fleet){1, 1, layout == 1 ? 4 : 1, lengths[layout]}, 0);
	Place *places = NEW_ARRAY(series.length, Place);

	if (kind == AXIS_NUMBER)
		series.axis = axis_of_numbers(-1, 0.1);
	else if (kind != AXIS_NONE)
		series.axis = (Axis){kind, .step.time = 1000000};
	if (layout == 1)
	{
		series.channels = channels_of_shape((const int32_t[]){2, 2}, 2);
		channels_set_names(&series.channels, names, COUNT_OF(names));
		for (int64_t at = 0; at < 4 * series.length; at++)
			((double *) series.values)[at] = at % 7 == 3 ? NAN : (double) (at % 5);
	}
	if (layout == 2 && kind != AXIS_NONE)
	{
		for (int64_t step = 0; step < series.length; step++)
			places[step] = axis_place(&series.axis, step + (step > 2 ? 50 : 0));
		series.axis.places = places;
	}

	PackedHeader *packed = series_pack(&series);

	return (Writer){(uint8_t *) packed, packed_layout(packed).size};
}

static void
pack_and_compare(void *arg)
{
	const Series *series = arg;
	const PackedHeader *packed = series_pack(series);
	const Series copy = series_unpack_checked(packed, packed_layout(packed).size);

	assert_int_equal(series_compare(series, &copy), 0);
	assert_int_equal(series_hash(series, 1), series_hash(&copy, 1));
}

void
check_round_trip(const Series *series)
{
	if (raises(pack_and_compare, (void *) series))
		fail_msg("a series does not come back: %s", test_host.error_message);
}

static void
take_windows(void *arg)
{
	const Series *series = arg;
	const int64_t stride = 1 + series->length / 3;
	Windows windows = windows_start(
	    series,
	    (WindowShape){{2}, {(double) stride}, series->length % 2 == 0 ? ALIGN_START : ALIGN_END});

	for (Window steps; windows_next(&windows, &steps);)
	{
		const Series window = series_slice(series, steps.first, 2);

		check_round_trip(&window);
		assert_true(series->length == 2 || series_compare(&window, series) < 0);
	}
}

static void
resample(void *arg)
{
	const Series *series = arg;
	const AxisKind kind = series->axis.kind;

	if (kind == AXIS_NONE || series->length < 2)
		return;

	const double width = place_distance(kind, axis_place(&series->axis, 0),
	                                    axis_place(&series->axis, series->length - 1)) /
	                     7;

	if (!isnormal(width))
		return;

	const Place step =
	    kind == AXIS_NUMBER ? (Place){.at = width} : (Place){.time = 1 + (int64_t) width};
	const Series even = series_resample(series, (Resampling){step}).series;

	check_round_trip(&even);
}

static void
write_events(void *arg)
{
	const Series *series = arg;
	char *symbols = NEW_ARRAY(events_size(series) + 1, char);

	symbols[events_write(series, DELTA_DEFAULT, symbols)] = '\0';
	assert_string_equal(events_parse(symbols), symbols);
}

/* By direct products or the FFT, and z-normalised or not, as the length has it. */
static void
measure_distances(void *arg)
{
	const Series *series = arg;

	if (series->length == 0)
		return;

	const EvenGrid grid = grid_of(series);
	const int64_t length = grid.series.length;
	const EvenGrid query = {.series = series_slice(&grid.series, 0, (length + 2) / 3)};
	const int64_t n_positions = length - query.series.length + 1;
	double *distances = NEW_ARRAY(n_positions, double);
	Search *search = search_prepare(&query, length % 2 == 0, length, FFT_FAST,
	                                length % 4 < 2 ? 4 : FFT_CROSSOVER);

	search_profile(search, &grid, distances);
	for (int64_t at = 0; at < n_positions; at++)
		assert_false(distances[at] < 0 || isinf(distances[at]));
	assert_false(search_nearest(search, &grid) < 0);
}

static void
use_series(void *input)
{
	static void (*const uses[])(void *) = {take_windows, resample, write_events, measure_distances};
	const Writer *bytes = input;
	Series series = series_unpack_checked((const PackedHeader *) bytes->data, bytes->size);

	if (series.channels.count > MAX_TRIED_CHANNELS)
		return;
	check_round_trip(&series);
	for (int32_t i = 0; i < COUNT_OF(uses); i++)
		raises(uses[i], &series);
}

const Target series_target = {N_KINDS * N_LAYOUTS, series_seed, use_series};
