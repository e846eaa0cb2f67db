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
#include "base/decimal.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the binary form is little-endian");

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

static ValueForm
value_form_of(const PackedHeader *header)
{
	return (ValueForm){header->flags & PACKED_VALUE_TYPE, header->flags >> PACKED_DECIMALS_SHIFT};
}

PackedLayout
packed_layout(const PackedHeader *header)
{
	const size_t length = header->length;
	const bool listed = header->flags & PACKED_LISTED;
	PackedLayout layout = {.value_form = value_form_of(header)};

	layout.names = sizeof(PackedHeader) + (listed                  ? sizeof(double)
	                                       : has_even_axis(header) ? sizeof(EvenAxis)
	                                                               : 0);
	layout.places = layout.names + header->names_size;
	layout.values = layout.places + (listed ? length * sizeof(Place) : 0);
	layout.size =
	    layout.values + count_channels(header) * length * packed_value_size(layout.value_form.type);
	return layout;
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
pack_axis(const Axis *axis, PackedHeader *packed)
{
	if (has_even_axis(packed))
		*(EvenAxis *) (packed + 1) =
		    (EvenAxis){axis->start, axis->step, axis->offset, axis->divisor};
	if (axis->places == NULL)
		return;

	Place *places = (Place *) ((char *) packed + packed_layout(packed).places);

	*(double *) (packed + 1) = 0;
	for (int64_t done = 0; done < packed->length; done += CANCEL_PERIOD)
	{
		check_cancel();
		memmove(places + done, axis->places + done,
		        LESSER(packed->length - done, CANCEL_PERIOD) * sizeof(Place));
	}
}

size_t
packed_headroom(const Channels *channels)
{
	return sizeof(PackedHeader) + sizeof(EvenAxis) + measure_names(channels);
}

PackedHeader *
series_pack(const Series *series)
{
	return series_pack_over(series, NULL);
}

PackedHeader *
series_pack_over(const Series *series, void *block)
{
	const Channels *channels = &series->channels;

	check_series_size(channels->count, series->length);

	const Axis axis = axis_compact(&series->axis, series->length);
	const ValueForm form = smallest_value_form(series);
	const size_t names_size = measure_names(channels);
	PackedHeader header = {
	    .version = PACKED_VERSION,
	    .flags = form.type | form.decimals << PACKED_DECIMALS_SHIFT |
	             (axis.places != NULL ? PACKED_LISTED : 0),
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
	char *packed = block != NULL ? block : mem_alloc(size, 1);
	char *name = memset(packed + layout.names, 0, names_size);

	memcpy(packed, &header, sizeof(header));
	pack_axis(&axis, (PackedHeader *) packed);
	for (int32_t c = 0; channels->names != NULL && c < channels->count; c++)
		name = stpcpy(name, channels->names[c]) + 1;
	pack_values(series, form, packed + layout.values);
	return block != NULL ? mem_resize(block, size, 1) : (PackedHeader *) packed;
}

Series
series_unpack_outline(const PackedHeader *header)
{
	if (header->version != PACKED_VERSION)
		raise_error(ERROR_BAD_BYTES, "Read it with the version of mtsmine that wrote it.",
		            "the series has format %d, not %d", header->version, PACKED_VERSION);

	Series series = {.channels = {.count = count_channels(header), .rank = header->rank},
	                 .length = header->length,
	                 .narrow = unpacks_narrow(value_form_of(header)),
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
		const char **names = NEW_ARRAY(series.channels.count, const char *);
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
	if (layout.value_form.type < VALUES_FLOAT)
	{
		const int64_t count = series.channels.count * series.length;
		void *values = mem_alloc_scratch(count, value_size(series.narrow));

		unpack_values(series.values, layout.value_form, count, values);
		series.values = values;
	}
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

	const ValueForm form = value_form_of(header);

	require(form.type <= VALUES_DOUBLE &&
	            form.decimals <= (form.type < VALUES_FLOAT ? MAX_DECIMALS : 0),
	        "the form of its values is unknown");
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
	require(header->length > 0 || header->axis_kind == AXIS_NONE, "it has an axis but no steps");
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

	Series series = series_unpack(header);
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
