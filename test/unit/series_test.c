/*
 * series_test.c
 *	  Packing, assembling, windows and number parsing, against brute force and on damaged input.
 */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "series/assembly.h"
#include "base/decimal.h"
#include "series/events.h"
#include "series/order.h"
#include "series/text/packed_text.h"
#include "series/resample.h"
#include "series/text/ts_file.h"
#include "series/windows.h"

#define MAX_STEPS 40

typedef struct Bytes
{
	char *data;
	size_t size;
} Bytes;

/* Two channels; the bits of form choose names, narrow values, the kind of axis and its spacing. */
static Series
sample_series(Random *random, int32_t form, int64_t length)
{
	static const char *const names[] = {"x", "a longer name"};
	double *values = NEW_ARRAY(2 * length, double);
	Place *places = NEW_ARRAY(length, Place);
	Series series = series_of(values, 2, length);
	int64_t at = -100;

	for (int64_t i = 0; i < 2 * length; i++)
		values[i] = i % 5 == 3 ? NAN : (double) random_below(random, 100) / (form & 2 ? 4 : 3);
	series.channels.names = form & 1 ? names : NULL;
	series.axis = (Axis){.kind = form >> 3, .places = form >> 3 == AXIS_NONE ? NULL : places};
	for (int64_t step = 0; step < length; step++)
	{
		at += form & 4 ? 2 : random_below(random, 6) == 0 ? 50 : 1;
		places[step] =
		    series.axis.kind == AXIS_NUMBER ? (Place){.at = (double) at} : (Place){.time = at};
	}
	return series;
}

#define N_FORMS 32

static void
packing_keeps_every_slice(void **state)
{
	Random random = random_start(1, 0);

	for (int32_t form = 0; form < N_FORMS; form++)
		for (int64_t length = 1; length <= 12; length++)
		{
			const Series series = sample_series(&random, form, length);
			const PackedHeader *packed = series_pack(&series);
			const Series whole = series_unpack_checked(packed, packed_layout(packed).size);
			const Series expected = series_slice(&series, length / 2, length - length / 2);
			const Series slice = series_slice(&whole, length / 2, length - length / 2);
			const Series actual = series_unpack(series_pack(&slice));

			assert_int_equal(series_compare(&actual, &expected), 0);
			assert_int_equal(series_hash(&actual, 0), series_hash(&expected, 0));
			assert_true(packed_layout(packed).value_form.type < VALUES_DOUBLE || !(form & 2));
			assert_true(whole.axis.places == NULL || !(form & 4));
		}
}

/* One value, anywhere in a series of any length, may call for more decimals or a wider type. */
static void
decimals_come_back_exactly(void **state)
{
	Random random = random_start(8, 0);

	for (int32_t trial = 0; trial < 3000; trial++)
	{
		const int64_t length = 1 + random_below(&random, trial % 50 == 0 ? 10000 : 40);
		const int64_t reach = INT64_C(1) << random_below(&random, 34);
		const int32_t decimals = (int32_t) random_below(&random, MAX_DECIMALS + 1);
		const double oddities[] = {0, NAN, -0.0, 1e-9, 0.1 + 0.2, -32768, 2147483647, 1e300};
		double *values = NEW_ARRAY(length, double);
		const Series series = series_of(values, 1, length);

		for (int64_t i = 0; i < length; i++)
		{
			const int64_t digits = random_below(&random, reach) - (trial % 3 == 0 ? reach / 2 : 0);
			char text[40];

			snprintf(text, sizeof(text), "%llde-%d", (long long) digits, decimals);
			values[i] = strtod(text, NULL);
		}
		values[random_below(&random, length)] = oddities[trial % COUNT_OF(oddities)];

		const PackedHeader *packed = series_pack(&series);
		const Series again = series_unpack(packed);
		const int64_t size = packed_value_size(packed_layout(packed).value_form.type);

		for (int64_t i = 0; i < length; i++)
			assert_memory_equal(&(double){series_value(&again, 0, i)}, &values[i], sizeof(double));
		if (trial % COUNT_OF(oddities) <= 1)
			assert_true(size <= (reach <= 1 << 15 ? 2 : reach <= 1 << 30 ? 4 : 8));
	}
}

/* Whatever the checker accepts must be safe to use. */
static void
use_packed(void *arg)
{
	const Bytes *bytes = arg;
	const Series series = series_unpack_checked((const PackedHeader *) bytes->data, bytes->size);
	const Series again = series_unpack(series_pack(&series));

	assert_true(axis_is_valid(&again.axis, again.length));
	assert_int_equal(series_compare(&series, &again), 0);
}

static void
damaged_bytes_are_refused_or_harmless(void **state)
{
	Random random = random_start(2, 0);

	for (int32_t form = 1; form < N_FORMS; form += 2)
	{
		const Series series = sample_series(&random, form, 4);
		const PackedHeader *packed = series_pack(&series);
		const size_t size = packed_layout(packed).size;

		for (size_t at = 0; at < size; at++)
		{
			assert_true(raises(use_packed, &(Bytes){mem_copy(packed, at, 1), at}));
			assert_int_equal(test_host.error_code, ERROR_BAD_BYTES);
			for (int32_t bit = 0; bit < 8; bit++)
			{
				Bytes changed = {mem_copy(packed, size, 1), size};

				changed.data[at] = (char) (changed.data[at] ^ 1 << bit);
				if (raises(use_packed, &changed))
					assert_int_equal(test_host.error_code, ERROR_BAD_BYTES);
			}
		}
	}
}

static void
an_axis_without_steps_is_refused(void **state)
{
	struct
	{
		PackedHeader header;
		double median_step;
	} empty = {{0, PACKED_VERSION, PACKED_LISTED, AXIS_NUMBER, 1, .shape = {1}}};

	assert_true(raises(use_packed, &(Bytes){(char *) &empty, sizeof(empty)}));
	assert_non_null(strstr(test_host.error_message, "no steps"));
}

static void
shuffled_and_repeated_rows_assemble(void **state)
{
	Random random = random_start(3, 0);

	for (int64_t length = 1; length < 3000; length = length * 3 / 2 + 1)
	{
		const Series expected = sample_series(&random, AXIS_TIMESTAMP << 3, length);
		const Assembly assembly = {AXIS_TIMESTAMP, expected.channels};
		Readings readings = {.width = 3};
		Series actual;
		Conflict conflict;

		for (int64_t i = 0; i < 3 * length; i++)
		{
			const int64_t step = i < length ? length - 1 - i : random_below(&random, length);
			const Cell row[] = {{.place = expected.axis.places[step]},
			                    {.value = series_value(&expected, 0, step)},
			                    {.value = series_value(&expected, 1, step)}};

			memcpy(readings_add(&readings), row, 3 * sizeof(Cell));
		}
		assert_true(readings_assemble(&readings, &assembly, &actual, &conflict));
		assert_int_equal(series_compare(&actual, &expected), 0);
	}
}

/* Whether the definition has a window start here: it fits its stretch, at a whole stride. */
static bool
starts_window(const Series *series, const WindowShape *shape, int64_t first)
{
	const int64_t length = (int64_t) shape->length.amount, stride = (int64_t) shape->stride.amount;
	const Place *places = series->axis.places;
	int64_t start = first, end = first + 1;

	while (start > 0 && places[start].time - places[start - 1].time == 1)
		start--;
	while (end < series->length && places[end].time - places[end - 1].time == 1)
		end++;
	return first + length <= end &&
	       (shape->align == ALIGN_END ? end - first - length : first - start) % stride == 0;
}

static void
windows_match_their_definition(void **state)
{
	Random random = random_start(4, 0);

	for (int32_t trial = 0; trial < 400; trial++)
	{
		const Series series = sample_series(&random, AXIS_TIMESTAMP << 3, trial % MAX_STEPS);
		const WindowShape shape = {{1 + trial % 7},
		                           {1 + trial % 3},
		                           trial < 200 ? ALIGN_START : ALIGN_END,
		                           {.max_gap = 10}};
		Windows windows = windows_start(&series, shape);
		Window window;

		for (int64_t first = 0; first < series.length; first++)
			if (starts_window(&series, &shape, first))
			{
				assert_true(windows_next(&windows, &window));
				assert_int_equal(window.first, first);
			}
		assert_false(windows_next(&windows, &window));
	}
}

static void
resampling_keeps_a_line(void **state)
{
	const Place places[] = {{.at = -4}, {.at = -1}, {.at = 0}, {.at = 7}};
	const double values[] = {-7, -1, 1, 15};
	Series series = series_of(values, 1, 4);

	series.axis = (Axis){.kind = AXIS_NUMBER, .places = places};

	const Series even = series_resample(&series, (Resampling){{.at = 0.1}}).series;

	assert_int_equal(even.length, 111);
	for (int64_t step = 0; step < even.length; step++)
		assert_close(series_value(&even, 0, step), 2 * axis_place(&even.axis, step).at + 1, 1e-12);
}

static void
written_events_parse_as_they_are(void **state)
{
	Random random = random_start(5, 0);
	double values[4 * MAX_STEPS];

	for (int32_t i = 0; i < COUNT_OF(values); i++)
		values[i] = (double) random_below(&random, 3);
	for (int32_t n_channels = 1; n_channels <= 4; n_channels++)
		for (int64_t length = 2; length <= MAX_STEPS; length++)
		{
			const Series series = series_of(values, n_channels, length);
			char *symbols = NEW_ARRAY(events_size(&series), char);

			symbols[events_write(&series, DELTA_DEFAULT, symbols)] = '\0';
			assert_string_equal(events_parse(symbols), symbols);
		}
}

static void
numbers_parse_as_strtod_does(void **state)
{
	Random random = random_start(6, 0);

	for (int32_t trial = 0; trial < 20000; trial++)
	{
		char text[80];
		char *end;
		double actual;
		const double number =
		    ((double) random_below(&random, 2000000000) - 1e9) / 7 * pow(10, trial % 29 - 16);

		snprintf(text, sizeof(text), trial % 5 == 0 ? "%.*e," : "%.*f,", trial % 23, number);

		const double expected = strtod(text, &end);

		assert_ptr_equal(scan_double(text, &actual), end);
		assert_memory_equal(&actual, &expected, sizeof(double));
	}
}

/* Odd numbers above 2^53 lie halfway between two doubles, and their halves and quarters too. */
static void
long_numbers_round_as_strtod_does(void **state)
{
	static const char *const fractions[] = {"", ".0", ".001", ".5", ".499", ".501", ".25", ".75"};
	Random random = random_start(7, 0);

	for (int32_t trial = 0; trial < 40000; trial++)
	{
		const unsigned long long bits = random_bits(&random);
		char text[80];
		double actual;

		if (trial % 2 == 0)
			snprintf(text, sizeof(text), "%llu%s", bits >> (10 + trial / 16 % 3),
			         fractions[trial / 2 % COUNT_OF(fractions)]);
		else
			snprintf(text, sizeof(text), "0.%0*llu", 17 + trial % 7, bits >> (trial % 11));
		scan_double(text, &actual);
		assert_true(actual == strtod(text, NULL));
	}
}

static AxisKind
parse_number_place(const char *text, Place *place)
{
	place->at = (double) strtol(text, NULL, 10);
	return AXIS_NUMBER;
}

static void
read_file(void *text)
{
	TsFile file = ts_file_open(text, parse_number_place);
	Series series;
	const char *label;

	while (ts_file_read(&file, &series, &label))
	{
		const PackedHeader *packed = series_pack(&series);

		use_packed(&(Bytes){(char *) packed, packed_layout(packed).size});
	}
}

static void
damaged_files_are_refused_or_harmless(void **state)
{
	static const char *const files[] = {
	    "@dimensions 2\n@classLabel true a\n@data\n1.5,?:-2e1,3:a\r\n4:5:b",
	    "@timeStamps true\n@data\n(1,2),(3,?):(2,4)\n"};
	static const char replacements[] = ",:()?\n \r@e.9";

	for (int32_t f = 0; f < COUNT_OF(files); f++)
	{
		assert_false(raises(read_file, format_text("%s", files[f])));
		for (size_t at = 0; at < strlen(files[f]); at++)
			for (size_t r = 0; r < sizeof(replacements); r++)
			{
				char *changed = format_text("%s", files[f]);

				changed[at] = replacements[r];
				if (raises(read_file, format_text("%s", changed)))
					assert_int_equal(test_host.error_code, ERROR_BAD_TEXT);
			}
	}
}

static void
read_packed_text(void *text)
{
	packed_text_read(text);
}

static void
packed_text_comes_back_or_is_refused(void **state)
{
	Random random = random_start(9, 0);

	for (int32_t form = 0; form < N_FORMS; form++)
	{
		const Series series = sample_series(&random, form, 1 + random_below(&random, MAX_STEPS));
		const PackedHeader *packed = series_pack(&series);
		char *text = packed_text_write(packed);
		char *body = text + strlen(PACKED_TEXT_PREFIX);
		const Series copy = packed_text_read(body);

		assert_int_equal(series_compare(&series, &copy), 0);
		assert_int_equal(strlen(text), packed_text_size(packed));
		assert_null(strpbrk(text, "\\'\",{}()| "));
		for (char *at = body + strlen(body) - 1; at >= body; at--)
		{
			const char sound = *at;

			*at = (char) ('!' + random_below(&random, '~' - '!'));
			raises(read_packed_text, body);
			*at = sound;
		}
		for (size_t length = 0; length < 20; length++)
			assert_true(raises(read_packed_text, format_text("%.*s", (int) length, body)));
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(packing_keeps_every_slice),
	    cmocka_unit_test(decimals_come_back_exactly),
	    cmocka_unit_test(damaged_bytes_are_refused_or_harmless),
	    cmocka_unit_test(packed_text_comes_back_or_is_refused),
	    cmocka_unit_test(an_axis_without_steps_is_refused),
	    cmocka_unit_test(shuffled_and_repeated_rows_assemble),
	    cmocka_unit_test(windows_match_their_definition),
	    cmocka_unit_test(resampling_keeps_a_line),
	    cmocka_unit_test(written_events_parse_as_they_are),
	    cmocka_unit_test(numbers_parse_as_strtod_does),
	    cmocka_unit_test(long_numbers_round_as_strtod_does),
	    cmocka_unit_test(damaged_files_are_refused_or_harmless),
	};

	return RUN_TESTS(tests);
}
