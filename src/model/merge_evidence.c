/*
 * merge_evidence.c
 *	  Merges the evidence of many features into a few reasons, each for one place in the series.
 *
 * This is a greedy cover.  It takes the point, a step of one channel, whose covering features weigh
 * most.  Their weighted median start and end make a stretch, and the channel's other features that
 * centre on it join them.  Features that speak against the answer are subtracted, so that a channel
 * of noise, which pulls both ways, comes to little.  One without a place, such as the
 * absence of a pattern, covers all of its channel, but has no say in the stretch.
 */
#include "model/merge_evidence.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"

/* A reason names the further channels that at least this share of its weight reads too. */
#define COMMON_SHARE 0.8

/* One channel of a witness.  The heaviest point is always at the start of some span. */
typedef struct Span
{
	int32_t witness;
	int32_t channel; /* -1 if it has none */
	int32_t first;
	int32_t last;

	/* In sorted order, it covers the first steps of the spans from one place to before another. */
	int32_t covers_from;
	int32_t covers_to;
	double cover; /* the weight of the unmerged witnesses that cover its first step */
} Span;

typedef struct Merger
{
	const Witness *witnesses;
	bool *merged;
	Span *spans; /* sorted by channel and first step; merged ones are dropped */
	int32_t n_spans;
	double *changes;         /* of the cover, from each place in the sorted order to the next */
	const Witness **members; /* of the reason in hand */
	int32_t n_members;
} Merger;

static int
by_channel_and_start(const void *a, const void *b)
{
	const Span *x = a;
	const Span *y = b;

	if (x->channel != y->channel)
		return x->channel - y->channel;
	return x->first != y->first ? (x->first > y->first) - (x->first < y->first)
	                            : x->witness - y->witness;
}

/* How many spans start on an earlier channel, or on this one no later than the step. */
static int32_t
count_started(const Merger *merger, int32_t channel, int32_t step)
{
	int32_t low = 0;

	for (int32_t high = merger->n_spans; low < high;)
	{
		const int32_t middle = (low + high) / 2;
		const Span *span = &merger->spans[middle];

		if (span->channel < channel || (span->channel == channel && span->first <= step))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static Merger
start_merger(const Witness *witnesses, int32_t count)
{
	Merger merger = {.witnesses = witnesses,
	                 .merged = NEW_ZEROS(count, bool),
	                 .spans = NEW_ARRAY((size_t) count * MAX_EVIDENCE_CHANNELS, Span),
	                 .members = NEW_ARRAY(count, const Witness *)};

	for (int32_t w = 0; w < count; w++)
	{
		const Evidence *evidence = &witnesses[w].evidence;

		for (int32_t c = 0; c < GREATER(evidence->n_channels, 1); c++)
			merger.spans[merger.n_spans++] =
			    (Span){w, evidence->n_channels > 0 ? evidence->channels[c] : -1, evidence->first,
			           evidence->first < 0 ? INT32_MAX : evidence->last};
	}
	qsort(merger.spans, merger.n_spans, sizeof(Span), by_channel_and_start);
	for (Span *span = merger.spans; span < merger.spans + merger.n_spans; span++)
	{
		span->covers_from = count_started(&merger, span->channel, span->first - 1);
		span->covers_to = count_started(&merger, span->channel, span->last);
	}
	merger.changes = NEW_ARRAY(merger.n_spans + 1, double);
	return merger;
}

/* Drops the spans of the merged witnesses, and finds the cover of the others by a running sum. */
static void
update_covers(Merger *merger, int32_t n_places)
{
	double *changes = memset(merger->changes, 0, (n_places + 1) * sizeof(double));
	int32_t n_kept = 0;
	int32_t place = 0;
	double cover = 0;

	for (const Span *span = merger->spans; span < merger->spans + merger->n_spans; span++)
		if (!merger->merged[span->witness])
		{
			changes[span->covers_from] += merger->witnesses[span->witness].weight;
			changes[span->covers_to] -= merger->witnesses[span->witness].weight;
			merger->spans[n_kept++] = *span;
		}
	merger->n_spans = n_kept;
	for (Span *span = merger->spans; span < merger->spans + n_kept; span++)
	{
		while (place <= span->covers_from)
			cover += changes[place++];
		span->cover = cover;
	}
}

/* The span whose first step has the strongest cover, or NULL if none has any. */
static const Span *
heaviest_point(const Merger *merger, bool either_way)
{
	const Span *best = NULL;
	double strongest = 0;

	for (const Span *span = merger->spans; span < merger->spans + merger->n_spans; span++)
		if (evidence_strength(span->cover, either_way) > strongest &&
		    span->cover * merger->witnesses[span->witness].weight > 0)
		{
			strongest = evidence_strength(span->cover, either_way);
			best = span;
		}
	return best;
}

static void
add_member(Merger *merger, const Span *span)
{
	if (!merger->merged[span->witness])
		merger->members[merger->n_members++] = &merger->witnesses[span->witness];
	merger->merged[span->witness] = true;
}

/* The weight of a member, if it pulls the way of sign. */
static double
support(const Witness *member, double sign)
{
	return GREATER(sign * member->weight, 0);
}

/* The weighted median of the members' last steps, or of their first ones; -1 if they have none. */
static int32_t
median_step(const Merger *merger, double sign, bool last)
{
	double *steps = NEW_ARRAY(merger->n_members, double);
	double left = 0;
	int32_t i = 0;

	for (int32_t m = 0; m < merger->n_members; m++)
	{
		steps[m] = last ? merger->members[m]->evidence.last : merger->members[m]->evidence.first;
		left += steps[m] < 0 ? 0 : support(merger->members[m], sign) / 2;
	}
	if (left == 0)
		return -1;

	const int32_t *order = order_descending(steps, merger->n_members);

	for (; i + 1 < merger->n_members; i++)
		if ((left -= support(merger->members[order[i]], sign)) <= 0)
			break;
	return (int32_t) steps[order[i]];
}

/* The weight of the members that read a channel and pull the way of sign. */
static double
channel_support(const Merger *merger, double sign, int32_t channel)
{
	double sum = 0;

	for (int32_t m = 0; m < merger->n_members; m++)
		for (int32_t c = 0; c < merger->members[m]->evidence.n_channels; c++)
			if (merger->members[m]->evidence.channels[c] == channel)
				sum += support(merger->members[m], sign);
	return sum;
}

static Evidence
merge_at(Merger *merger, const Span *point)
{
	const Span *end = merger->spans + merger->n_spans;
	const double sign = copysign(1, point->cover);
	const Evidence *strongest = &merger->witnesses[point->witness].evidence;
	Evidence reason = {0};

	merger->n_members = 0;
	for (const Span *span = merger->spans; span < end; span++)
		if (span->channel == point->channel && span->first <= point->first &&
		    span->last >= point->first)
			add_member(merger, span);
	reason.first = median_step(merger, sign, false);
	reason.last = median_step(merger, sign, true);
	for (const Span *span = merger->spans; span < end; span++)
	{
		const int32_t middle = (int32_t) (((int64_t) span->first + span->last) / 2);

		if (span->channel == point->channel && middle >= reason.first && middle <= reason.last)
			add_member(merger, span);
	}
	for (int32_t m = 0; m < merger->n_members; m++)
	{
		reason.contribution += merger->members[m]->weight;
		if (sign * merger->members[m]->evidence.contribution > sign * strongest->contribution)
			strongest = &merger->members[m]->evidence;
	}
	reason.feature = strongest->feature;
	reason.beyond_values = strongest->beyond_values;
	if (point->channel >= 0)
		evidence_add_channel(&reason, point->channel);
	for (int32_t c = 0; c < strongest->n_channels; c++)
		if (strongest->channels[c] != point->channel &&
		    channel_support(merger, sign, strongest->channels[c]) >=
		        COMMON_SHARE * channel_support(merger, sign, point->channel))
			evidence_add_channel(&reason, strongest->channels[c]);
	return reason;
}

void
merge_evidence(const Witness *witnesses, int32_t count, Reasons *reasons)
{
	Merger merger = start_merger(witnesses, count);
	const int32_t n_places = merger.n_spans;

	update_covers(&merger, n_places);
	for (const Span *point; (point = heaviest_point(&merger, reasons->either_way)) != NULL;)
	{
		const Evidence reason = merge_at(&merger, point);

		if (evidence_strength(reason.contribution, reasons->either_way) > 0)
			reasons_add(reasons, &reason);
		update_covers(&merger, n_places);
	}
}
