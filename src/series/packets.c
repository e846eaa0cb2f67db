/*
 * packets.c
 *	  Restores the times of readings that were sent in packets and stamped on arrival.
 *
 * A packet is a few readings stamped almost at once, with a much longer pause on either side.  One
 * alone could be chance, or a short recording between two gaps, so only a train of them counts:
 * packets that follow each other at about the same period.
 */
#include "series/packets.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "series/axis_kernels.h"

/* A pause is more than this many times as long as the packet next to it. */
#define PAUSE_RATIO 8

/*
 * A short recording that is repeated every hour has the same pattern, but its times are true.  What
 * tells them apart is that a packet arrives within a moment.  An axis of numbers has no known unit,
 * so there a packet must be small instead.
 */
#define MAX_ARRIVAL_MICROSECONDS 250000
#define MAX_NUMBERED_PACKET 10

/* Periods within this factor are alike.  One that is longer has lost a packet. */
#define PERIOD_SPREAD 1.75

/* A train needs this many packets, or only the lesser number if it has half of all readings. */
#define SURE_TRAIN 8
#define SHORT_TRAIN 3

typedef struct Arrivals
{
	const double *at;
	int64_t count;
	int64_t max_size;
	double max_duration;
	RhythmHints hints;
} Arrivals;

/* The packets from the reading first up to end.  period is that of the first two. */
typedef struct Train
{
	int64_t first;
	int64_t end;
	int64_t n_packets; /* of more than one reading */
	int64_t n_regular; /* pauses of the usual length */
	double period;
} Train;

/*
 * The reading at the far end of the packet that has `from` at its near end, looking forwards (1) or
 * backwards (-1).  It is -1 if no pause follows in time.
 */
static int64_t
packet_far_end(const Arrivals *arrivals, int64_t from, int direction, double period)
{
	const double *at = arrivals->at;
	const double reach = fmin(period / PAUSE_RATIO, arrivals->max_duration);

	for (int64_t size = 1, last = from; size <= arrivals->max_size; size++, last += direction)
	{
		const int64_t next = last + direction;

		if (next < 0 || next == arrivals->count)
			return last;
		if (fabs(at[next] - at[from]) >= reach)
			return fabs(at[next] - at[last]) > period / (2 * PERIOD_SPREAD) ? last : -1;
	}
	return -1;
}

/* The period, moved a little towards a new one unless that has lost a packet. */
static double
follow_period(double period, double next)
{
	return next < PERIOD_SPREAD * period ? period + (next - period) / 4 : period;
}

/* The train whose first packet starts at a reading.  Two lone readings in a row end it. */
static Train
follow_train(const Arrivals *arrivals, int64_t first, double period)
{
	Train train = {.first = first, .end = first, .period = period};
	bool was_alone = false;

	while (train.end < arrivals->count)
	{
		const int64_t start = train.end, last = packet_far_end(arrivals, start, 1, period);

		check_cancel_at(train.n_packets);
		if (last < 0 || (last == start && was_alone))
			break;
		was_alone = last == start;
		train.n_packets += !was_alone;
		train.end = last + 1;
		if (train.end == arrivals->count)
			break;

		const double next = arrivals->at[train.end] - arrivals->at[start];

		train.n_regular += next < PERIOD_SPREAD * period;
		period = follow_period(period, next);
	}
	return train;
}

static bool
train_is_convincing(const Arrivals *arrivals, const Train *train)
{
	const int64_t readings = train->end - train->first;

	if (2 * train->n_regular < train->n_packets)
		return false;
	if (train->n_packets >= SURE_TRAIN)
		return true;
	if (train->n_packets == 0 || 2 * readings < arrivals->count)
		return false;

	/* A known step says how long the readings of a packet took. */
	const double periods = arrivals->hints.step * (double) readings / train->period;

	return train->n_packets >= SHORT_TRAIN || (periods > 0.5 && periods < SHORT_TRAIN);
}

static void
spread_train(const Arrivals *arrivals, const Train *train, double *at)
{
	double period = train->period, step = 0;

	for (int64_t first = train->first, end, n = 0; first < train->end; first = end)
	{
		end = packet_far_end(arrivals, first, 1, period) + 1;
		ASSERT(end > first && end <= train->end);

		const double size = (double) (end - first);
		const double next = end < arrivals->count ? at[end] - at[first] : INFINITY;
		double start = at[first];

		/* Without the next arrival to go by, the readings keep the pace of those before. */
		if (next < PERIOD_SPREAD * period)
			step = next / size;
		else
			step = step > 0 ? fmin(step, period / size) : period / size;
		period = follow_period(period, next);

		/* A window may have cut off the start of its first packet. */
		if (first == 0 && end < train->end)
		{
			const double full = (double) (packet_far_end(arrivals, end, 1, period) + 1 - end);

			if (full > size)
			{
				start += step * size * (1 - size / full);
				step *= size / full;
			}
		}
		for (int64_t reading = first; reading < end; reading++)
			at[reading] = start + step * (double) (reading - first);
		check_cancel_at(++n);
	}
}

bool
packets_spread(double *at, int64_t count, AxisKind kind, RhythmHints hints)
{
	const Arrivals arrivals = {at, count,
	                           axis_is_time(kind) ? MAX_PACKET_SIZE : MAX_NUMBERED_PACKET,
	                           axis_is_time(kind) ? MAX_ARRIVAL_MICROSECONDS : INFINITY, hints};
	int64_t done = 0;

	/* A train is looked for at each pause that has a reading close behind it. */
	for (int64_t after = 1; after + 1 < count; after++)
	{
		after = axis_kernels()->find_long_spacing(at, after, count, PAUSE_RATIO);

		const double pause = at[after] - at[after - 1];

		check_cancel_at(after);
		if (!(pause > PAUSE_RATIO * (at[after + 1] - at[after])) || isinf(pause) ||
		    (hints.max_gap > 0 && pause > hints.max_gap))
			continue;

		const int64_t before = packet_far_end(&arrivals, after - 1, -1, pause);
		const Train train = follow_train(&arrivals, before >= done ? before : after, pause);

		if (!train_is_convincing(&arrivals, &train))
			continue;
		spread_train(&arrivals, &train, at);
		done = train.end;
		after = GREATER(after, done - 1);
	}
	return done > 0;
}
