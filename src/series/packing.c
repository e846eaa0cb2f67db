/*
 * packing.c
 *	  Packs a series into one block, views such a block, and checks one that came from outside.
 */
#include "series/packing.h"

#include <math.h>
#include <string.h>

#include "base/dictionary.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "series/decimal.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the binary form is little-endian");

/* PostgreSQL's limit for one value, less room for the row around it. */
#define MAX_PACKED_SIZE 1000000000

typedef struct EvenAxis
{
	Place start;
	Place step;
	int64_t offset;
	double divisor;
} EvenAxis;

static bool
has_even_axis(const PackedHeader *header)
{
	return header->axis_kind != AXIS_NONE && !(header->flags & PACKED_LISTED);
}

static int32_t
count_channels(const PackedHeader *header)
{
	int32_t count = 1;

	for (int32_t d = 0; d < header->rank; d++)
		count *= header->shape[d];
	return count;
}

PackedLayout
packed_layout(const PackedHeader *header)
{
	const size_t length = header->length;
	const size_t value_size = header->flags & PACKED_NARROW ? sizeof(float) : sizeof(double);
	PackedLayout layout;

	layout.names = sizeof(PackedHeader) + (has_even_axis(header) ? sizeof(EvenAxis) : 0);
	layout.places = layout.names + header->names_size;
	layout.values = layout.places + (header->flags & PACKED_LISTED ? length * sizeof(Place) : 0);
	layout.size = layout.values + count_channels(header) * length * value_size;
	return layout;
}

static bool
fits_floats(const Series *series)
{
	for (int32_t c = 0; !series->narrow && c < series->channels.count; c++)
	{
		const double *values = (const double *) series->values + c * series->stride;

		for (int64_t step = 0; step < series->length; step++)
		{
			check_cancel_at(c * series->length + step);
			if (islessgreater((double) (float) values[step], values[step]))
				return false;
		}
	}
	return true;
}

static size_t
measure_names(const Channels *channels)
{
	size_t size = 0;

	for (int32_t c = 0; channels->names != NULL && c < channels->count; c++)
		size += strlen(channels->names[c]) + 1;
	return round_up((int64_t) size, sizeof(double));
}

static void
pack_values(const Series *series, bool narrow, char *packed)
{
	for (int32_t c = 0; c < series->channels.count; c++)
	{
		const int64_t first = c * series->length;

		if (c > 0 && first % CANCEL_PERIOD < series->length)
			check_cancel();
		if (!narrow)
			series_read(series, c, (double *) packed + first);
		else
			for (int64_t step = 0; step < series->length; step++)
			{
				check_cancel_at(step);
				((float *) packed)[first + step] = (float) series_value(series, c, step);
			}
	}
}

PackedHeader *
series_pack(const Series *series)
{
	const Channels *channels = &series->channels;

	check_series_size(channels->count, series->length);

	const Axis axis = axis_compact(&series->axis, series->length);
	const bool narrow = fits_floats(series);
	const size_t names_size = measure_names(channels);
	PackedHeader header = {
	    .version = PACKED_VERSION,
	    .flags = (narrow ? PACKED_NARROW : 0) | (axis.places != NULL ? PACKED_LISTED : 0),
	    .axis_kind = axis.kind,
	    .rank = channels->rank,
	    .length = (int32_t) series->length,
	};

	memcpy(header.shape, channels->shape, channels->rank * sizeof(int32_t));

	const size_t size = packed_layout(&header).size + names_size;

	if (size > MAX_PACKED_SIZE)
		raise_error(ERROR_LIMIT, "Split the series by device or by day.",
		            "a series may take at most %d bytes, not %zu", MAX_PACKED_SIZE, size);
	header.names_size = (int32_t) names_size;

	const PackedLayout layout = packed_layout(&header);
	char *packed = mem_alloc(size, 1);
	char *name = memset(packed + layout.names, 0, names_size);

	memcpy(packed, &header, sizeof(header));
	if (has_even_axis(&header))
		*(EvenAxis *) (packed + sizeof(header)) =
		    (EvenAxis){axis.start, axis.step, axis.offset, axis.divisor};
	for (int32_t c = 0; channels->names != NULL && c < channels->count; c++)
		name = stpcpy(name, channels->names[c]) + 1;
	for (int64_t step = 0; axis.places != NULL && step < series->length; step++)
	{
		check_cancel_at(step);
		((Place *) (packed + layout.places))[step] = axis.places[step];
	}
	pack_values(series, narrow, packed + layout.values);
	return (PackedHeader *) packed;
}

Series
series_unpack_outline(const PackedHeader *header)
{
	if (header->version != PACKED_VERSION)
		raise_error(ERROR_BAD_BYTES, "Read it with the version of mtsmine that wrote it.",
		            "the series has format %d, not %d", header->version, PACKED_VERSION);

	Series series = {.channels = {.count = count_channels(header), .rank = header->rank},
	                 .length = header->length,
	                 .narrow = header->flags & PACKED_NARROW,
	                 .stride = header->length,
	                 .axis = {.kind = header->axis_kind}};

	memcpy(series.channels.shape, header->shape, sizeof(header->shape));
	if (has_even_axis(header))
	{
		const EvenAxis *even = (const EvenAxis *) (header + 1);

		series.axis =
		    (Axis){header->axis_kind, NULL, even->start, even->step, even->offset, even->divisor};
	}
	if (header->names_size > 0)
	{
		const char **names = NEW_ARRAY(const char *, series.channels.count);
		const char *name = (const char *) header + packed_layout(header).names;

		for (int32_t c = 0; c < series.channels.count; c++, name += strlen(name) + 1)
			names[c] = name;
		series.channels.names = names;
	}
	return series;
}

Series
series_unpack(const PackedHeader *header)
{
	Series series = series_unpack_outline(header);
	const PackedLayout layout = packed_layout(header);

	if (header->flags & PACKED_LISTED)
		series.axis.places = (const Place *) ((const char *) header + layout.places);
	series.values = (const char *) header + layout.values;
	return series;
}

static void
require(bool sound, const char *fault)
{
	if (!sound)
		raise_error(ERROR_BAD_BYTES, "Send the bytes that mts_send() gave, or the text form.",
		            "the binary series is damaged: %s", fault);
}

static void
check_header(const PackedHeader *header, size_t size)
{
	int64_t n_channels = 1;

	require(size >= sizeof(PackedHeader), "it is cut short");
	require(header->version == PACKED_VERSION, "its format is unknown");
	require(header->flags <= (PACKED_NARROW | PACKED_LISTED), "it has unknown flags");
	require(header->axis_kind <= AXIS_NUMBER &&
	            (header->axis_kind != AXIS_NONE || !(header->flags & PACKED_LISTED)),
	        "its kind of axis is unknown");
	require(header->rank >= 1 && header->rank <= MAX_CHANNEL_RANK, "its rank is out of range");
	for (int32_t d = 0; d < MAX_CHANNEL_RANK; d++)
	{
		n_channels *= d < header->rank ? header->shape[d] : 1;
		require(n_channels >= 1 && n_channels <= MAX_CHANNELS &&
		            (d < header->rank || header->shape[d] == 0),
		        "its shape is out of range");
	}
	require(header->length >= 0 && header->length * n_channels <= MAX_SERIES_VALUES,
	        "its length is out of range");
	require(header->names_size >= 0 && header->names_size % sizeof(double) == 0 &&
	            packed_layout(header).size == size,
	        "its size does not match its header");
}

static void
check_names_end(const PackedHeader *header)
{
	const char *name = (const char *) header + packed_layout(header).names;
	const char *end = name + header->names_size;

	for (int32_t left = count_channels(header); header->names_size > 0 && left > 0; left--)
	{
		name = memchr(name, '\0', end - name);
		require(name != NULL, "it has too few names");
		name++;
	}
}

Series
series_unpack_checked(const PackedHeader *header, size_t size)
{
	check_header(header, size);
	check_names_end(header);

	const Series series = series_unpack(header);
	const Channels *channels = &series.channels;
	const Axis *axis = &series.axis;

	require(channels->names == NULL ||
	            first_repeated_word(channels->names, channels->count) == NULL,
	        "two channels have one name");
	if (has_even_axis(header))
		require(axis->kind == AXIS_NUMBER
		            ? axis->step.at > 0 &&
		                  (axis->divisor == 0 || (axis->divisor >= 1 && isfinite(axis->divisor))) &&
		                  axis->offset >= -MAX_EXACT_INTEGER && axis->offset <= MAX_EXACT_INTEGER
		            : axis->offset == 0 && axis->divisor == 0,
		        "the step of its axis is out of range");
	require(axis_is_valid(axis, series.length), "its axis is out of range or does not rise");
	for (int64_t i = 0; i < channels->count * series.length; i++)
	{
		check_cancel_at(i);
		require(!isinf(series_value(&series, 0, i)), "it has an infinite value");
	}
	return series;
}
