/*
 * inspect.c
 *	  Measures a channel, and looks for the usual oddities of logs: first in values, then in times.
 */
#include "series/inspect.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "series/curve.h"
#include "series/kinds.h"

/* A pattern needs this many readings before it is worth a note. */
#define LEAST_EVIDENCE 4

/* A frozen stretch has at least this many readings, and is this many times a usual run. */
#define FROZEN_RUN 10

/* A stray date is cut off by a gap this many times as long as the time that is covered. */
#define STRAY_GAP_RATIO 10

/* The rate is compared between blocks of this many readings. */
#define RATE_BLOCK 32

typedef struct InspectedChannel
{
	const Series *series;
	PlaceName place_name;
	ChannelRhythm rhythm;
	const double *values; /* of the readings */
	double code;          /* the likely code for a missing value, or NaN */
	double covered;       /* the time outside gaps */
	ChannelReport *result;
} InspectedChannel;

/* How each reading differs from the one before.  Codes for missing values are passed over. */
typedef struct ReadingChanges
{
	int64_t count;
	int64_t repeats;
	int64_t rises;
	int64_t resets;
	int64_t half_turns; /* by more than 180 */
	int64_t wraps;      /* by more than 270 */
	double low;
	double high;
} ReadingChanges;

static void
add_note(const InspectedChannel *subject, const char *note)
{
	ASSERT(subject->result->n_notes < MAX_NOTES);
	subject->result->notes[subject->result->n_notes++] = note;
}

static Place
place_of_reading(const InspectedChannel *subject, int64_t reading)
{
	const int64_t *steps = subject->rhythm.steps;

	return axis_place(&subject->series->axis, steps != NULL ? steps[reading] : reading);
}

static const char *
name_reading(const InspectedChannel *subject, int64_t reading)
{
	return subject->place_name(subject->series->axis.kind, place_of_reading(subject, reading));
}

/* Such as -999, 9999.9, or the limit of an integer type. */
static bool
is_customary_code(double value)
{
	const double size = fabs(value), power = pow(10, rint(log10(size)));

	return (size >= 99 && size < power && power - size <= 1) || size == INT16_MAX ||
	       value == INT16_MIN || value == UINT16_MAX || size >= INT32_MAX;
}

/* Notes an extreme that stands well apart from all other values, and is round or customary. */
static void
note_code(InspectedChannel *subject, double extreme)
{
	double low = INFINITY, high = -INFINITY;
	int64_t count = 0;

	for (int64_t reading = 0; reading < subject->rhythm.count; reading++)
	{
		const double value = subject->values[reading];

		check_cancel_at(reading);
		count += value == extreme;
		if (value != extreme && value != subject->code)
		{
			low = LESSER(low, value);
			high = GREATER(high, value);
		}
	}

	const double apart = fmax(low - extreme, extreme - high), range = high - low;
	const bool repeated = count >= LEAST_EVIDENCE && extreme == rint(extreme) && range > 0;

	/* A machine that is off or at full power also repeats an extreme, but rarely one below zero. */
	if (low > high || !((is_customary_code(extreme) && apart > (repeated ? range / 10 : range)) ||
	                    (repeated && extreme < 0 && apart > range / 10 && -extreme > -2 * low)))
		return;
	if (isnan(subject->code))
		subject->code = extreme;
	add_note(subject, format_text("%.15g is a likely code for a missing value (count: %lld): "
	                              "load it with nullif(value, %.15g)",
	                              extreme, (long long) count, extreme));
}

/* Notes the longest run of one value if it dwarfs the others.  Zeros are more often just "off". */
static void
note_frozen(const InspectedChannel *subject)
{
	const double *values = subject->values;
	int64_t longest = 0, start = 0;
	double readings = 0, squares = 0;

	for (int64_t first = 0, end = 1; first < subject->rhythm.count; first = end++)
	{
		while (end < subject->rhythm.count && values[end] == values[first])
			end++;
		check_cancel_at(first);
		if (values[first] == 0 || values[first] == subject->code)
			continue;
		readings += (double) (end - first);
		squares += (double) (end - first) * (double) (end - first);
		if (end - first > longest)
		{
			longest = end - first;
			start = first;
		}
	}

	/* The length of the run that a typical one of the other readings is in. */
	const double run = (double) longest, usual = (squares - run * run) / (readings - run);

	if (run >= FROZEN_RUN * usual)
		add_note(subject, format_text("frozen at %.15g for %lld readings from %s", values[start],
		                              (long long) longest, name_reading(subject, start)));
}

static ReadingChanges
count_changes(const InspectedChannel *subject)
{
	ReadingChanges changes = {.low = INFINITY, .high = -INFINITY};
	double before = NAN;

	for (int64_t reading = 0; reading < subject->rhythm.count; reading++)
	{
		const double value = subject->values[reading];

		check_cancel_at(reading);
		if (value == subject->code)
			continue;
		changes.count += !isnan(before);
		changes.repeats += value == before;
		changes.rises += value > before;
		changes.resets += counter_was_reset(before, value);
		changes.half_turns += fabs(value - before) > 180;
		changes.wraps += fabs(value - before) > 270;
		changes.low = LESSER(changes.low, value);
		changes.high = GREATER(changes.high, value);
		before = value;
	}
	return changes;
}

/* It fills a circle, and most of its large jumps would be small the other way round. */
static bool
looks_angular(const ReadingChanges *changes)
{
	return ((changes->low >= 0 && changes->high <= 360) ||
	        (changes->low >= -180 && changes->high <= 180)) &&
	       changes->high - changes->low > 330 && 2 * changes->wraps > changes->half_turns;
}

static bool
looks_counted(const ReadingChanges *changes)
{
	return changes->low >= 0 && changes->rises > LEAST_EVIDENCE * (changes->resets + 1) &&
	       changes->rises + changes->repeats + changes->resets == changes->count;
}

/*
 * Readings come at uneven times and never repeat the one before, although they often return to the
 * one before that, so that a regular log would have repeats.
 */
static bool
looks_held(const InspectedChannel *subject, const ReadingChanges *changes)
{
	const double *values = subject->values, *at = subject->rhythm.at;
	int64_t returns = 0;
	double shortest = INFINITY, longest = 0;

	for (int64_t reading = 1; reading < subject->rhythm.count; reading++)
	{
		check_cancel_at(reading);
		returns += reading > 1 && values[reading] == values[reading - 2];
		shortest = LESSER(shortest, at[reading] - at[reading - 1]);
		longest = GREATER(longest, at[reading] - at[reading - 1]);
	}
	return changes->repeats == 0 && returns >= 2 && 10 * returns >= changes->count &&
	       longest > 3 * shortest;
}

static void
note_kind(const InspectedChannel *subject, ChannelKind kind, const char *looks, const char *label)
{
	add_note(subject, format_text("%s: resample with kinds => '{\"%s\": \"%s\"}'", looks, label,
	                              channel_kind_name(kind)));
}

static void
note_values(InspectedChannel *subject, const char *label)
{
	const ChannelReport *result = subject->result;

	if (result->min == result->max)
	{
		add_note(subject, format_text("constant at %.15g", result->min));
		return;
	}
	note_code(subject, result->min);
	note_code(subject, result->max);
	note_frozen(subject);

	const ReadingChanges changes = count_changes(subject);

	if (looks_angular(&changes))
		note_kind(subject, KIND_ANGLE, "looks like an angle in degrees", label);
	else if (looks_counted(&changes))
		note_kind(subject, KIND_COUNTER,
		          format_text("looks like a counter (resets: %lld)", (long long) changes.resets),
		          label);
	else if (looks_held(subject, &changes))
		note_kind(subject, KIND_HELD, "looks logged on change", label);
}

static void
note_gaps(const InspectedChannel *subject)
{
	const ChannelRhythm *rhythm = &subject->rhythm;
	int64_t after = 0;
	double longest = 0;

	for (int64_t gap = 0; gap < rhythm->n_gaps; gap++)
		if (rhythm->at[rhythm->gaps[gap]] - rhythm->at[rhythm->gaps[gap] - 1] > longest)
		{
			after = rhythm->gaps[gap];
			longest = rhythm->at[after] - rhythm->at[after - 1];
		}
	if (after == 0)
		return;
	add_note(subject, format_text("the longest gap is from %s to %s",
	                              name_reading(subject, after - 1), name_reading(subject, after)));
	if (longest > STRAY_GAP_RATIO * subject->covered &&
	    STRAY_GAP_RATIO * LESSER(after, rhythm->count - after) < rhythm->count)
		add_note(subject, format_text("%s is a likely stray date, far from most readings",
		                              name_reading(subject, after - (2 * after < rhythm->count))));
}

/* Whether an hour is missing before a reading in the small hours of a Sunday. */
static bool
follows_clock_change(const InspectedChannel *subject, int64_t reading)
{
	const double *at = subject->rhythm.at;

	if (subject->series->axis.kind != AXIS_TIMESTAMP ||
	    at[reading] - at[reading - 1] != subject->rhythm.step + (double) MICROSECONDS_IN_HOUR)
		return false;

	/* 2000-01-02 was a Sunday. */
	const int64_t hours = place_of_reading(subject, reading).time / MICROSECONDS_IN_HOUR - 24;
	const int64_t hours_in_week = INT64_C(7) * 24;

	return (hours % hours_in_week + hours_in_week) % hours_in_week <= 4;
}

/* Notes the spacings of several steps that are no gaps. */
static void
note_lost_rows(const InspectedChannel *subject)
{
	const ChannelRhythm *rhythm = &subject->rhythm;
	const double lacking = rint(subject->covered / rhythm->step) - (double) rhythm->count;
	int64_t clock_change = 0;

	for (int64_t reading = 1; reading < rhythm->count && clock_change == 0; reading++)
	{
		check_cancel_at(reading);
		if (follows_clock_change(subject, reading))
			clock_change = reading;
	}
	if (lacking >= 1)
		add_note(subject, format_text("readings lost outside gaps: about %.0f (%.2g%%)", lacking,
		                              100 * lacking / (lacking + (double) rhythm->count)));
	if (clock_change > 0)
		add_note(subject, format_text("an hour is skipped before %s, as by daylight saving: give "
		                              "the times their zone with AT TIME ZONE",
		                              name_reading(subject, clock_change)));
}

/* Notes a rate that differs by the spacings of regular blocks of readings. */
static bool
note_rate_change(const InspectedChannel *subject)
{
	const ChannelRhythm *rhythm = &subject->rhythm;
	double fastest = INFINITY, slowest = 0;

	for (int64_t first = 0; first + RATE_BLOCK < rhythm->count; first += RATE_BLOCK)
	{
		double spacings[RATE_BLOCK];

		check_cancel_at(first / RATE_BLOCK);
		for (int64_t i = 0; i < RATE_BLOCK; i++)
			spacings[i] = rhythm->at[first + i + 1] - rhythm->at[first + i];

		const double lower = select_double(spacings, RATE_BLOCK, RATE_BLOCK / 4);
		const double upper = select_double(spacings, RATE_BLOCK, 3 * RATE_BLOCK / 4);

		/* A spell of lost rows has no rate: its spacings differ. */
		if (upper < 1.25 * lower)
		{
			slowest = fmax(slowest, lower);
			fastest = fmin(fastest, upper);
		}
	}
	if (slowest < 1.75 * fastest)
		return false;
	add_note(subject, format_text("the rate changes, by a factor of %.3g", slowest / fastest));
	return true;
}

static void
note_jitter(const InspectedChannel *subject)
{
	const ChannelRhythm *rhythm = &subject->rhythm;
	int64_t uneven = 0;

	for (int64_t reading = 1; reading < rhythm->count; reading++)
	{
		const double steps = (rhythm->at[reading] - rhythm->at[reading - 1]) / rhythm->step;

		check_cancel_at(reading);
		uneven += fabs(steps - rint(steps)) > 1e-3;
	}
	if (uneven > rhythm->n_gaps + rhythm->count / 10)
		add_note(subject, "the times jitter, or come from a coarse clock");
}

static void
note_times(const InspectedChannel *subject)
{
	note_gaps(subject);
	if (subject->rhythm.step == 0)
		return;
	if (subject->rhythm.in_packets)
		add_note(subject, "some readings arrive in packets, and are taken as evenly spread");
	note_jitter(subject);
	if (!note_rate_change(subject))
		note_lost_rows(subject);
}

/* Each piece between gaps covers one step more than it spans. */
static void
measure_coverage(InspectedChannel *subject)
{
	const ChannelRhythm *rhythm = &subject->rhythm;
	const Axis *axis = &subject->series->axis;
	const double span = place_distance(axis->kind, axis_place(axis, 0),
	                                   axis_place(axis, subject->series->length - 1));

	for (int64_t piece = 0; piece <= rhythm->n_gaps; piece++)
	{
		const Curve curve = curve_between_gaps(rhythm, subject->values, piece);

		subject->covered += curve.at[curve.count - 1] - curve.at[0] + rhythm->step;
	}
	subject->result->coverage = fmin(subject->covered / (span + rhythm->step), 1);
}

ChannelReport
inspect_channel(const Series *series, int32_t channel, PlaceName place_name)
{
	ChannelReport result = {.min = NAN, .max = NAN};
	Series placed = *series;

	/* Without an axis, steps are placed at their numbers. */
	if (series->axis.kind == AXIS_NONE)
		placed.axis = axis_of_numbers(1, 1);

	double *buffer = NEW_ARRAY(series->length, double);
	InspectedChannel subject = {&placed, place_name, rhythm_of_channel(&placed, channel, NO_HINTS),
	                            .code = NAN, .result = &result};

	subject.values = curve_values(&placed, channel, &subject.rhythm, buffer);
	result.readings = subject.rhythm.count;
	result.step = series->axis.kind == AXIS_NONE || result.readings < 2 ? 0 : subject.rhythm.step;
	result.n_gaps = subject.rhythm.n_gaps;
	for (int64_t reading = 0; reading < result.readings; reading++)
	{
		check_cancel_at(reading);
		result.min = fmin(result.min, subject.values[reading]);
		result.max = fmax(result.max, subject.values[reading]);
	}
	if (result.readings == 0)
		add_note(&subject, "no readings");
	else
		measure_coverage(&subject);
	if (result.readings > 1)
	{
		note_values(&subject, channel_label(&series->channels, channel));
		note_times(&subject);
	}
	rhythm_free_channel(&subject.rhythm);
	mem_free(buffer);
	return result;
}
