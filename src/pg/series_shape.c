/*
 * series_shape.c
 *	  Describes a series, and changes its channels or its axis.
 */
#include "postgres.h"

#include <ctype.h>

#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "base/memory.h"
#include "base/text.h"
#include "pg/scalars.h"
#include "pg/series_datum.h"
#include "pg/span.h"
#include "series/names.h"
#include "series/pace.h"

/* The most names that a hint lists. */
#define HINTED_NAMES 12

PG_FUNCTION_INFO_V1(mts_length);
Datum
mts_length(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64(stored_series_open(PG_GETARG_DATUM(0)).outline.length);
}

PG_FUNCTION_INFO_V1(mts_shape);
Datum
mts_shape(PG_FUNCTION_ARGS)
{
	const Series series = stored_series_open(PG_GETARG_DATUM(0)).outline;
	const int32_t rank = series.channels.rank;
	Datum sizes[MAX_CHANNEL_RANK + 1];

	for (int32_t d = 0; d < rank; d++)
		sizes[d] = Int32GetDatum(series.channels.shape[d]);
	sizes[rank] = Int32GetDatum((int32) series.length);
	PG_RETURN_ARRAYTYPE_P(
	    construct_array(sizes, rank + 1, INT4OID, sizeof(int32), true, TYPALIGN_INT));
}

PG_FUNCTION_INFO_V1(mts_channels);
Datum
mts_channels(PG_FUNCTION_ARGS)
{
	const Channels channels = stored_series_open(PG_GETARG_DATUM(0)).outline.channels;

	if (channels.names == NULL)
		PG_RETURN_NULL();

	Datum *names = NEW_ARRAY(Datum, channels.count);

	for (int32_t c = 0; c < channels.count; c++)
		names[c] = CStringGetTextDatum(channels.names[c]);
	PG_RETURN_ARRAYTYPE_P(construct_array(names, channels.count, TEXTOID, -1, false, TYPALIGN_INT));
}

/* The elements of an array, none of which may be NULL. */
static Datum *
array_elements(ArrayType *array, const char *what, int *count)
{
	int16 length;
	bool by_value;
	char alignment;
	Datum *elements;

	if (array_contains_nulls(array))
		raise_error(ERROR_PARAMETER, "Leave out the NULL.", "%s cannot contain NULL", what);
	get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &by_value, &alignment);
	deconstruct_array(array, ARR_ELEMTYPE(array), length, by_value, alignment, &elements, NULL,
	                  count);
	return elements;
}

static const char **
array_names(ArrayType *array, int *count)
{
	const Datum *elements = array_elements(array, "the names of channels", count);
	const char **names = NEW_ARRAY(const char *, *count);

	for (int n = 0; n < *count; n++)
		names[n] = TextDatumGetCString(elements[n]);
	return names;
}

PG_FUNCTION_INFO_V1(mts_rename);
Datum
mts_rename(PG_FUNCTION_ARGS)
{
	Series series = PG_GETARG_SERIES(0);
	int count;
	const char **names = array_names(PG_GETARG_ARRAYTYPE_P(1), &count);

	if (count == 0)
		series.channels.names = NULL;
	else
		channels_set_names(&series.channels, names, count);
	PG_RETURN_SERIES(&series);
}

PG_FUNCTION_INFO_V1(mts_reshape);
Datum
mts_reshape(PG_FUNCTION_ARGS)
{
	Series series = PG_GETARG_SERIES(0);
	ArrayType *shape = PG_GETARG_ARRAYTYPE_P(1);
	int rank;

	array_elements(shape, "a shape", &rank);

	Channels channels = channels_of_shape((const int32_t *) ARR_DATA_PTR(shape), rank);

	if (channels.count != series.channels.count)
		raise_error(ERROR_PARAMETER, "The shape is that of the channels alone, without time.",
		            "the shape holds %d channels, but the series has %d", channels.count,
		            series.channels.count);
	channels.names = series.channels.names;
	series.channels = channels;
	PG_RETURN_SERIES(&series);
}

PG_FUNCTION_INFO_V1(mts_set_time);
Datum
mts_set_time(PG_FUNCTION_ARGS)
{
	Series series = PG_GETARG_SERIES(0);
	const Oid type = argument_type(fcinfo, 1);
	Axis axis = {0};

	if (is_text_type(type))
		axis.kind = place_from_text(text_from_datum(PG_GETARG_DATUM(1), type), &axis.start);
	else
	{
		axis.kind = axis_kind_of_type(type);
		axis.start = place_from_datum(PG_GETARG_DATUM(1), type);
	}
	axis.step = extent_spacing(extent_argument(fcinfo, 2, "step"), axis.kind, "step");
	if (!axis_is_valid(&axis, series.length))
		raise_error(axis_is_time(axis.kind) ? ERROR_TIME_OVERFLOW : ERROR_OUT_OF_RANGE,
		            "Use a start nearer to zero, or another step.",
		            "%lld steps from this start run out of range or cannot be told apart",
		            (long long) series.length);
	series.axis = axis;
	PG_RETURN_SERIES(&series);
}

static _Noreturn void
refuse_channel(const Channels *channels, const char *wanted)
{
	const char *list = NULL;

	for (int32_t c = 0; channels->names != NULL && c < Min(channels->count, HINTED_NAMES); c++)
		list = join_text(list, ", ", channels->names[c]);
	raise_error(ERROR_PARAMETER,
	            list == NULL ? format_text("Its channels have no names, and count from 1 to %d.",
	                                       channels->count)
	                         : format_text("Its channels are %s%s.", list,
	                                       channels->count > HINTED_NAMES ? " and more" : ""),
	            "the series has no channel %s", wanted);
}

static Datum
select_channels(const Series *series, const int32_t *chosen, int32_t count)
{
	if (count == 0)
		raise_error(ERROR_PARAMETER, "Select at least one.", "no channels were selected");
	check_series_size(count, series->length);

	double *values = NEW_ARRAY(double, count * series->length);
	const char **names = NEW_ARRAY(const char *, count);
	Series selected = series_of(values, count, series->length);

	for (int32_t c = 0; c < count; c++)
	{
		check_cancel();
		series_read(series, chosen[c], values + c * series->length);
		if (series->channels.names != NULL)
			names[c] = series->channels.names[chosen[c]];
	}
	if (series->channels.names != NULL)
		channels_set_names(&selected.channels, names, count);
	selected.axis = series->axis;
	return series_to_datum(&selected);
}

static Datum
select_positions(const Series *series, const Datum *positions, int count)
{
	int32_t *chosen = NEW_ARRAY(int32_t, count);

	for (int c = 0; c < count; c++)
	{
		const int64 position = DatumGetInt64(positions[c]);

		if (position < 1 || position > series->channels.count)
			refuse_channel(&series->channels, format_text("%lld", (long long) position));
		chosen[c] = (int32_t) position - 1;
	}
	return select_channels(series, chosen, count);
}

/*
 * Text may hold a position, as in the literal '{1,3}'.  Not so where channels are named by numbers:
 * sensor 2 being absent must not select the second sensor.
 */
static Datum
select_names(const Series *series, const char *const *names, int count)
{
	const Channels *channels = &series->channels;
	int32_t *chosen = NEW_ARRAY(int32_t, count);
	NameTable table = {0};
	bool named_by_numbers = false;

	for (int32_t c = 0; channels->names != NULL && c < channels->count; c++)
	{
		name_table_add(&table, channels->names[c]);
		named_by_numbers |= isdigit((unsigned char) channels->names[c][0]) != 0;
	}
	for (int c = 0; c < count; c++)
	{
		chosen[c] = name_table_find(&table, names[c], strlen(names[c]));
		if (chosen[c] >= 0)
			continue;

		char *end;
		const long position = strtol(names[c], &end, 10);

		if (*end != '\0' || position < 1 || position > channels->count || named_by_numbers)
			refuse_channel(channels, format_text("\"%s\"", names[c]));
		chosen[c] = (int32_t) position - 1;
	}
	return select_channels(series, chosen, count);
}

PG_FUNCTION_INFO_V1(mts_select);
Datum
mts_select(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);
	const Oid type = argument_type(fcinfo, 1);
	Datum channels = PG_GETARG_DATUM(1);
	int count;

	if (type == INT8OID)
		return select_positions(&series, &channels, 1);
	if (type == INT8ARRAYOID)
	{
		const Datum *positions = array_elements(DatumGetArrayTypeP(channels), "channels", &count);

		return select_positions(&series, positions, count);
	}
	if (is_text_type(type))
	{
		char *name = TextDatumGetCString(channels);

		/* A bare '{x,y}' resolves as text. */
		if (name[0] != '{' || channel_named(&series.channels, name) >= 0)
			return select_names(&series, (const char *const *) &name, 1);
		channels = OidInputFunctionCall(F_ARRAY_IN, name, TEXTOID, -1);
	}

	const char **names = array_names(DatumGetArrayTypeP(channels), &count);

	return select_names(&series, names, count);
}
