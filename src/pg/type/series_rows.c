/*
 * series_rows.c
 *	  The functions that return rows of series or of values, one row a call.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "base/memory.h"
#include "pg/common/notice.h"
#include "pg/common/scalars.h"
#include "pg/type/clock_change.h"
#include "pg/type/series_datum.h"
#include "pg/type/span.h"
#include "series/text/ts_file.h"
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

static WindowAlign
align_named(const char *name)
{
	static const char *const names[] = {
	    [ALIGN_START] = "start", [ALIGN_END] = "end", [ALIGN_CLOCK] = "clock"};

	for (size_t align = 0; align < lengthof(names); align++)
		if (pg_strcasecmp(name, names[align]) == 0)
			return (WindowAlign) align;
	raise_error(ERROR_PARAMETER, "Use 'start', 'end' or 'clock'.", "align cannot be \"%s\"", name);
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
	WindowShape shape = {.zone = time_of_session_clock};

	shape.length = extent_of_window(extent_argument(fcinfo, 1, "length"), series, "length");
	shape.stride = PG_ARGISNULL(2)
	                   ? shape.length
	                   : extent_of_window(extent_argument(fcinfo, 2, "stride"), series, "stride");
	if (!PG_ARGISNULL(3))
		shape.align = align_named(TextDatumGetCString(PG_GETARG_DATUM(3)));
	if (shape.align == ALIGN_CLOCK && series->axis.kind == AXIS_NONE && series->length > 0)
		raise_error(ERROR_PARAMETER, "Give it times with mts_set_time().",
		            "a series without an axis has no clock to align to");
	shape.hints.max_gap = gap_argument(fcinfo, 4, series);
	warn_of_skipped_times(series);
	rows->windows = windows_start(series, shape);
	return rows;
}

/* What remains after the last window of a series without gaps is no news, unless it is all. */
static void
report_steps_left_out(const Windows *windows)
{
	static TimestampTz last_notice;
	const int64_t length = windows->series->length, n_gaps = windows->rhythm.n_gaps;

	if (!is_much_of_input(windows->left_out, length) ||
	    (n_gaps == 0 && windows->left_out < length) || !is_first_in_statement(&last_notice))
		return;
	ereport(NOTICE,
	        errmsg("%lld of the %lld steps of a series are in no window",
	               (long long) windows->left_out, (long long) length),
	        n_gaps == 0 ? errdetail("The series does not cover a whole window.")
	                    : errdetail("No window bridges a gap, and the series has %lld.",
	                                (long long) n_gaps),
	        errhint(n_gaps == 0 ? "Use a shorter length."
	                            : "Use a shorter length, or a longer max_gap."));
}

static bool
next_window(void *state, int64_t row, Datum *values, bool *nulls)
{
	WindowRows *rows = state;
	Window window;

	if (!windows_next(&rows->windows, &window))
	{
		report_steps_left_out(&rows->windows);
		return false;
	}

	const Series steps = series_slice(&rows->series, window.first, window.end - window.first);

	span_columns(&rows->series, window.first, window.end - 1, values, nulls);
	values[SPAN_COLUMNS] = series_to_datum(&steps);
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
