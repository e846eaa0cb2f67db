/*
 * series_steps.c
 *	  Takes some steps of a series, fetching no more of it than it must, or resamples it.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/rangetypes.h"
#include "utils/timestamp.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "pg/type/clock_change.h"
#include "pg/type/series_datum.h"
#include "pg/type/span.h"
#include "series/resample.h"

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

PG_FUNCTION_INFO_V1(mts_slice);
Datum
mts_slice(PG_FUNCTION_ARGS)
{
	const StoredSeries stored = stored_series_open(PG_GETARG_DATUM(0));

	return return_steps(fcinfo, &stored, Max(PG_GETARG_INT64(1), 1) - 1,
	                    Min(PG_GETARG_INT64(2), stored.outline.length));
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

PG_FUNCTION_INFO_V1(mts_slice_during);
Datum
mts_slice_during(PG_FUNCTION_ARGS)
{
	const StoredSeries stored = stored_series_open(PG_GETARG_DATUM(0));
	const RangeType *range = PG_GETARG_RANGE_P(1);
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

PG_FUNCTION_INFO_V1(mts_tail);
Datum
mts_tail(PG_FUNCTION_ARGS)
{
	StoredSeries stored = stored_series_open(PG_GETARG_DATUM(0));
	const Extent length = extent_argument(fcinfo, 1, "length");

	if (length.is_interval)
		stored_series_find_median_step(&stored);

	const int64_t first = stored.outline.length - extent_steps(length, &stored.outline, "length");

	if (first < 0)
		PG_RETURN_NULL();
	return return_steps(fcinfo, &stored, first, stored.outline.length);
}

PG_FUNCTION_INFO_V1(mts_resample);
Datum
mts_resample(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();

	const Series series = PG_GETARG_SERIES(0);
	const Extent step = extent_argument(fcinfo, 1, "step");

	if (series.length == 0)
		PG_RETURN_SERIES(&series);
	if (series.axis.kind == AXIS_NONE)
		raise_error(ERROR_PARAMETER,
		            "Give it one with mts_set_time(), such as mts_set_time(s, 0, 1).",
		            "a series without an axis cannot be resampled");

	const Series even = series_resample(&series, extent_spacing(step, series.axis.kind, "step"),
	                                    gap_argument(fcinfo, 2, &series));

	PG_RETURN_SERIES(&even);
}
