/*
 * bytes.c
 *	  Writes and reads the little-endian fields of a model.
 */
#include "base/bytes.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/simd.h"
#include "base/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "fields are copied as they lie in memory");

#define INITIAL_CAPACITY 1024

Writer
writer_start(void)
{
	return (Writer){NEW_ARRAY(INITIAL_CAPACITY, uint8_t), 0, INITIAL_CAPACITY};
}

void
writer_reserve(Writer *out, size_t size)
{
	if (size <= out->capacity - out->size)
		return;
	out->capacity = GREATER(2 * out->capacity, out->size + size + INITIAL_CAPACITY);
	out->data = mem_resize(out->data, out->capacity, 1);
}

void
write_bytes(Writer *out, const void *data, size_t size)
{
	if (size == 0)
		return;
	writer_reserve(out, size);
	mem_copy_to(out->data + out->size, data, size);
	out->size += size;
}

void
write_int(Writer *out, int32_t value)
{
	write_ints(out, &value, 1);
}

void
write_double(Writer *out, double value)
{
	write_doubles(out, &value, 1);
}

void
write_text(Writer *out, const char *text)
{
	const char *utf8 = host_text_to_utf8(text);
	const size_t length = strlen(utf8);

	write_int(out, (int32_t) length);
	write_bytes(out, utf8, length);
}

void
write_section(Writer *out, const Writer *section)
{
	if (section->size > INT32_MAX / 2)
		raise_error(ERROR_LIMIT, "Ask for fewer features.",
		            "the model would be %zu bytes, above the limit of 1 GB", section->size);
	write_int(out, (int32_t) section->size);
	write_bytes(out, section->data, section->size);
}

void
write_ints(Writer *out, const int32_t *values, int64_t count)
{
	write_bytes(out, values, count * sizeof(int32_t));
}

void
write_floats(Writer *out, const float *values, int64_t count)
{
	write_bytes(out, values, count * sizeof(float));
}

void
write_doubles(Writer *out, const double *values, int64_t count)
{
	write_bytes(out, values, count * sizeof(double));
}

void
reader_fail(const Reader *in, const char *what)
{
	static const DamageWords of_model = {"the model",
	                                     "Restore the model from a copy, or fit it again."};
	const DamageWords *words = in->words != NULL ? in->words : &of_model;

	raise_error(ERROR_BAD_BYTES, words->hint, "%s is damaged: %s, at byte %zu", words->subject,
	            what, in->at);
}

static void
require_items(const Reader *in, size_t count, size_t item_size)
{
	if (item_size > 0 && count > (in->size - in->at) / item_size)
		reader_fail(in, "it ends too soon");
}

static const uint8_t *
read_items(Reader *in, size_t count, size_t item_size)
{
	const uint8_t *items = in->data + in->at;

	require_items(in, count, item_size);
	in->at += count * item_size;
	return items;
}

const uint8_t *
read_bytes(Reader *in, size_t size)
{
	return read_items(in, size, 1);
}

static int32_t
check_int(const Reader *in, int32_t value, int32_t min, int32_t max)
{
	if (value < min || value > max)
		reader_fail(in, format_text("%d is not between %d and %d", value, min, max));
	return value;
}

static double
check_finite(const Reader *in, double value)
{
	if (!isfinite(value))
		reader_fail(in, "a number is not finite");
	return value;
}

int32_t
read_int(Reader *in, int32_t min, int32_t max)
{
	int32_t value;

	memcpy(&value, read_bytes(in, sizeof(value)), sizeof(value));
	return check_int(in, value, min, max);
}

int32_t
read_count(Reader *in, int32_t min, int32_t max, size_t item_size)
{
	const int32_t count = read_int(in, min, max);

	require_items(in, count, item_size);
	return count;
}

double
read_double(Reader *in)
{
	double value;

	memcpy(&value, read_bytes(in, sizeof(value)), sizeof(value));
	return check_finite(in, value);
}

Reader
read_section(Reader *in)
{
	const int32_t size = read_int(in, 0, INT32_MAX);
	const size_t start = in->at;

	read_bytes(in, size);
	return (Reader){in->data, in->at, start, in->words};
}

void
read_end(const Reader *in)
{
	if (in->at != in->size)
		reader_fail(in, "a part is longer than its contents");
}

char *
read_text(Reader *in)
{
	const int32_t length = read_count(in, 0, INT32_MAX - 1, 1);
	char *text = NEW_ZEROS(length + 1, char);

	memcpy(text, read_bytes(in, length), length);
	text = host_text_from_utf8(text, length);
	if (text == NULL)
		reader_fail(in, "it has text that is not UTF-8");
	return text;
}

int32_t *
read_ints(Reader *in, int64_t count, int32_t min, int32_t max)
{
	int32_t *values = mem_copy(read_items(in, count, sizeof(int32_t)), count, sizeof(int32_t));

	for (int64_t i = 0; i < count; i++)
	{
		check_cancel_at(i);
		check_int(in, values[i], min, max);
	}
	return values;
}

float *
read_floats(Reader *in, int64_t count)
{
	const uint8_t *items = read_items(in, count, sizeof(float));
	float *values = NEW_ALIGNED(count + MAX_LANES, float);

	mem_copy_to(values, items, count * sizeof(float));
	for (int64_t i = 0; i < count; i++)
	{
		check_cancel_at(i);
		check_finite(in, values[i]);
	}
	return values;
}

double *
read_doubles(Reader *in, int64_t count)
{
	double *values = mem_copy(read_items(in, count, sizeof(double)), count, sizeof(double));

	for (int64_t i = 0; i < count; i++)
	{
		check_cancel_at(i);
		check_finite(in, values[i]);
	}
	return values;
}
