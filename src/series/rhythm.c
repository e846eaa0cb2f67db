/*
 * rhythm.c
 *	  Finds the gaps and the typical step of unevenly timed readings.
 *
 * A channel's packets are spread out first.  Each spacing between its readings is then compared
 * with its neighbours, which gives the gaps, and the other spacings give the step.
 */
#include "series/rhythm.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "series/axis_kernels.h"
#include "series/packets.h"
#include "series/usual_step.h"

#define STEPS_IN_GAP 10

/*
 * A spacing belongs to the rhythm if, among so many on each side, so many are at least a tenth as
 * long.  Five slow readings in a row are thus a change of rate, and fewer are strays in a gap.
 */
#define NEIGHBOURS_EACH_SIDE 8
#define NEIGHBOURS_ALIKE 4

_Static_assert(2 * ADJACENT_SPACINGS >= NEIGHBOURS_ALIKE,
               "the adjacent spacings can rule out a gap");

/* Whether the silence before a reading is a gap. */
static bool
follows_gap(const double *at, int64_t count, int64_t reading, RhythmHints hints)
{
	const double rounding = DBL_EPSILON * fabs(at[reading - 1]) + DBL_EPSILON * fabs(at[reading]);
	const double silence = at[reading] - at[reading - 1] - rounding;

	if (hints.max_gap > 0)
		return silence > hints.max_gap;
	if (silence <= STEPS_IN_GAP * hints.step)
		return false;
	if (isinf(silence))
		return true;

	const int64_t first = GREATER(reading - NEIGHBOURS_EACH_SIDE, 1);
	const int64_t last = LESSER(reading + NEIGHBOURS_EACH_SIDE, count - 1);
	int64_t wanted = LESSER(NEIGHBOURS_ALIKE, (count - 1) / 2) + 1; /* it is like itself */

	for (int64_t other = first; other <= last && wanted > 0; other++)
		wanted -= STEPS_IN_GAP * (at[other] - at[other - 1]) >= silence;
	return wanted > 0;
}

static void
find_gaps(ChannelRhythm *rhythm, RhythmHints hints)
{
	int64_t room = 0;

	for (int64_t reading = 1; reading < rhythm->count; reading++)
	{
		check_cancel_at(reading);
		if (hints.max_gap == 0)
			reading =
			    axis_kernels()->find_long_spacing(rhythm->at, reading, rhythm->count, STEPS_IN_GAP);
		if (!follows_gap(rhythm->at, rhythm->count, reading, hints))
			continue;
		if (rhythm->n_gaps == room)
		{
			room = 2 * room + 4;
			rhythm->gaps = mem_resize(rhythm->gaps, room, sizeof(int64_t));
		}
		rhythm->gaps[rhythm->n_gaps++] = reading;
	}
}

/* The step of count places if every spacing is one step, as under mild jitter, and otherwise 0. */
static double
steady_step(const Axis *axis, int64_t count, RhythmHints hints)
{
	if (axis->places == NULL)
		return hints.max_gap > 0 && axis_step(axis) > hints.max_gap ? 0 : axis_step(axis);
	if (count < 2)
		return 0;

	const Place *places = axis->places;
	const double mean =
	    place_distance(axis->kind, places[0], places[count - 1]) / (double) (count - 1);
	const double longest = fmin(LONGEST_STEP * mean, hints.max_gap > 0 ? hints.max_gap : INFINITY);

	if (!isfinite(longest) ||
	    axis_kernels()->find_spacing_outside(axis, 1, count, SHORTEST_STEP * mean, longest) < count)
		return 0;
	return step_rounded(mean, count, axis->kind);
}

int64_t
rhythm_count_readings(const Series *series, int32_t channel)
{
	return axis_kernels()->count_readings(series, channel);
}

ChannelRhythm
rhythm_of_channel(const Series *series, int32_t channel, RhythmHints hints)
{
	const Axis *axis = &series->axis;
	const Place origin = rhythm_origin(series);
	ChannelRhythm rhythm = {
	    .count = channel == EVERY_STEP ? series->length : rhythm_count_readings(series, channel)};

	ASSERT(axis->kind != AXIS_NONE);
	rhythm.at = NEW_ARRAY(rhythm.count, double);
	if (rhythm.count < series->length)
		rhythm.steps = NEW_ARRAY(rhythm.count, int64_t);
	if (rhythm.steps == NULL && axis->places != NULL)
		axis_kernels()->positions(axis, origin, rhythm.count, rhythm.at);
	else
		for (int64_t step = 0, reading = 0; reading < rhythm.count; step++)
		{
			check_cancel_at(step);
			if (rhythm.steps != NULL && isnan(series_value(series, channel, step)))
				continue;
			if (rhythm.steps != NULL)
				rhythm.steps[reading] = step;
			rhythm.at[reading++] = rhythm_position(axis->kind, origin, axis_place(axis, step));
		}
	if (rhythm.steps == NULL && (rhythm.step = steady_step(axis, rhythm.count, hints)) > 0)
		return rhythm;

	/* The readings on an even axis were not stamped on arrival. */
	if (axis->places != NULL && !hints.exact_times)
		rhythm.in_packets = packets_spread(rhythm.at, rhythm.count, axis->kind, hints);
	find_gaps(&rhythm, hints);
	rhythm.step = step_of_readings(&rhythm, axis->kind);
	return rhythm;
}

void
rhythm_free_channel(ChannelRhythm *rhythm)
{
	mem_free(rhythm->steps);
	mem_free(rhythm->at);
	mem_free(rhythm->gaps);
	*rhythm = (ChannelRhythm){0};
}

/* The channel with most readings, whose number is stored. */
static int32_t
busiest_channel(const Series *series, int64_t *readings)
{
	int32_t busiest = 0;

	*readings = 0;
	for (int32_t c = 0; c < series->channels.count && *readings < series->length; c++)
	{
		const int64_t count = rhythm_count_readings(series, c);

		if (count > *readings)
		{
			busiest = c;
			*readings = count;
		}
	}
	return busiest;
}

/*
 * Sensors that take turns leave long silences between the steps of a series, though each keeps its
 * own rhythm.  So the channels vote on each such silence, with a vote for each of their readings,
 * and it stays a gap unless most of those that are read on both sides of it have none there.
 */
static void
keep_gaps_of_channels(const Series *series, ChannelRhythm *shared, RhythmHints hints)
{
	int64_t *votes = NEW_ZEROS(shared->n_gaps, int64_t);
	int64_t kept = 0;

	for (int32_t c = 0; c < series->channels.count; c++)
	{
		ChannelRhythm own = rhythm_of_channel(series, c, hints);

		ASSERT(own.steps != NULL);
		for (int64_t g = 0, after = 0, own_gap = 0; g < shared->n_gaps; g++)
		{
			while (after < own.count && own.steps[after] < shared->gaps[g])
				after++;
			while (own_gap < own.n_gaps && own.gaps[own_gap] < after)
				own_gap++;
			if (after > 0 && after < own.count)
				votes[g] +=
				    own_gap < own.n_gaps && own.gaps[own_gap] == after ? own.count : -own.count;
		}
		rhythm_free_channel(&own);
	}
	for (int64_t g = 0; g < shared->n_gaps; g++)
		if (votes[g] >= 0)
			shared->gaps[kept++] = shared->gaps[g];
	shared->n_gaps = kept;
	mem_free(votes);
}

/* The time from the first step to the last of each stretch, added up. */
static double
time_within_stretches(const Series *series, const Rhythm *rhythm)
{
	double elapsed = 0;

	for (int64_t s = 0; s <= rhythm->n_gaps; s++)
		elapsed += place_distance(
		    series->axis.kind, axis_place(&series->axis, rhythm_stretch_first(rhythm, s)),
		    axis_place(&series->axis, rhythm_stretch_end(rhythm, s, series->length) - 1));
	return elapsed;
}

static void
find_uneven_rhythm(const Series *series, int32_t busiest, Rhythm *rhythm)
{
	ChannelRhythm shared = rhythm_of_channel(series, EVERY_STEP, rhythm->hints);

	rhythm->step = shared.step;
	if (rhythm->readings < series->length)
	{
		ChannelRhythm own = rhythm_of_channel(series, busiest, rhythm->hints);

		rhythm->step = own.step > 0 ? own.step : shared.step;
		rhythm_free_channel(&own);
		if (shared.n_gaps > 0 && rhythm->hints.max_gap == 0)
			keep_gaps_of_channels(series, &shared, rhythm->hints);
	}
	rhythm->n_gaps = shared.n_gaps;
	rhythm->gaps = shared.gaps;
	if (rhythm->readings == series->length)
		rhythm->of_steps = mem_copy(&shared, 1, sizeof(shared));
	else
		mem_free(shared.at);

	/* If max_gap has made a gap of every spacing, the step is what it would be without. */
	if (rhythm->step == 0 && rhythm->hints.max_gap > 0)
		rhythm->step = rhythm_of(series, NO_HINTS).step;

	/* The busiest channel may last only a moment, and must not ask for a huge grid. */
	const double finest =
	    time_within_stretches(series, rhythm) / (2.0 * PARTS_OF_TIME * (double) series->length);

	if (rhythm->step < finest)
		rhythm->step = step_rounded(fmin(finest, DBL_MAX), 1, series->axis.kind);
}

/*
 * Finds the rhythm of a long series that is steady but for a few plain gaps, such as an outage or a
 * stray date, or returns false.  The general way gives the same gaps, but needs several passes and
 * two copies of the axis.  The gaps must be further apart than any packet is long.
 */
static bool
find_steady_stretches(const Series *series, Rhythm *rhythm)
{
	const Place *places = series->axis.places;
	const AxisKind kind = series->axis.kind;

	if (places == NULL || series->length <= RHYTHM_CONTEXT || rhythm->readings < series->length ||
	    rhythm->hints.max_gap > 0)
		return false;

	const int64_t middle = series->length / 2;
	const double guess =
	    place_distance(kind, places[middle], places[middle + NEIGHBOURS_EACH_SIDE]) /
	    NEIGHBOURS_EACH_SIDE;
	const double plain_gap = STEPS_IN_GAP * fmax(LONGEST_STEP * guess, rhythm->hints.step);
	int64_t *gaps = NEW_ARRAY(series->length / MAX_PACKET_SIZE + 1, int64_t);
	int64_t n_gaps = 0;

	for (int64_t step = 1; step < series->length; step++)
	{
		step = axis_kernels()->find_spacing_outside(&series->axis, step, series->length,
		                                            SHORTEST_STEP * guess, LONGEST_STEP * guess);
		if (step == series->length)
			break;

		const double spacing = place_distance(kind, places[step - 1], places[step]);

		if (!(spacing > plain_gap) || (n_gaps > 0 && step - gaps[n_gaps - 1] <= MAX_PACKET_SIZE))
		{
			mem_free(gaps);
			return false;
		}
		gaps[n_gaps++] = step;
	}

	const int64_t n_spacings = series->length - 1 - n_gaps;

	rhythm->gaps = gaps;
	rhythm->n_gaps = n_gaps;
	rhythm->step =
	    step_rounded(time_within_stretches(series, rhythm) / (double) n_spacings, n_spacings, kind);
	rhythm->step = fmin(rhythm->step, DBL_MAX);
	return true;
}

Rhythm
rhythm_of(const Series *series, RhythmHints hints)
{
	Rhythm rhythm = {.readings = series->length, .steady = true, .hints = hints};
	int32_t busiest = 0;

	if (series->axis.kind == AXIS_NONE || series->length == 0)
		return rhythm;
	if (series->axis.places != NULL)
		busiest = busiest_channel(series, &rhythm.readings);
	if (rhythm.readings == series->length)
		rhythm.step = steady_step(&series->axis, series->length, hints);
	if (rhythm.step == 0 && series->length > 1)
	{
		rhythm.steady = false;
		if (!find_steady_stretches(series, &rhythm))
			find_uneven_rhythm(series, busiest, &rhythm);
	}
	rhythm.covered =
	    time_within_stretches(series, &rhythm) + (double) (rhythm.n_gaps + 1) * rhythm.step;
	return rhythm;
}

/*
 * The median of the first or the last few spacings.  While one of them is still the usual step,
 * longer ones have lost rows, and the rate has not fallen.
 */
static double
pace_at_end(const ChannelRhythm *rhythm, double step, bool last)
{
	const int64_t count = LESSER(rhythm->count - 1, NEIGHBOURS_EACH_SIDE);
	const double *at = rhythm->at + (last ? rhythm->count - 1 - count : 0);
	double spacings[NEIGHBOURS_EACH_SIDE];
	bool keeps_step = false;

	for (int64_t i = 0; i < count; i++)
	{
		spacings[i] = at[i + 1] - at[i];
		keeps_step |= is_one_step(spacings[i], step);
	}

	const double median = select_double(spacings, count, (count - 1) / 2);

	return keeps_step && median > LONGEST_STEP * step ? step : median;
}

StretchEnds
rhythm_stretch_ends(const Series *stretch, const Rhythm *rhythm)
{
	StretchEnds ends = {rhythm->step, rhythm->step, rhythm->step};

	if (rhythm->steady || stretch->length < 2)
		return ends;

	const int64_t count = LESSER(stretch->length, RHYTHM_CONTEXT);
	const Series head = series_slice(stretch, 0, count);
	const Series tail = series_slice(stretch, stretch->length - count, count);
	ChannelRhythm first = rhythm_of_channel(&head, EVERY_STEP, rhythm->hints);
	ChannelRhythm last = rhythm_of_channel(&tail, EVERY_STEP, rhythm->hints);
	const double last_stamp =
	    rhythm_position(tail.axis.kind, rhythm_origin(&tail), axis_place(&tail.axis, count - 1));
	int64_t readings;

	/* Where sensors take turns, a round of them lasts longer than the spacings within it. */
	busiest_channel(&tail, &readings);

	const double least = readings < count ? rhythm->step : 0;

	ends.first_step = fmax(pace_at_end(&first, rhythm->step, false), least);
	ends.last_step = fmax(pace_at_end(&last, rhythm->step, true), least);
	ends.overhang =
	    fmax(last.at[count - 1] - last_stamp + pace_at_end(&last, rhythm->step, true), least);
	rhythm_free_channel(&first);
	rhythm_free_channel(&last);
	return ends;
}
