/*
 * threshold.c
 *	  Sets the alarm threshold from held-out scores.
 *
 * Neighbouring steps have nearly the same score, so even a long recording holds few independent
 * ones, and its own top thousandth says little about the next.  The tail is therefore extrapolated
 * from two quantiles of the bulk, as if it fell exponentially.
 */
#include "anomaly/threshold.h"

#include "anomaly/recording.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* The bulk's width is at least this share of the median, also if all scores are the same. */
#define MIN_WIDTH 0.02

/*
 * A short recording underrates what is normal.  At this length the tail is taken twice as wide, and
 * for a shorter one up to so many times.
 */
#define SHORT_RECORDING 2000.0
#define MAX_CAUTION 4

/* So many episodes, and this share of the steps, may be anomalies among healthy data. */
#define MAX_EPISODES 5
#define MAX_ANOMALOUS_SHARE 0.25

static float *
known_scores(const float *scores, int64_t count, int64_t *n_known)
{
	float *known = NEW_ARRAY(count, float);

	*n_known = 0;
	for (int64_t i = 0; i < count; i++)
		if (!isnan(scores[i]))
			known[(*n_known)++] = scores[i];
	return known;
}

double
threshold_by_bulk(const float *scores, int64_t count, double false_alarms)
{
	float *known = known_scores(scores, count, &count);
	const double median = quantile_of(known, count, 0.5);
	const double edge = quantile_of(known, count, 1 - TAIL_SHARE);
	const double decay = GREATER(edge - median, MIN_WIDTH * median) / log(0.5 / TAIL_SHARE);
	const double caution = fmin(1 + SHORT_RECORDING / (double) GREATER(count, 1), MAX_CAUTION);

	mem_free(known);
	return GREATER(edge + caution * decay * log(TAIL_SHARE / false_alarms), 1);
}

/* Sets aside the highest episode above the bound, out to where its scores are ordinary again. */
static int64_t
drop_episode(float *scores, int64_t count, double bound, double ordinary, int64_t max_steps)
{
	int64_t peak = -1;

	for (int64_t i = 0; i < count; i++)
		if (scores[i] > bound)
		{
			bound = scores[i];
			peak = i;
		}
	if (peak < 0)
		return 0;

	int64_t first = peak;
	int64_t end = peak;

	while (first > 0 && scores[first - 1] > ordinary)
		first--;
	while (end < count && scores[end] > ordinary)
		end++;
	if (end - first > max_steps)
		return 0;
	for (int64_t i = first; i < end; i++)
		scores[i] = NAN;
	return end - first;
}

double
threshold_of_healthy(float *scores, int64_t count, double false_alarms)
{
	const double bound = threshold_by_bulk(scores, count, LESSER(false_alarms, 1e-4));
	const double ordinary = threshold_by_bulk(scores, count, TAIL_SHARE);
	int64_t budget = (int64_t) (MAX_ANOMALOUS_SHARE * (double) count);

	for (int32_t i = 0; i < MAX_EPISODES; i++)
	{
		budget -= drop_episode(scores, count, bound, ordinary, budget);
		check_cancel();
	}

	const double extrapolated = threshold_by_bulk(scores, count, false_alarms);
	float *known = known_scores(scores, count, &count);
	const double seen = quantile_of(known, count, 1 - false_alarms);

	mem_free(known);
	return GREATER(extrapolated, seen);
}
