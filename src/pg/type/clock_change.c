/*
 * clock_change.c
 *	  Finds the readings of a zoneless axis at times that the session's zone skips.
 *
 * A logger that ignores daylight saving has such readings.  Where clocks jump from 02:00 to 03:00,
 * PostgreSQL casts 02:30 and 03:30 to one timestamptz, and 03:00 to an earlier one.  So the cast
 * times fall back at the end of each skip, and rise everywhere else.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "pgtime.h"
#include "utils/timestamp.h"

#include "pg/common/notice.h"
#include "pg/common/scalars.h"
#include "pg/type/clock_change.h"

/* The zoneless times from start up to end. */
typedef struct Skip
{
	Timestamp start;
	Timestamp end;
} Skip;

/* The first skip that ends after a step, or false if the axis has none ahead of it. */
static bool
next_skip(const StoredSeries *stored, int64_t step, Skip *skip)
{
	if (stored->outline.axis.kind != AXIS_TIMESTAMP)
		return false;

	const Timestamp time = stored_series_place(stored, step).time;
	pg_time_t change = timestamptz_to_time_t(time) - SECS_PER_DAY; /* no zone is a day off UTC */
	long before, after;
	int was_dst, is_dst;

	for (pg_time_t from = change; pg_next_dst_boundary(&from, &before, &was_dst, &change, &after,
	                                                   &is_dst, session_timezone) == 1 &&
	                              change < timestamptz_to_time_t(END_OF_TIME);
	     from = change)
	{
		*skip =
		    (Skip){time_t_to_timestamptz(change + before), time_t_to_timestamptz(change + after)};
		if (after > before && skip->end > time)
			return true;
	}
	return false;
}

typedef struct Moment
{
	const StoredSeries *stored;
	Timestamp time;
} Moment;

static bool
reaches_moment(const void *arg, int64_t step)
{
	const Moment *moment = arg;

	return stored_series_place(moment->stored, step).time >= moment->time;
}

/* The first step, from low on, that is not before a zoneless time.  Most often there is none. */
static int64_t
first_step_from(const StoredSeries *stored, int64_t low, Timestamp time)
{
	const Moment moment = {stored, time};
	const int64_t length = stored->outline.length;

	CHECK_FOR_INTERRUPTS();
	return reaches_moment(&moment, length - 1)
	           ? first_step_where(low, length, reaches_moment, &moment)
	           : length;
}

int64_t
rising_stretch_end(const StoredSeries *stored, int64_t first)
{
	Skip skip;

	return next_skip(stored, first, &skip) ? first_step_from(stored, first, skip.end)
	                                       : stored->outline.length;
}

void
warn_of_skipped_times(const Series *series)
{
	static TimestampTz warned_statement;
	const StoredSeries stored = {.outline = *series};
	char text[PLACE_TEXT_SIZE];
	Skip skip;

	for (int64_t step = 0; step < series->length && next_skip(&stored, step, &skip);)
	{
		step = first_step_from(&stored, step, skip.start);
		if (step == series->length)
			return;

		const Place place = axis_place(&series->axis, step);

		if (place.time >= skip.end)
			continue;
		if (!is_first_in_statement(&warned_statement))
			return;
		ereport(WARNING,
		        errmsg("the series has a reading at %s, which time zone %s skips",
		               place_to_text(AXIS_TIMESTAMP, place, text),
		               pg_get_timezone_name(session_timezone)),
		        errdetail("A join on start_time or end_time can lose or repeat rows there."),
		        errhint("Join on mts_last_timestamp(series), or SET TimeZone = 'UTC'."));
		return;
	}
}
