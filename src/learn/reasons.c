/*
 * reasons.c
 *	  Finds the stretches in which evidence gathers, and keeps the strongest.
 *
 * A channel's first stretch is that of the greatest sum, by Kadane's algorithm, and the steps on
 * either side of it are searched in the same way.
 */
#include "learn/reasons.h"

#include "base/numbers.h"
#include "base/parallel.h"

/* A channel has its first stretch, and one on either side. */
#define SEARCH_DEPTH 2

/* A reason's steps leave out the margins in which evidence is under this share of its density. */
#define MARGIN_DENSITY 0.5

typedef struct SummedStretch
{
	int32_t first;
	int32_t end;
	double sum;
} SummedStretch;

void
reasons_add(Reasons *reasons, const Evidence *reason)
{
	const double strength = evidence_strength(reason->contribution, reasons->either_way);
	int32_t at = reasons->count;

	reasons->total += strength;
	reasons->count = LESSER(reasons->count + 1, MAX_EVIDENCE);
	for (; at > 0 && strength > fabs(reasons->strongest[at - 1].contribution); at--)
		if (at < MAX_EVIDENCE)
			reasons->strongest[at] = reasons->strongest[at - 1];
	if (at < MAX_EVIDENCE)
		reasons->strongest[at] = *reason;
}

/* The part of some steps with the greatest sum of sign * evidence - cost; empty if none has any. */
static SummedStretch
greatest_stretch(const double *sums, SummedStretch within, double sign, double cost)
{
	SummedStretch best = {within.first, within.first, 0};
	int32_t first = within.first;

	for (int32_t end = first + 1; end <= within.end; end++)
	{
		const double sum = sign * (sums[end] - sums[first]) - cost * (end - first);

		if (sum > best.sum)
			best = (SummedStretch){first, end, sum};
		first = sum > 0 ? first : end;
		check_cancel_at(end);
	}
	return best;
}

static void
add_stretches_within(Reasons *reasons, Evidence *reason, const double *sums, SummedStretch within,
                     int32_t depth)
{
	const SummedStretch rising = greatest_stretch(sums, within, 1, 0);
	const SummedStretch falling =
	    reasons->either_way ? greatest_stretch(sums, within, -1, 0) : (SummedStretch){0};
	const double sign = falling.sum > rising.sum ? -1 : 1;
	const SummedStretch found = sign < 0 ? falling : rising;

	if (found.sum == 0)
		return;

	const SummedStretch core =
	    greatest_stretch(sums, found, sign, MARGIN_DENSITY * found.sum / (found.end - found.first));

	reason->first = core.first;
	reason->last = GREATER(core.end - 1, core.first);
	reason->contribution = sign * found.sum;
	reasons_add(reasons, reason);
	if (depth == 1)
		return;
	add_stretches_within(reasons, reason, sums, (SummedStretch){within.first, found.first},
	                     depth - 1);
	add_stretches_within(reasons, reason, sums, (SummedStretch){found.end, within.end}, depth - 1);
}

void
reasons_add_stretches(Reasons *reasons, Evidence source, const double *sums, int32_t length)
{
	add_stretches_within(reasons, &source, sums, (SummedStretch){0, length}, SEARCH_DEPTH);
}

void
evidence_narrow_to_extreme(Evidence *evidence, const Sample *sample, float sign)
{
	const float *values = sample_channel(sample, evidence->channels[0]);
	const int32_t first = evidence->first;
	const int32_t last = evidence->last;
	int32_t extreme = first;
	double sum = 0;

	for (int32_t step = first; step <= last; step++)
	{
		sum += values[step];
		extreme = sign * values[step] > sign * values[extreme] ? step : extreme;
		check_cancel_at(step);
	}

	const double mean = sum / (last - first + 1);

	evidence->first = evidence->last = extreme;
	while (evidence->first > first && sign * (values[evidence->first - 1] - mean) >= 0)
		evidence->first--;
	while (evidence->last < last && sign * (values[evidence->last + 1] - mean) >= 0)
		evidence->last++;
}
