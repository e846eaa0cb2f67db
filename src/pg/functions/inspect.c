/*
 * inspect.c
 *	  mts_inspect: a row about each channel of a series.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/memory.h"
#include "pg/common/call.h"
#include "pg/common/scalars.h"
#include "pg/type/series_datum.h"
#include "series/inspect.h"

enum
{
	COLUMN_CHANNEL,
	COLUMN_READINGS,
	COLUMN_MISSING,
	COLUMN_STEP,
	COLUMN_GAPS,
	COLUMN_COVERAGE,
	COLUMN_MIN,
	COLUMN_MAX,
	COLUMN_NOTES,
	COLUMN_STEP_SIZE,
	N_INSPECT_COLUMNS
};

static const char *
name_place(AxisKind kind, Place place)
{
	char text[PLACE_TEXT_SIZE];

	return pstrdup(place_to_text(kind, place, text));
}

static void
put_inspection(FunctionCallInfo fcinfo, const Series *series, int32_t channel)
{
	const ChannelReport found = inspect_channel(series, channel, name_place);
	Interval step = {.time = axis_is_time(series->axis.kind) ? (int64) Min(found.step, 0x1p62) : 0};
	Datum notes[MAX_NOTES];

	for (int32_t n = 0; n < found.n_notes; n++)
		notes[n] = CStringGetTextDatum(found.notes[n]);

	Datum values[N_INSPECT_COLUMNS] = {
	    [COLUMN_CHANNEL] = CStringGetTextDatum(channel_label(&series->channels, channel)),
	    [COLUMN_READINGS] = Int64GetDatum(found.readings),
	    [COLUMN_MISSING] = Int64GetDatum(series->length - found.readings),
	    [COLUMN_STEP] = IntervalPGetDatum(&step),
	    [COLUMN_GAPS] = Int64GetDatum(found.n_gaps),
	    [COLUMN_COVERAGE] = Float8GetDatum(found.coverage),
	    [COLUMN_MIN] = Float8GetDatum(found.min),
	    [COLUMN_MAX] = Float8GetDatum(found.max),
	    [COLUMN_NOTES] = PointerGetDatum(
	        construct_array(notes, found.n_notes, TEXTOID, -1, false, TYPALIGN_INT)),
	    [COLUMN_STEP_SIZE] = Float8GetDatum(found.step)};
	bool nulls[N_INSPECT_COLUMNS] = {[COLUMN_STEP] = step.time == 0,
	                                 [COLUMN_MIN] = found.readings == 0,
	                                 [COLUMN_MAX] = found.readings == 0,
	                                 [COLUMN_STEP_SIZE] =
	                                     series->axis.kind != AXIS_NUMBER || found.step == 0};

	put_result_row(fcinfo, values, nulls);
}

PG_FUNCTION_INFO_V1(mts_inspect);
Datum
mts_inspect(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);

	start_result_rows(fcinfo);
	for (int32_t c = 0; c < series.channels.count; c++)
	{
		MemoryScope *scope = scope_enter();

		put_inspection(fcinfo, &series, c);
		scope_leave(scope);
	}
	return (Datum) 0;
}
