/*
 * series_steps.c
 *	  Takes some steps of a series, fetching no more of it than it must.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rangetypes.h"
#include "utils/timestamp.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "pg/common/scalars.h"
#include "pg/type/clock_change.h"
#include "pg/type/series_datum.h"
#include "pg/type/span.h"

static TimestampTz
time_at(const StoredSeries *stored, int64_t step)
{
	return place_timestamptz(stored->outline.axis.kind, stored_series_place(stored, step));
}

static TypeCacheEntry *
time_range_type(FunctionCallInfo fcinfo)
{
	return range_get_typcache(fcinfo, TSTZRANGEOID);
}

PG_FUNCTION_INFO_V1(mts_range);
Datum
mts_range(PG_FUNCTION_ARGS)
{
	const StoredSeries stored = stored_series_open(PG_GETARG_DATUM(0));

	if (!axis_is_time(stored.outline.axis.kind))
		PG_RETURN_NULL();

	TimestampTz earliest = DT_NOEND, latest = DT_NOBEGIN;

	for (int64_t first = 0, end; first < stored.outline.length; first = end)
	{
		end = rising_stretch_end(&stored, first);

		const TimestampTz start = time_at(&stored, first), stop = time_at(&stored, end - 1);

		earliest = Min(earliest, start);
		latest = Max(latest, stop);
	}

	RangeBound lower = {.val = TimestampTzGetDatum(earliest), .inclusive = true, .lower = true};
	RangeBound upper = {.val = TimestampTzGetDatum(latest), .inclusive = true};

	PG_RETURN_RANGE_P(range_between(time_range_type(fcinfo), &lower, &upper));
}

/* No timestamptz can tell a time that a clock change skips from the one an hour later. */
PG_FUNCTION_INFO_V1(mts_last_timestamp);
Datum
mts_last_timestamp(PG_FUNCTION_ARGS)
{
	const StoredSeries stored = stored_series_open(PG_GETARG_DATUM(0));

	if (stored.outline.length == 0)
		PG_RETURN_NULL();
	if (stored.outline.axis.kind != AXIS_TIMESTAMP)
		raise_error(ERROR_PARAMETER,
		            stored.outline.axis.kind == AXIS_TIMESTAMPTZ
		                ? "For times with a zone, use upper(mts_range(series))."
		                : "Give it times with mts_set_time().",
		            "the axis of the series is not of type timestamp without time zone");
	PG_RETURN_TIMESTAMP(stored_series_place(&stored, stored.outline.length - 1).time);
}

/* Returns the steps from first up to end, or NULL if there are none. */
static Datum
return_steps(FunctionCallInfo fcinfo, const StoredSeries *stored, int64_t first, int64_t end)
{
	if (first >= end)
		PG_RETURN_NULL();

	const Series slice = stored_series_slice(stored, first, end - first);

	PG_RETURN_SERIES(&slice);
}

static Datum
slice_steps(FunctionCallInfo fcinfo, int64 first, int64 last)
{
	const StoredSeries stored = stored_series_open(PG_GETARG_DATUM(0));

	return return_steps(fcinfo, &stored, Max(first, 1) - 1, Min(last, stored.outline.length));
}

PG_FUNCTION_INFO_V1(mts_slice);
Datum
mts_slice(PG_FUNCTION_ARGS)
{
	return slice_steps(fcinfo, PG_GETARG_INT64(1), PG_GETARG_INT64(2));
}

typedef struct TimeEdge
{
	const StoredSeries *stored;
	const RangeBound *bound;
} TimeEdge;

static bool
passes_edge(const void *arg, int64_t step)
{
	const TimeEdge *edge = arg;
	const TimestampTz limit = DatumGetTimestampTz(edge->bound->val);
	const TimestampTz time = time_at(edge->stored, step);

	return time > limit || (time == limit && edge->bound->lower == edge->bound->inclusive);
}

/* The first step past the edge that a bound makes, among rising times from low up to high. */
static int64_t
step_at_bound(const StoredSeries *stored, int64_t low, int64_t high, const RangeBound *bound)
{
	if (bound->infinite)
		return bound->lower ? low : high;
	return first_step_where(low, high, passes_edge, &(TimeEdge){stored, bound});
}

/* The steps of a series whose times lie in a range, of which there are count. */
static Series
filter_steps(const Series *series, TypeCacheEntry *type, const RangeType *range, int64_t count)
{
	Place *places = NEW_ARRAY(count, Place);
	double *values = NEW_ARRAY(series->channels.count * count, double);
	Series kept = series_of(values, series->channels.count, count);

	for (int64_t step = 0, filled = 0; filled < count; step++)
	{
		const TimestampTz time =
		    place_timestamptz(series->axis.kind, axis_place(&series->axis, step));

		check_cancel();
		if (!range_contains_elem_internal(type, range, TimestampTzGetDatum(time)))
			continue;
		for (int32_t c = 0; c < series->channels.count; c++)
			values[c * count + filled] = series_value(series, c, step);
		places[filled++] = axis_place(&series->axis, step);
	}
	kept.channels = series->channels;
	kept.axis = (Axis){.kind = series->axis.kind, .places = places};
	return kept;
}

static Datum
slice_during(FunctionCallInfo fcinfo, const RangeType *range)
{
	const StoredSeries stored = stored_series_open(PG_GETARG_DATUM(0));
	RangeBound lower, upper;
	bool is_empty;
	int64_t first = 0, end = 0, count = 0;

	if (stored.outline.length > 0 && !axis_is_time(stored.outline.axis.kind))
		raise_error(ERROR_PARAMETER, "Slice it by steps, or give it times with mts_set_time().",
		            "a series without a time axis cannot be sliced by a range of times");
	range_deserialize(time_range_type(fcinfo), range, &lower, &upper, &is_empty);
	if (is_empty)
		PG_RETURN_NULL();
	for (int64_t low = 0, high; low < stored.outline.length; low = high)
	{
		high = rising_stretch_end(&stored, low);

		const int64_t from = step_at_bound(&stored, low, high, &lower);
		const int64_t to = step_at_bound(&stored, from, high, &upper);

		if (from == to)
			continue;
		first = count == 0 ? from : first;
		end = to;
		count += to - from;
	}
	if (count == end - first)
		return return_steps(fcinfo, &stored, first, end);

	/* A bound lies in the hour that two hours of a zoneless axis share. */
	const Series around = stored_series_slice(&stored, first, end - first);
	const Series kept = filter_steps(&around, time_range_type(fcinfo), range, count);

	PG_RETURN_SERIES(&kept);
}

PG_FUNCTION_INFO_V1(mts_slice_during);
Datum
mts_slice_during(PG_FUNCTION_ARGS)
{
	return slice_during(fcinfo, PG_GETARG_RANGE_P(1));
}

static Datum
slice_between(FunctionCallInfo fcinfo, Datum from, Datum to)
{
	RangeBound lower = {.val = from, .inclusive = true, .lower = true};
	RangeBound upper = {.val = to, .inclusive = true};

	if (DatumGetTimestampTz(from) > DatumGetTimestampTz(to))
		PG_RETURN_NULL();
	return slice_during(fcinfo, range_between(time_range_type(fcinfo), &lower, &upper));
}

PG_FUNCTION_INFO_V1(mts_slice_between);
Datum
mts_slice_between(PG_FUNCTION_ARGS)
{
	return slice_between(fcinfo, PG_GETARG_DATUM(1), PG_GETARG_DATUM(2));
}

/* A bound on the places of an axis, as they are stored. */
typedef struct PlaceEdge
{
	const StoredSeries *stored;
	Place place;
	bool is_past; /* whether a step right on it is past it */
} PlaceEdge;

static bool
passes_place(const void *arg, int64_t step)
{
	const PlaceEdge *edge = arg;

	return place_compare(edge->stored->outline.axis.kind, stored_series_place(edge->stored, step),
	                     edge->place) >= !edge->is_past;
}

static int64_t
step_past_place(const StoredSeries *stored, Place place, bool is_past)
{
	return first_step_where(0, stored->outline.length, passes_place,
	                        &(PlaceEdge){stored, place, is_past});
}

static int64_t
step_at_number(const StoredSeries *stored, const RangeBound *bound)
{
	if (bound->infinite)
		return bound->lower ? 0 : stored->outline.length;

	const double at = number_from_datum(bound->val, NUMERICOID);

	/* As a numeric, NaN is above all numbers. */
	return step_past_place(stored, (Place){.at = isnan(at) ? INFINITY : at},
	                       bound->lower == bound->inclusive);
}

static Datum
slice_within(FunctionCallInfo fcinfo, const RangeType *range)
{
	const StoredSeries stored = stored_series_open(PG_GETARG_DATUM(0));
	RangeBound lower, upper;
	bool is_empty;

	if (stored.outline.length > 0 && stored.outline.axis.kind != AXIS_NUMBER)
		raise_error(ERROR_PARAMETER, "Slice it by steps, or by times if it has them.",
		            "a series without an axis of numbers cannot be sliced by a range of numbers");
	range_deserialize(range_get_typcache(fcinfo, NUMRANGEOID), range, &lower, &upper, &is_empty);
	if (is_empty)
		PG_RETURN_NULL();
	return return_steps(fcinfo, &stored, step_at_number(&stored, &lower),
	                    step_at_number(&stored, &upper));
}

PG_FUNCTION_INFO_V1(mts_slice_within);
Datum
mts_slice_within(PG_FUNCTION_ARGS)
{
	return slice_within(fcinfo, PG_GETARG_RANGE_P(1));
}

static Datum
text_argument_as(FunctionCallInfo fcinfo, int argument, Oid type)
{
	Oid input, parameter;

	getTypeInputInfo(type, &input, &parameter);
	return OidInputFunctionCall(input, TextDatumGetCString(PG_GETARG_DATUM(argument)), parameter,
	                            -1);
}

/* A range without a type is of the kind that the axis has. */
PG_FUNCTION_INFO_V1(mts_slice_text_range);
Datum
mts_slice_text_range(PG_FUNCTION_ARGS)
{
	const Series outline = stored_series_open(PG_GETARG_DATUM(0)).outline;

	if (outline.length == 0)
		PG_RETURN_NULL();
	if (outline.axis.kind == AXIS_NUMBER)
		return slice_within(fcinfo, DatumGetRangeTypeP(text_argument_as(fcinfo, 1, NUMRANGEOID)));
	return slice_during(fcinfo, DatumGetRangeTypeP(text_argument_as(fcinfo, 1, TSTZRANGEOID)));
}

/* Two ends without a type are steps if the first is a whole number, and otherwise times. */
PG_FUNCTION_INFO_V1(mts_slice_text_ends);
Datum
mts_slice_text_ends(PG_FUNCTION_ARGS)
{
	char *rest;

	(void) strtoll(TextDatumGetCString(PG_GETARG_DATUM(1)), &rest, 10);
	if (rest[strspn(rest, " \t\r\n")] == '\0')
		return slice_steps(fcinfo, DatumGetInt64(text_argument_as(fcinfo, 1, INT8OID)),
		                   DatumGetInt64(text_argument_as(fcinfo, 2, INT8OID)));
	return slice_between(fcinfo, text_argument_as(fcinfo, 1, TIMESTAMPTZOID),
	                     text_argument_as(fcinfo, 2, TIMESTAMPTZOID));
}

/* About the first step of a tail, to tell how much must be fetched. */
static int64_t
rough_start_of_tail(const StoredSeries *stored, WindowExtent length)
{
	if (!length.elapsed)
		return stored->outline.length - (int64_t) length.amount;

	const int64_t last = stored_series_place(stored, stored->outline.length - 1).time;

	if (length.amount >= fmin((double) last - (double) FIRST_TIME, 0x1p62))
		return 0;
	return step_past_place(stored, (Place){.time = last - (int64_t) length.amount}, true);
}

PG_FUNCTION_INFO_V1(mts_tail);
Datum
mts_tail(PG_FUNCTION_ARGS)
{
	const StoredSeries stored = stored_series_open(PG_GETARG_DATUM(0));
	const Extent extent = extent_argument(fcinfo, 1, "length");
	const int64_t n_steps = stored.outline.length;

	if (!stored.lacks_places)
	{
		const int64_t first = n_steps - extent_steps(extent, &stored.outline, "length");

		return return_steps(fcinfo, &stored, first < 0 ? n_steps : first, n_steps);
	}

	const WindowExtent length = extent_of_window(extent, &stored.outline, "length");
	const int64_t start = rough_start_of_tail(&stored, length),
	              first = Max(start - RHYTHM_CONTEXT, 0);
	const Series end = stored_series_slice(&stored, first, n_steps - first);
	Window window;

	if (!window_at_end(&end, length, &window))
		PG_RETURN_NULL();

	const Series tail = series_slice(&end, window.first, window.end - window.first);

	PG_RETURN_SERIES(&tail);
}
