/*
 * axis_ticks.c
 *	  The ticks along the axis of a series: times, numbers or steps.
 */
#include "postgres.h"

#include "common/int.h"
#include "utils/datetime.h"
#include "utils/timestamp.h"

#include "draw/columns.h"
#include "pg/pictures/axis_ticks.h"

#define AXIS_PARTS 9

/* Labels of times with a fraction of a second, and of numbers with many digits, need more room. */
#define AXIS_PARTS_FOR_LONG_LABELS 5
#define LONG_LABEL 10

/* 2000-01-03, so that weekly ticks fall on Mondays. */
#define FIRST_MONDAY (2 * USECS_PER_DAY)

typedef struct TimeAxis
{
	AxisKind kind;
	Place first;
	Place last;
	TimeStride stride;
	Ticks ticks;
	const char *context; /* the last one shown */
} TimeAxis;

/* A time as a clock on the wall shows it. */
typedef struct WallTime
{
	struct pg_tm tm;
	fsec_t fraction;
	int seconds_west;
} WallTime;

static bool
read_wall_time(AxisKind kind, int64 time, WallTime *wall)
{
	wall->seconds_west = 0;
	return timestamp2tm(time, kind == AXIS_TIMESTAMPTZ ? &wall->seconds_west : NULL, &wall->tm,
	                    &wall->fraction, NULL, NULL) == 0;
}

static const char *
year_text(int year)
{
	return year > 0 ? psprintf("%d", year) : psprintf("%d BC", 1 - year);
}

static const char *
clock_text(const WallTime *wall, int64 stride)
{
	const struct pg_tm *tm = &wall->tm;
	char *text =
	    psprintf("%02d:%02d:%02d.%06d", tm->tm_hour, tm->tm_min, tm->tm_sec, wall->fraction);
	size_t length = strlen(text);

	for (int64 unit = 10; unit <= Min(stride, USECS_PER_SEC); unit *= 10)
		length--;
	if (stride >= USECS_PER_SEC)
		length = stride >= USECS_PER_MINUTE ? strlen("hh:mm") : strlen("hh:mm:ss");
	text[length] = '\0';
	return text;
}

/* Adds a tick unless it is off the axis, or a change of the clocks has put it on the one before. */
static void
add_tick(TimeAxis *axis, int64 time)
{
	Ticks *ticks = &axis->ticks;
	WallTime wall;

	if (time < axis->first.time || time > axis->last.time || ticks->count == MAX_TICKS ||
	    !read_wall_time(axis->kind, time, &wall))
		return;

	const char *year = year_text(wall.tm.tm_year);
	const char *month = months[wall.tm.tm_mon - 1];
	const char *day = psprintf("%d %s", wall.tm.tm_mday, month);
	Tick tick = {share_of_range(place_distance(axis->kind, axis->first, (Place){.time = time}), 0,
	                            place_distance(axis->kind, axis->first, axis->last)),
	             day, year};

	if (ticks->count > 0 && tick.share <= ticks->ticks[ticks->count - 1].share)
		return;
	if (axis->stride.months >= MONTHS_PER_YEAR)
		tick = (Tick){tick.share, year};
	else if (axis->stride.months > 0)
		tick.label = month;
	else if (axis->stride.microseconds < USECS_PER_DAY)
		tick = (Tick){tick.share, clock_text(&wall, axis->stride.microseconds),
		              psprintf("%s %s", day, year)};
	if (tick.context != NULL && strcmp(tick.context, axis->context) == 0)
		tick.context = NULL;
	else if (tick.context != NULL)
		axis->context = tick.context;
	ticks->ticks[ticks->count++] = tick;
}

static void
add_wall_tick(TimeAxis *axis, struct pg_tm *tm)
{
	int west = axis->kind == AXIS_TIMESTAMPTZ ? DetermineTimeZoneOffset(tm, session_timezone) : 0;
	Timestamp time;

	if (tm2timestamp(tm, 0, &west, &time) == 0)
		add_tick(axis, time);
}

/* Each of these two starts at or before the axis, and goes on past its end. */

static void
add_month_ticks(TimeAxis *axis, const WallTime *start)
{
	const int32 stride = axis->stride.months;
	const int32 years = Max(stride / MONTHS_PER_YEAR, 1);
	const int32 first_year = start->tm.tm_year - start->tm.tm_year % years;

	for (int32 i = 0; i < MONTHS_PER_YEAR + MAX_TICKS; i++)
		add_wall_tick(axis, &(struct pg_tm){.tm_year = first_year + i * stride / MONTHS_PER_YEAR,
		                                    .tm_mon = i * stride % MONTHS_PER_YEAR + 1,
		                                    .tm_mday = 1});
}

/* Ticks up to an hour apart run evenly through a change of the clocks; others follow the wall. */
static void
add_clock_ticks(TimeAxis *axis, const WallTime *start)
{
	const int64 stride = axis->stride.microseconds;
	const int64 shift = start->seconds_west * USECS_PER_SEC;
	const int64 first = axis->first.time - shift;

	for (int32 i = -1; i <= MAX_TICKS; i++)
	{
		int64 local;
		WallTime wall;

		if (pg_add_s64_overflow(first - (first - FIRST_MONDAY) % stride, i * stride, &local) ||
		    local >= END_OF_TIME + USECS_PER_DAY)
			break;
		if (stride <= USECS_PER_HOUR)
			add_tick(axis, local + shift);
		else if (read_wall_time(AXIS_TIMESTAMP, local, &wall))
			add_wall_tick(axis, &wall.tm);
	}
}

static Ticks
ticks_in_parts(const Series *series, int32 n_parts)
{
	if (series->axis.kind == AXIS_NONE)
		return number_ticks(1, (double) series->length, n_parts, true);

	TimeAxis axis = {.kind = series->axis.kind,
	                 .first = axis_place(&series->axis, 0),
	                 .last = axis_place(&series->axis, series->length - 1),
	                 .context = ""};
	WallTime start;

	if (axis.kind == AXIS_NUMBER)
		return number_ticks(axis.first.at, axis.last.at, n_parts, false);
	if (!read_wall_time(axis.kind, axis.first.time, &start))
		return axis.ticks;
	if (series->length == 1 && start.fraction == 0)
		axis.stride.microseconds = USECS_PER_SEC;
	else
		axis.stride = time_stride(place_distance(axis.kind, axis.first, axis.last) / n_parts);
	if (axis.stride.months > 0)
		add_month_ticks(&axis, &start);
	else
		add_clock_ticks(&axis, &start);
	return axis.ticks;
}

Ticks
axis_ticks(const Series *series)
{
	const Ticks ticks = ticks_in_parts(series, AXIS_PARTS);

	for (int32 i = 0; i < ticks.count; i++)
		if (strlen(ticks.ticks[i].label) > LONG_LABEL)
			return ticks_in_parts(series, AXIS_PARTS_FOR_LONG_LABELS);
	return ticks;
}
