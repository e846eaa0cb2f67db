/*
 * shapes.c
 *	  Finds changes of shape by binary segmentation of the score profile.
 *
 * A split holds if its score is above what chance gives to so few windows, and above the score that
 * its two sides have within themselves: a signal that drifts can be told apart at any split, but
 * one that changes, only there.  A state that recurs has neighbours on both sides of a split,
 * so overlapping tiles of several lengths are searched, as in seeded binary segmentation.  No
 * profile is longer than the longest tile, which keeps the work linear in the steps.
 */
#include "segment/shapes.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "segment/profile.h"

/* Lengths in windows. */
#define LONGEST_TILE 256
#define SHORTEST_TILE 24
#define SHORTEST_SIDE 4

/* The weights in needed_score(), chosen on the TSSB and UTSA benchmarks. */
#define CHANCE_WEIGHT 0.75
#define DRIFT_WEIGHT 1.25
#define CHOICE_WEIGHT 0.1
#define LENGTH_WEIGHT 0.04
#define NEUTRAL_LENGTH 200

/* A candidate needs this share of the evidence, by a coarser profile that ignores drift. */
#define PROPOSAL_EVIDENCE 0.8

/* Scores near the ends are noisy, so splits are ranked by their score less this share of chance. */
#define END_DISCOUNT 0.3

/* A window is typical once it has lost all but this share of the atypicality of a single step. */
#define ATYPICAL_SHARE 0.11
#define SHORTEST_WINDOW 10
#define LONGEST_WINDOW 100
#define N_SAMPLES 256

/* The distance of windows' mean, deviation and range from the channel's, over sqrt(size). */
static double
atypicality(const double *values, int64_t length, int64_t size, double range)
{
	double total = 0;

	for (int64_t sample = 0; sample < N_SAMPLES; sample++)
	{
		const double *window = values + (length - size) * sample / (N_SAMPLES - 1);
		double sum = 0, squares = 0, low = window[0], high = window[0];

		for (int64_t i = 0; i < size; i++)
		{
			sum += window[i];
			squares += window[i] * window[i];
			low = LESSER(low, window[i]);
			high = GREATER(high, window[i]);
		}

		const double mean = sum / (double) size;
		const double narrower = 1 - sqrt(fmax(squares / (double) size - mean * mean, 0));
		const double shorter = range - (high - low);

		total += sqrt(mean * mean + narrower * narrower + shorter * shorter);
	}
	return total / sqrt((double) size);
}

/* This is SuSS, from the paper on ClaSP, averaged over the channels. */
int64_t
shapes_window(const SegmentTrack *track)
{
	int64_t total = 0;

	for (int32_t c = 0; c < track->n_channels; c++)
	{
		const double *values = track_channel(track, c);
		int64_t low = SHORTEST_WINDOW, high = LESSER(LONGEST_WINDOW, track->length);
		double least = 0, most = 0;

		check_cancel();
		for (int64_t i = 0; i < track->length; i++)
		{
			least = LESSER(least, values[i]);
			most = GREATER(most, values[i]);
		}

		const double enough = ATYPICAL_SHARE * atypicality(values, track->length, 1, most - least);

		while (low < high)
		{
			const int64_t size = (low + high) / 2;

			if (atypicality(values, track->length, size, most - least) > enough)
				low = size + 1;
			else
				high = size;
		}
		total += low;
	}
	return total / track->n_channels;
}

/* By chance, the score of a split varies in proportion to this. */
static double
chance_of(const Shapes *shapes, int64_t first, int64_t step, int64_t end)
{
	return sqrt((double) shapes->window / (double) (step - first) +
	            (double) shapes->window / (double) (end - step));
}

/*
 * The score at which a split holds.  It rises as the steps tested are a smaller part of those that
 * they were chosen from, and as the series is longer.
 */
static double
needed_score(const Shapes *shapes, int64_t first, int64_t step, int64_t end, double drift)
{
	const double seen = (double) LESSER(shapes->track->length, LONGEST_TILE * shapes->window);

	return CHANCE_WEIGHT * chance_of(shapes, first, step, end) + DRIFT_WEIGHT * fmax(drift, 0) +
	       CHOICE_WEIGHT * log(seen / (double) (end - first)) +
	       LENGTH_WEIGHT * log(seen / (double) (NEUTRAL_LENGTH * shapes->window));
}

/* The best of the splits from low to high, as a candidate or else fully tested. */
static Change
best_split(const Shapes *shapes, int64_t first, int64_t end, int64_t low, int64_t high,
           bool as_candidate)
{
	const int64_t side = SHORTEST_SIDE * shapes->window;
	ScoreProfile profile;
	int32_t best = 0;
	double highest = -INFINITY;

	if (end - first < 2 * side)
		return NO_CHANGE;
	score_profile(shapes->track, first, end, shapes->window, MAX_QUERIES / (as_candidate ? 2 : 1),
	              &profile);
	for (int32_t split = 1; split < profile.count; split++)
	{
		const int64_t step = first + split * profile.stride;
		const double sure =
		    profile.scores[split] - END_DISCOUNT * chance_of(shapes, first, step, end);

		if (step + profile.stride > low && step <= high && step - first >= side &&
		    end - step >= side && sure > highest)
		{
			highest = sure;
			best = split;
		}
	}
	if (best == 0)
		return NO_CHANGE;

	const int64_t step = first + best * profile.stride;
	const double score = fmax(profile.scores[best], 0);
	const double drift = as_candidate ? 0 : profile_drift(&profile, best);

	return (Change){step, score / needed_score(shapes, first, step, end, drift), score};
}

/* Tests the best split within the longest tile around near, or if exact, the split at near. */
static Change
split_around(const Shapes *shapes, int64_t first, int64_t end, int64_t near, bool exact)
{
	const int64_t count = LESSER(end - first, LONGEST_TILE * shapes->window);
	const int64_t start = CLAMP(near - count / 2, first, end - count);

	return best_split(shapes, start, start + count, exact ? near : first, exact ? near : end,
	                  false);
}

Change
shapes_test(const Shapes *shapes, int64_t first, int64_t step, int64_t end)
{
	return split_around(shapes, first, end, step, true);
}

static Change
test_between(const void *arg, int64_t first, int64_t end, int64_t near)
{
	return split_around(arg, first, end, near, false);
}

/* Proposes the best split if it comes near to holding, and then those of its two sides. */
static Change
propose(const Shapes *shapes, int64_t first, int64_t end, Changes *proposals)
{
	const Change change = best_split(shapes, first, end, first, end, true);

	if (proposals != NULL && change.evidence >= PROPOSAL_EVIDENCE)
	{
		changes_add(proposals, change);
		propose(shapes, first, change.step, proposals);
		propose(shapes, change.step, end, proposals);
	}
	return change;
}

/* The best split of any tile of the given length.  Each overlaps the next by a third or more. */
static Change
scan_tiles(const Shapes *shapes, int64_t first, int64_t end, int64_t tile, Changes *proposals)
{
	const int64_t spare = GREATER(end - first - tile, 0);
	const int64_t n_moves = ceil_div(spare, tile * 2 / 3);
	Change best = NO_CHANGE;

	for (int64_t move = 0; move <= n_moves; move++)
	{
		const int64_t start = first + spare * move / GREATER(n_moves, 1);
		const Change change = propose(shapes, start, LESSER(start + tile, end), proposals);

		best = change.evidence > best.evidence ? change : best;
	}
	return best;
}

Change
shapes_best(const Shapes *shapes, int64_t first, int64_t end)
{
	return scan_tiles(shapes, first, end, LONGEST_TILE * shapes->window, NULL);
}

void
shapes_find(const Shapes *shapes, Changes *changes)
{
	for (int64_t tile = LONGEST_TILE; tile >= SHORTEST_TILE; tile /= 3)
	{
		Changes proposals = {0};

		for (int64_t i = 0; i <= changes->count; i++)
		{
			const int64_t first = changes_bound(changes, i), end = changes_bound(changes, i + 1);

			if (tile == LONGEST_TILE || end - first > tile * shapes->window)
				scan_tiles(shapes, first, end, tile * shapes->window, &proposals);
		}
		for (int64_t i = 0; i < proposals.count; i++)
			changes_add(changes, proposals.items[i]);
		changes_sort(changes);
	}
	changes_settle(changes, test_between, shapes);
}
