/*
 * series_shape.c
 *	  Describes a series, and changes its channels or its axis.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/memory.h"
#include "pg/common/call.h"
#include "pg/common/scalars.h"
#include "pg/type/channel_choice.h"
#include "pg/type/series_datum.h"
#include "pg/type/span.h"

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

	Datum *names = NEW_ARRAY(channels.count, Datum);

	for (int32_t c = 0; c < channels.count; c++)
		names[c] = CStringGetTextDatum(channels.names[c]);
	PG_RETURN_ARRAYTYPE_P(construct_array(names, channels.count, TEXTOID, -1, false, TYPALIGN_INT));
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
	if (axis.kind == AXIS_NUMBER)
		axis = axis_of_numbers(axis.start.at, axis.step.at);
	if (!axis_is_valid(&axis, series.length))
		raise_error(axis_is_time(axis.kind) ? ERROR_TIME_OVERFLOW : ERROR_OUT_OF_RANGE,
		            "Use a start nearer to zero, or another step.",
		            "%lld steps from this start run out of range or cannot be told apart",
		            (long long) series.length);
	series.axis = axis;
	PG_RETURN_SERIES(&series);
}

PG_FUNCTION_INFO_V1(mts_select);
Datum
mts_select(PG_FUNCTION_ARGS)
{
	const StoredSeries stored = stored_series_open(PG_GETARG_DATUM(0));
	const ChannelChoice choice = channel_choice_argument(fcinfo, 1, &stored.outline.channels);
	const Series selected = stored_series_select(&stored, choice.positions, choice.count);

	PG_RETURN_SERIES(&selected);
}
