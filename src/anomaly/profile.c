/*
 * profile.c
 *	  Scores every step of a recording, and keeps the alarms near their cause.
 *
 * A fault raises every window that touches it, and so the scores of healthy steps up to the longest
 * window away.  The alarms are therefore scored again by the short windows alone, which place a
 * fault well.  An alarm is only inherited if those see nothing at it, but something far higher
 * under the shortest windows that raise it.  A fault that only long windows see keeps its alarms.
 *
 * This needs no readings after the step, so it also holds at the newest end of a series.
 */
#include "anomaly/curves.h"

#include "base/memory.h"
#include "base/parallel.h"

/* Windows up to this size are short.  Still shorter ones see only parts of many a fault. */
#define SHORT_WINDOW 64

/* Steps that lie no farther apart than the shortest window are not told apart. */
#define NEARBY MIN_WINDOW

/* A step explains an alarm if it scores so many times as high. */
#define CAUSE_FACTOR 2

/* An inherited score s becomes 1 - INHERITED_MARGIN / s, which is no alarm and keeps its order. */
#define INHERITED_MARGIN 0.01F

/* The steps above 1, in order.  Leaving windows out never raises a score, so no others matter. */
typedef struct Alarms
{
	int32_t count;
	int32_t *steps;
} Alarms;

static int32_t
longest_window(const Detector *detector)
{
	int32_t longest = MIN_WINDOW;

	for (int32_t c = 0; c < detector->n_channels; c++)
		for (int32_t s = 0; s < detector->channels[c].n_sizes; s++)
			longest = GREATER(longest, detector->channels[c].windows[s].size);
	return longest;
}

int32_t
detector_reach(const Detector *detector)
{
	/* The windows over a step's cell, of which none may have been moved in from an end. */
	const int32_t longest = longest_window(detector);
	int32_t reach = longest;

	/* A run may have lost every other reading. */
	for (int32_t c = 0; c < detector->n_channels; c++)
		for (RunKind kind = 0; kind < N_RUN_KINDS; kind++)
			reach = GREATER(reach, 2 * MAX_RUN_SCORE * detector->channels[c].runs.steps[kind]);

	/* An alarm is compared with the steps up to a window away, which have that reach themselves. */
	return reach + longest;
}

static Alarms
alarms_of(const float *scores, int32_t length)
{
	Alarms alarms = {0, NEW_ARRAY(length, int32_t)};

	for (int32_t step = 0; step < length; step++)
		if (scores[step] > 1)
			alarms.steps[alarms.count++] = step;
	return alarms;
}

/* Fills in the scores that the alarms have by the windows up to a size. */
static void
score_alarms(Curves curves, int32_t max_size, Alarms alarms, float *scores)
{
	curves.max_size = max_size;
	for (int32_t first = 0, i = 0; i < alarms.count; i++)
		if (i + 1 == alarms.count || alarms.steps[i + 1] != alarms.steps[i] + 1)
		{
			curves_score(&curves, alarms.steps[first], alarms.steps[i] + 1, scores, NULL);
			first = i + 1;
		}
}

/* For each alarm, the highest score of those that are at most reach steps away. */
static float *
highest_within(Alarms alarms, const float *scores, int32_t reach)
{
	float *highest = NEW_ARRAY(alarms.count, float);

	/* From head to tail, the steps in reach that score higher than all later ones in reach. */
	int32_t *peaks = NEW_ARRAY(alarms.count, int32_t);
	int32_t head = 0;
	int32_t tail = 0;

	for (int32_t i = 0, next = 0; i < alarms.count; i++)
	{
		for (; next < alarms.count && alarms.steps[next] - alarms.steps[i] <= reach; next++)
		{
			while (tail > head && scores[peaks[tail - 1]] <= scores[alarms.steps[next]])
				tail--;
			peaks[tail++] = alarms.steps[next];
		}
		while (alarms.steps[i] - peaks[head] > reach)
			head++;
		highest[i] = scores[peaks[head]];
		check_cancel_at(i);
	}
	mem_free(peaks);
	return highest;
}

/* A run is a fault of known extent, whose score says nothing of what it does to the windows. */
static void
mark_runs(const Curves *curves, Alarms alarms, float *scores)
{
	for (int32_t c = 0; c < curves->detector->n_channels; c++)
	{
		const float *runs = curves->channels[c].runs;

		for (int32_t i = 0; runs != NULL && i < alarms.count; i++)
			if (runs[alarms.steps[i]] > 0)
				scores[alarms.steps[i]] = INFINITY;
		check_cancel();
	}
}

/* Halves the size of the windows, and judges each alarm at the last size at which it is one. */
static void
lower_inherited(const Curves *curves, float *scores)
{
	const int32_t length = curves->stretch->length;
	const int32_t longest = longest_window(curves->detector);
	float *by_short = NEW_ARRAY(length, float);
	float *by_half = NEW_ARRAY(length, float);
	Alarms alarms = alarms_of(scores, length);

	score_alarms(*curves, SHORT_WINDOW, alarms, by_short);
	mark_runs(curves, alarms, by_short);
	for (int32_t size = MAX_WINDOW; size > SHORT_WINDOW; size /= 2)
	{
		if (size / 2 >= longest)
			continue;

		MemoryScope *scope = scope_enter();
		const float *here = highest_within(alarms, by_short, NEARBY);
		const float *cause = highest_within(alarms, by_short, LESSER(size, longest));
		int32_t n_left = 0;

		score_alarms(*curves, size / 2, alarms, by_half);
		for (int32_t i = 0; i < alarms.count; i++)
		{
			const int32_t step = alarms.steps[i];

			if (by_half[step] > 1)
				alarms.steps[n_left++] = step;
			else if (here[i] <= 1 && cause[i] > CAUSE_FACTOR * scores[step])
				scores[step] = 1 - INHERITED_MARGIN / scores[step];
		}
		alarms.count = n_left;
		scope_leave(scope);
	}
}

float *
detector_profile(const Detector *detector, const Recording *recording)
{
	float *scores = NEW_ARRAY(recording->length, float);

	for (int32_t i = 0; i < recording->n_stretches; i++)
	{
		const Stretch *stretch = &recording->stretches[i];
		MemoryScope *scope = scope_enter();
		const Curves curves = curves_of(detector, stretch);

		curves_score(&curves, 0, stretch->length, scores + stretch->first, NULL);
		lower_inherited(&curves, scores + stretch->first);
		scope_leave(scope);
	}
	return scores;
}
