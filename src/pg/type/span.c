/*
 * span.c
 *	  Steps and places as result columns, and lengths as arguments.
 */
#include "postgres.h"

#include "common/int.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/error.h"
#include "pg/common/call.h"
#include "pg/common/scalars.h"
#include "pg/type/span.h"
#include "base/decimal.h"

TimestampTz
place_timestamptz(AxisKind kind, Place place)
{
	if (kind == AXIS_TIMESTAMPTZ)
		return place.time;
	return DatumGetTimestampTz(
	    DirectFunctionCall1(timestamp_timestamptz, TimestampGetDatum(place.time)));
}

int64_t
time_of_session_clock(int64_t wall_time)
{
	if (!IS_VALID_TIMESTAMP(wall_time) || !IS_VALID_TIMESTAMP(wall_time - USECS_PER_DAY))
		return wall_time;
	return place_timestamptz(AXIS_TIMESTAMP, (Place){.time = wall_time});
}

void
place_columns(const Series *series, int64_t step, Datum *values, bool *nulls)
{
	const Axis *axis = &series->axis;

	nulls[0] = !axis_is_time(axis->kind);
	nulls[1] = axis->kind != AXIS_NUMBER;
	values[0] =
	    nulls[0] ? 0 : TimestampTzGetDatum(place_timestamptz(axis->kind, axis_place(axis, step)));
	values[1] = nulls[1] ? 0 : Float8GetDatum(axis_place(axis, step).at);
}

void
span_columns(const Series *series, int64_t first, int64_t last, Datum *values, bool *nulls)
{
	const int64_t ends[2] = {first, last};

	for (int end = 0; end < 2; end++)
	{
		Datum place[2] = {0, 0};
		bool absent[2] = {true, true};

		if (first >= 0)
			place_columns(series, ends[end], place, absent);
		values[end] = Int64GetDatum(ends[end] + 1);
		nulls[end] = first < 0;
		for (int form = 0; form < 2; form++)
		{
			values[2 + 2 * form + end] = place[form];
			nulls[2 + 2 * form + end] = absent[form];
		}
	}
}

static char *
interval_text(const Interval *interval)
{
	return DatumGetCString(DirectFunctionCall1(interval_out, PointerGetDatum(interval)));
}

static Extent
extent_of_interval(const Interval *interval, const char *what)
{
	int64 microseconds;

	if (interval->month != 0)
		raise_error(ERROR_PARAMETER, "Months differ in length: use days, such as '30 days'.",
		            "%s must be of a fixed length, not %s", what, interval_text(interval));
	if (pg_mul_s64_overflow(interval->day, USECS_PER_DAY, &microseconds) ||
	    pg_add_s64_overflow(microseconds, interval->time, &microseconds))
		raise_error(ERROR_TIME_OVERFLOW, "Use a shorter interval.", "%s is too long: %s", what,
		            interval_text(interval));
	if (microseconds <= 0)
		raise_error(ERROR_PARAMETER, "Use an interval of at least a microsecond.",
		            "%s must be positive, not %s", what, interval_text(interval));
	return (Extent){.is_interval = true, .microseconds = microseconds};
}

static Extent
extent_of_number(double number, const char *what)
{
	if (!(number > 0))
		raise_error(ERROR_PARAMETER, "Use a number above zero, or an interval such as '5 s'.",
		            "%s must be positive, not %g", what, number);
	return (Extent){.number = number};
}

static Extent
extent_of_text(const char *text, const char *what)
{
	static const char white_space[] = " \t\r\n";
	const char *start = text + strspn(text, white_space);
	double number;
	const char *end = scan_double(start, &number);

	if (end > start && end[strspn(end, white_space)] == '\0')
		return extent_of_number(number, what);

	const Datum interval = DirectFunctionCall3(interval_in, CStringGetDatum(text),
	                                           ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));

	/* How far a leading minus reaches depends on IntervalStyle. */
	if (*start == '-')
		raise_error(ERROR_PARAMETER, "Leave out the minus.", "%s must be positive, not %s", what,
		            start);
	return extent_of_interval(DatumGetIntervalP(interval), what);
}

Extent
extent_from_datum(Datum datum, Oid type, const char *what)
{
	if (type == INTERVALOID)
		return extent_of_interval(DatumGetIntervalP(datum), what);
	if (is_text_type(type))
		return extent_of_text(text_from_datum(datum, type), what);
	if (!is_number_type(type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		        errmsg("%s cannot be of type %s", what, format_type_be(type)),
		        errhint("Use a number, or an interval such as '5 s'."));
	return extent_of_number(number_from_datum(datum, type), what);
}

Extent
extent_argument(FunctionCallInfo fcinfo, int argument, const char *what)
{
	return extent_from_datum(PG_GETARG_DATUM(argument), argument_type(fcinfo, argument), what);
}

static void
require_time_axis(AxisKind kind, const char *what)
{
	if (!axis_is_time(kind))
		raise_error(ERROR_PARAMETER, "Use a number, or give the series times with mts_set_time().",
		            "%s is an interval, but the series has %s", what,
		            kind == AXIS_NONE ? "no time axis" : "an axis of numbers");
}

WindowExtent
extent_of_window(Extent extent, const Series *series, const char *what)
{
	if (extent.is_interval)
	{
		if (series->length > 0)
			require_time_axis(series->axis.kind, what);
		return (WindowExtent){(double) extent.microseconds, true};
	}
	if (extent.number != floor(extent.number))
		raise_error(ERROR_PARAMETER, "A bare number counts steps; for a time, add a unit: '2.5 s'.",
		            "%s must be a whole number of steps, not %g", what, extent.number);
	return (WindowExtent){Min(extent.number, (double) MAX_EXACT_INTEGER)};
}

int64_t
extent_steps(Extent extent, const Series *series, const char *what)
{
	const WindowExtent length = extent_of_window(extent, series, what);

	if (!length.elapsed)
		return (int64_t) length.amount;

	/* Fewer than two readings span no time, so any interval is longer than they are. */
	if (series->length < 2)
		return 2;

	const double steps = round(length.amount / rhythm_of(series, NO_HINTS).step);

	return (int64_t) Min(Max(steps, 1), (double) MAX_EXACT_INTEGER);
}

Place
extent_spacing(Extent extent, AxisKind kind, const char *what)
{
	if (extent.is_interval)
	{
		require_time_axis(kind, what);
		return (Place){.time = extent.microseconds};
	}
	if (axis_is_time(kind))
		raise_error(ERROR_PARAMETER, "Add a unit, as in '5 s'.",
		            "%s must be an interval on a time axis, not the number %g", what,
		            extent.number);
	if (isinf(extent.number))
		raise_error(ERROR_PARAMETER, "Use a finite number.", "%s cannot be infinite", what);
	return (Place){.at = extent.number};
}

double
gap_argument(FunctionCallInfo fcinfo, int argument, const Series *series)
{
	if (PG_ARGISNULL(argument))
		return 0;

	const Extent gap = extent_argument(fcinfo, argument, "max_gap");

	if (series->length < 2)
		return 0;
	if (gap.is_interval)
	{
		require_time_axis(series->axis.kind, "max_gap");
		return (double) gap.microseconds;
	}
	if (axis_is_time(series->axis.kind))
		return gap.number * rhythm_of(series, NO_HINTS).step;
	return gap.number;
}
