/*
 * packed_text.c
 *	  Writes a packed series as ASCII text, and reads it back.
 *
 * A series may take nearly as many bytes as a line of a dump may, so its text must be hardly longer
 * than its bytes.  Base 85 adds a quarter.  That is little enough for the values, which take at
 * most 800 MB, if listed places are shortened: each is written as its difference from the one
 * before, in LEB128 (seven bits to a byte, with the high bit set in all but the last byte).
 */
#include "series/text/packed_text.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"

/* COPY, CSV, arrays, records and SQL literals escape none of these. */
static const char digits[] =
    "!#$%&*+-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]^_`abcdefghijklmnopqrstuvwxyz~";

#define BASE 85
#define GROUP_BYTES 4
#define GROUP_DIGITS 5

_Static_assert(sizeof(digits) == BASE + 1, "one character for each digit");

/* The host's length word is left out. */
#define FIRST_BYTE offsetof(PackedHeader, version)

typedef struct Encoder
{
	char *text; /* where the next digits go, or NULL to count the bytes only */
	size_t n_bytes;
	uint32_t group; /* the last four bytes, little-endian */
} Encoder;

typedef struct Decoder
{
	const char *text;
	size_t n_bytes;
	uint32_t group;                      /* its bytes that have not been taken yet */
	uint8_t digit_values[UINT8_MAX + 1]; /* BASE for a character that is no digit */
} Decoder;

static inline void
put_byte(Encoder *out, uint8_t byte)
{
	check_cancel_at((int64_t) out->n_bytes);
	out->group = out->group >> 8 | (uint32_t) byte << 24;
	if (++out->n_bytes % GROUP_BYTES == 0 && out->text != NULL)
		for (int32_t d = 0; d < GROUP_DIGITS; d++, out->group /= BASE)
			*out->text++ = digits[out->group % BASE];
}

static inline void
put_bytes(Encoder *out, const uint8_t *bytes, size_t start, size_t end)
{
	if (out->text == NULL)
		out->n_bytes += end - start;
	else
		for (size_t at = start; at < end; at++)
			put_byte(out, bytes[at]);
}

static inline void
put_number(Encoder *out, uint64_t number)
{
	for (; number > 0x7F; number >>= 7)
		put_byte(out, (uint8_t) (number | 0x80));
	put_byte(out, (uint8_t) number);
}

/* Returns the number of digits, which are written unless text is NULL. */
static size_t
encode(const PackedHeader *packed, char *text)
{
	const PackedLayout layout = packed_layout(packed);
	const uint8_t *bytes = (const uint8_t *) packed;
	Encoder out = {0};
	uint64_t before = 0;

	out.text = text;
	put_number(&out, layout.places);
	put_number(&out, layout.values);
	put_number(&out, layout.size);
	put_bytes(&out, bytes, FIRST_BYTE, layout.places);
	for (size_t at = layout.places; at < layout.values; at += sizeof(Place))
	{
		uint64_t place;

		memcpy(&place, bytes + at, sizeof(place));
		put_number(&out, place - before);
		before = place;
	}
	put_bytes(&out, bytes, layout.values, layout.size);
	while (out.n_bytes % GROUP_BYTES != 0)
		put_byte(&out, 0);
	return out.n_bytes / GROUP_BYTES * GROUP_DIGITS;
}

size_t
packed_text_size(const PackedHeader *packed)
{
	return strlen(PACKED_TEXT_PREFIX) + encode(packed, NULL);
}

/* Even places of ten bytes each make the text less than twice as long as a large series. */
bool
packed_text_fits(const PackedHeader *packed)
{
	return packed_layout(packed).size < MAX_TEXT_SIZE / 2 ||
	       packed_text_size(packed) <= MAX_TEXT_SIZE;
}

char *
packed_text_write(const PackedHeader *packed)
{
	char *text = NEW_ARRAY(packed_text_size(packed) + 1, char);
	char *body = stpcpy(text, PACKED_TEXT_PREFIX);

	body[encode(packed, body)] = '\0';
	return text;
}

static inline void
require(bool sound)
{
	if (!sound)
		raise_error(ERROR_BAD_TEXT, "Pass the whole text, as it was printed.",
		            "invalid series: its packed text is cut short or damaged");
}

static inline uint8_t
get_byte(Decoder *in)
{
	check_cancel_at((int64_t) in->n_bytes);
	in->group >>= 8;
	if (in->n_bytes++ % GROUP_BYTES == 0)
	{
		uint64_t group = 0;

		for (uint64_t d = 0, weight = 1; d < GROUP_DIGITS; d++, weight *= BASE)
		{
			const uint8_t digit = in->digit_values[(uint8_t) *in->text++];

			require(digit < BASE);
			group += digit * weight;
		}
		require(group <= UINT32_MAX);
		in->group = (uint32_t) group;
	}
	return (uint8_t) in->group;
}

static inline uint64_t
get_number(Decoder *in)
{
	uint64_t number = 0;

	for (int32_t shift = 0;; shift += 7)
	{
		const uint8_t byte = get_byte(in);

		require(shift < 64);
		number |= (uint64_t) (byte & 0x7F) << shift;
		if (byte <= 0x7F)
			return number;
	}
}

Series
packed_text_read(const char *text)
{
	Decoder in = {.text = text};

	memset(in.digit_values, BASE, sizeof(in.digit_values));
	for (uint8_t d = 0; d < BASE; d++)
		in.digit_values[(uint8_t) digits[d]] = d;

	const uint64_t places = get_number(&in);
	const uint64_t values = get_number(&in);
	const uint64_t size = get_number(&in);

	require(places >= sizeof(PackedHeader) && places <= values && values <= size &&
	        (values - places) % sizeof(Place) == 0 && size <= MAX_PACKED_SIZE &&
	        strnlen(text, size / sizeof(Place)) == size / sizeof(Place));

	uint8_t *bytes = NEW_ARRAY(size, uint8_t);
	size_t at = FIRST_BYTE;

	while (at < places)
		bytes[at++] = get_byte(&in);
	for (uint64_t place = 0; at < values; at += sizeof(Place))
	{
		place += get_number(&in);
		memcpy(bytes + at, &place, sizeof(place));
	}
	while (at < size)
		bytes[at++] = get_byte(&in);
	require(in.text[strspn(in.text, " \t\r\n")] == '\0');
	return series_unpack_checked((const PackedHeader *) bytes, size);
}
