/*
 * series_rows.c
 *	  The functions that return rows of series or of values, one row a call.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "base/memory.h"
#include "pg/common/scalars.h"
#include "pg/type/clock_change.h"
#include "pg/type/series_datum.h"
#include "pg/type/span.h"
#include "series/ts_file.h"
#include "series/windows.h"

/* Makes the state of a call, or returns NULL if there are no rows. */
typedef void *(*StartRows)(FunctionCallInfo fcinfo);

/* Fills the columns of the row with that number, or returns false after the last. */
typedef bool (*NextRow)(void *state, int64_t row, Datum *values, bool *nulls);

#define MAX_COLUMNS (SPAN_COLUMNS + 1)

static Datum
stream_rows(FunctionCallInfo fcinfo, StartRows start, NextRow next)
{
	FuncCallContext *call;
	Datum values[MAX_COLUMNS];
	bool nulls[MAX_COLUMNS] = {0};

	if (SRF_IS_FIRSTCALL())
	{
		call = SRF_FIRSTCALL_INIT();

		MemoryContext before = MemoryContextSwitchTo(call->multi_call_memory_ctx);

		if (get_call_result_type(fcinfo, NULL, &call->tuple_desc) != TYPEFUNC_COMPOSITE)
			elog(ERROR, "return type must be a row type");
		call->tuple_desc = BlessTupleDesc(call->tuple_desc);
		call->user_fctx = start(fcinfo);
		MemoryContextSwitchTo(before);
	}
	call = SRF_PERCALL_SETUP();
	if (call->user_fctx == NULL || !next(call->user_fctx, (int64_t) call->call_cntr, values, nulls))
		SRF_RETURN_DONE(call);
	SRF_RETURN_NEXT(call, HeapTupleGetDatum(heap_form_tuple(call->tuple_desc, values, nulls)));
}

typedef struct WindowRows
{
	Series series;
	Windows windows;
} WindowRows;

static bool
aligns_to_end(const char *align)
{
	if (pg_strcasecmp(align, "start") != 0 && pg_strcasecmp(align, "end") != 0)
		raise_error(ERROR_PARAMETER, "Use 'start' or 'end'.", "align cannot be \"%s\"", align);
	return pg_strcasecmp(align, "end") == 0;
}

/* The arguments are series, length, stride, align and max_gap. */
static void *
start_windows(FunctionCallInfo fcinfo)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return NULL;

	WindowRows *rows = NEW(WindowRows);

	rows->series = PG_GETARG_SERIES(0);

	const Series *series = &rows->series;
	const int64_t length = length_argument_steps(fcinfo, 1, series, "length");
	const int64_t stride =
	    PG_ARGISNULL(2) ? length : length_argument_steps(fcinfo, 2, series, "stride");
	const bool from_end =
	    !PG_ARGISNULL(3) && aligns_to_end(TextDatumGetCString(PG_GETARG_DATUM(3)));

	warn_of_skipped_times(series);
	rows->windows =
	    windows_start(series, length, stride, from_end, gap_argument(fcinfo, 4, series));
	return rows;
}

static bool
next_window(void *state, int64_t row, Datum *values, bool *nulls)
{
	WindowRows *rows = state;
	const int64_t first = windows_next(&rows->windows);

	if (first < 0)
		return false;

	const Series window = series_slice(&rows->series, first, rows->windows.length);

	span_columns(&rows->series, first, first + window.length - 1, values, nulls);
	values[SPAN_COLUMNS] = series_to_datum(&window);
	return true;
}

PG_FUNCTION_INFO_V1(mts_windows);
Datum
mts_windows(PG_FUNCTION_ARGS)
{
	return stream_rows(fcinfo, start_windows, next_window);
}

typedef struct ValueRows
{
	Series series;
	Datum *labels;
} ValueRows;

static void *
start_values(FunctionCallInfo fcinfo)
{
	ValueRows *rows = NEW(ValueRows);

	rows->series = PG_GETARG_SERIES(0);
	rows->labels = NEW_ARRAY(rows->series.channels.count, Datum);
	for (int32_t c = 0; c < rows->series.channels.count; c++)
		rows->labels[c] = CStringGetTextDatum(channel_label(&rows->series.channels, c));
	return rows;
}

/* The columns are step, time, at, channel and value. */
static bool
next_value(void *state, int64_t row, Datum *values, bool *nulls)
{
	const ValueRows *rows = state;
	const int64_t step = row / rows->series.channels.count;
	const int32_t channel = (int32_t) (row % rows->series.channels.count);

	if (step == rows->series.length)
		return false;

	const double value = series_value(&rows->series, channel, step);

	values[0] = Int64GetDatum(step + 1);
	place_columns(&rows->series, step, &values[1], &nulls[1]);
	values[3] = rows->labels[channel];
	values[4] = Float8GetDatum(value);
	nulls[4] = isnan(value);
	return true;
}

PG_FUNCTION_INFO_V1(mts_unnest);
Datum
mts_unnest(PG_FUNCTION_ARGS)
{
	return stream_rows(fcinfo, start_values, next_value);
}

static void *
start_file(FunctionCallInfo fcinfo)
{
	TsFile *file = NEW(TsFile);

	*file = ts_file_open(TextDatumGetCString(PG_GETARG_DATUM(0)), place_from_text);
	return file;
}

static void
name_line(void *file)
{
	errcontext("line %lld of the .ts file", (long long) ((const TsFile *) file)->line);
}

/* The columns are id, series and label. */
static bool
next_file_row(void *file, int64_t row, Datum *values, bool *nulls)
{
	ErrorContextCallback context = {error_context_stack, name_line, file};
	Series series;
	const char *label;

	/* An error in a timestamp comes from the server, which does not know the line. */
	if (((const TsFile *) file)->timestamped)
		error_context_stack = &context;

	const bool found = ts_file_read(file, &series, &label);

	error_context_stack = context.previous;
	if (!found)
		return false;
	values[0] = Int64GetDatum(row + 1);
	values[1] = series_to_datum(&series);
	nulls[2] = label == NULL;
	values[2] = nulls[2] ? 0 : CStringGetTextDatum(label);
	return true;
}

PG_FUNCTION_INFO_V1(mts_parse_ts);
Datum
mts_parse_ts(PG_FUNCTION_ARGS)
{
	return stream_rows(fcinfo, start_file, next_file_row);
}
