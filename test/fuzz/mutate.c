/*
 * mutate.c
 *	  Seeded changes to an input: cuts, copies, and the values that lie at the edges of things.
 */
#include "mutate.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/numbers.h"

#define PICK(array, random) ((array)[random_below(random, COUNT_OF(array))])

/* clang-format off */
static const int32_t integers[] = {
    0, 1, 2, 3, 4, 8, 17, 255, 1000, 65536, 1000000, 1000001, 100000000, INT32_MAX, -1, INT32_MIN};
static const int64_t longs[] = {
    0, 1, -1, INT64_C(1) << 53, INT64_C(9223371331199999999), INT64_MAX, INT64_MIN};
static const double reals[] = {
    -0.0, 0.1, 1, -1, 1e-300, DBL_TRUE_MIN, 1e39, 1e200, DBL_MAX, -DBL_MAX, INFINITY, NAN};
static const float floats[] = {1, -1, FLT_TRUE_MIN, 1e-12F, 1e20F, FLT_MAX, -FLT_MAX};
static const char *const numbers[] = {
    "0", "1", "2", "3", "5", "12", "24", "31", "60", "64", "100", "-1", "-0", "0.5", "0.1", "0.999",
    "1e-7", "1e-300", "5e-324", "1e-400", "1e39", "1e200", "1.7976931348623157e308", "1e309",
    "-1.7976931348623157e308", "1e99999", "65536", "1000000", "294276", "2147483647", "2147483648",
    "9007199254740993", "9223372036854775807", "-9223372036854775808", "18446744073709551616",
    "0.30000000000000004"};
static const char *const words[] = {
    "[", "]", "{", "}", "(", ")", "\"", ",", ":", ".", "-", "+", "?", "@", "#", "%", "\\", " ", "\t",
    "\n", "\r", "e", "T", "Z", "0", "9", "[]", "{}", "\"\"", "null", "true", "false", "NaN", "inf",
    "\"NaN\"", "infinity", "-infinity", "now", "epoch", " BC", "+15:59", "0x1p3", "%s", "\\u0000",
    "\\ud83d", "\\u00e4", "\xC3\xA4", "\xC2\xA0", "\xEF\xBB\xBF", "\xF0\x9F\x93\x88"};
/* clang-format on */

/* Puts size bytes, which may be the input's own from before "at", in place of n_removed. */
static void
replace(Input *input, size_t at, size_t n_removed, const void *bytes, size_t size)
{
	n_removed = LESSER(n_removed, input->size - at);
	if (input->size - n_removed + size > input->capacity)
		return;
	memmove(input->data + at + size, input->data + at + n_removed, input->size - at - n_removed);
	memcpy(input->data + at, bytes, size);
	input->size += size - n_removed;
}

static size_t
any_place(const Input *input, Random *random)
{
	return random_below(random, (int64_t) input->size + 1);
}

/* Small ones are the more likely. */
static size_t
any_size(size_t most, Random *random)
{
	const size_t size = 1 + random_below(random, INT64_C(1) << random_below(random, 7));

	return LESSER(size, most);
}

static void
move_stretch(Input *input, const Input *donor, Random *random)
{
	const size_t at = any_place(input, random);
	const size_t from = any_place(donor, random);
	const size_t size = any_size(SIZE_MAX, random);
	const size_t n_borrowed = LESSER(size, donor->size - from);

	switch (random_below(random, 7))
	{
		case 0:
			input->size = at;
			break;
		case 1:
		case 2:
			replace(input, at, size, "", 0);
			break;
		case 3:
		case 4:
			replace(input, at, 0, input->data + at - LESSER(size, at), LESSER(size, at));
			break;
		case 5:
			replace(input, at, 0, donor->data + from, n_borrowed);
			break;
		default:
			replace(input, at, n_borrowed, donor->data + from, n_borrowed);
	}
}

/* Counts gather at the start of most forms, so half of the changes go near it. */
static void
change_field(Input *input, Random *random)
{
	size_t at = any_place(input, random);

	if (random_below(random, 2) == 0)
		at = random_below(random, (int64_t) at + 1) / 2;

	const size_t alignment = (size_t) 1 << random_below(random, 4);

	at -= at % alignment;
	switch (random_below(random, 6))
	{
		case 0:
			replace(input, at, sizeof(int32_t), &PICK(integers, random), sizeof(int32_t));
			break;
		case 1:
			replace(input, at, sizeof(int64_t), &PICK(longs, random), sizeof(int64_t));
			break;
		case 2:
			replace(input, at, sizeof(double), &PICK(reals, random), sizeof(double));
			break;
		case 3:
			replace(input, at, sizeof(float), &PICK(floats, random), sizeof(float));
			break;
		default:
			if (at < input->size)
				input->data[at] ^= 1 << random_below(random, 8);
	}
}

void
mutate_bytes(Input *input, const Input *donor, Random *random)
{
	do
	{
		if (random_below(random, 5) == 0)
			move_stretch(input, donor, random);
		else
			change_field(input, random);
	} while (random_below(random, 3) == 0);
}

static void
change_number(Input *input, Random *random)
{
	const char *number = PICK(numbers, random);
	size_t start = any_place(input, random);

	while (start < input->size && !isdigit(input->data[start]))
		start++;
	if (start == input->size)
		return;

	size_t end = start;

	while (start > 0 && isdigit(input->data[start - 1]))
		start--;
	while (end < input->size && (isdigit(input->data[end]) || input->data[end] == '.'))
		end++;
	replace(input, start, end - start, number, strlen(number));
}

static size_t
any_line_start(const Input *input, Random *random)
{
	size_t at = any_place(input, random);

	while (at > 0 && input->data[at - 1] != '\n')
		at--;
	return at;
}

/* Adds one of the donor's lines.  Returns false if it found none with a line end. */
static bool
borrow_line(Input *input, const Input *donor, Random *random)
{
	const size_t from = any_line_start(donor, random);
	const uint8_t *line = donor->data + from;
	const uint8_t *end = memchr(line, '\n', donor->size - from);

	if (end != NULL)
		replace(input, any_line_start(input, random), 0, line, end + 1 - line);
	return end != NULL;
}

void
mutate_text(Input *input, const Input *donor, Random *random)
{
	do
	{
		const int64_t kind = random_below(random, 4);

		if (kind == 0)
			move_stretch(input, donor, random);
		else if (kind == 1)
		{
			const char *word = PICK(words, random);
			const size_t at = any_place(input, random);

			replace(input, at, random_below(random, 2), word, strlen(word));
		}
		else if (kind == 2 || !borrow_line(input, donor, random))
			change_number(input, random);
	} while (random_below(random, 3) == 0);
}
