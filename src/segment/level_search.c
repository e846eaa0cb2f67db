/*
 * level_search.c
 *	  Finds the shifts of mean or variance.
 *
 * The Gaussian likelihood, which is the cost that PELT minimises, proposes and places them, and
 * levels.c decides which hold.  The edges of a pattern that repeats, such as a square wave, are
 * told from changes by the autocorrelation around them.
 */
#include "base/array_kernels.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "segment/levels.h"

/* One side of a change is tested on at most this many times the steps of the other. */
#define REACH 32

#define ALL_CHANNELS (-1)

/* A search for the best place tries this many at a time, and then looks closer. */
#define N_PLACES 64

/*
 * A pattern has at least N_CYCLES cycles and the autocorrelation LEAST_REPEAT.  It is sought in
 * N_VIEWS stretches around a change, each twice as long as the last and averaged to N_BINS values.
 */
#define N_CYCLES 4
#define N_BINS 256
#define N_VIEWS 4
#define LEAST_REPEAT 0.3

/* Minus twice the log likelihood of one Gaussian for each channel, but for a constant. */
static double
cost(const Levels *levels, int32_t channel, int64_t first, int64_t end)
{
	double sum = 0;

	if (channel != ALL_CHANNELS)
		return log(levels_moments(levels, channel, first, end).variance) * (double) (end - first);
	for (int32_t c = 0; c < levels->track->n_channels; c++)
		sum += log(levels_moments(levels, c, first, end).variance);
	return sum * (double) (end - first);
}

static double
gain(const Levels *levels, int64_t first, int64_t step, int64_t end)
{
	return cost(levels, ALL_CHANNELS, first, end) - cost(levels, ALL_CHANNELS, first, step) -
	       cost(levels, ALL_CHANNELS, step, end);
}

static int64_t
likeliest_step(const Levels *levels, int32_t channel, int64_t first, int64_t end)
{
	int64_t low = first + SHORTEST_SEGMENT, high = end - SHORTEST_SEGMENT;
	int64_t best = low;
	double least = INFINITY;

	for (int64_t stride = 0; stride != 1;)
	{
		stride = (high - low) / N_PLACES + 1;
		for (int64_t step = low; step <= high; step += stride)
		{
			const double both =
			    cost(levels, channel, first, step) + cost(levels, channel, step, end);

			best = both < least ? step : best;
			least = fmin(both, least);
		}
		low = GREATER(low, best - 2 * stride);
		high = LESSER(high, best + 2 * stride);
	}
	return best;
}

/*
 * A smooth channel that drifts can dominate the likelihood and hide another's shift.  So the place
 * that is best for all channels competes with that of the channel whose own test is strongest, if
 * that holds by itself twice over.
 */
Change
levels_best(const Levels *levels, int64_t first, int64_t end)
{
	if (end - first < 2 * SHORTEST_SEGMENT)
		return NO_CHANGE;

	const Change joint =
	    levels_test(levels, first, likeliest_step(levels, ALL_CHANNELS, first, end), end);
	int64_t best = joint.step;
	double strongest = 2 * levels->threshold;

	for (int32_t c = 0; c < levels->track->n_channels && levels->track->n_channels > 1; c++)
	{
		const int64_t step = likeliest_step(levels, c, first, end);
		const double statistic = levels_statistic(levels, c, first, step, end);

		best = statistic > strongest ? step : best;
		strongest = fmax(statistic, strongest);
	}

	const Change single = best == joint.step ? joint : levels_test(levels, first, best, end);

	return single.evidence > joint.evidence ? single : joint;
}

/* Proposes the peaks of the gain between two windows of the given width that slide along. */
static void
propose(const Levels *levels, int64_t width, Changes *changes)
{
	const int64_t length = levels->track->length;
	const double least = levels->threshold / 2 + 2 * levels->track->n_channels;
	int64_t peak = -1;
	double height = least;

	for (int64_t step = width / 2, turn = 0; step <= length - width / 2; step += width / 4)
	{
		const double here =
		    gain(levels, GREATER(step - width, 0), step, LESSER(step + width, length));

		check_cancel_every(turn++, 1024);
		if (peak >= 0 && step - peak >= width)
		{
			changes_add(changes, (Change){.step = peak});
			peak = -1;
			height = least;
		}
		if (here > height)
		{
			peak = step;
			height = here;
		}
	}
	if (peak >= 0)
		changes_add(changes, (Change){.step = peak});
}

/*
 * Whether the means, or else the deviations, of a channel repeat over the given steps: their
 * autocorrelation turns negative and then comes back.
 */
static bool
repeats(const Levels *levels, int32_t channel, int64_t first, int64_t count, bool deviations)
{
	const int32_t n = (int32_t) LESSER(N_BINS, count / (deviations ? 4 : 1));
	float bins[N_BINS] = {0};
	double mean = 0;
	float energy, product;
	bool turned = false;

	for (int32_t i = 0; i < n; i++)
	{
		const Moments bin =
		    levels_moments(levels, channel, first + count * i / n, first + count * (i + 1) / n);

		bins[i] = (float) (deviations ? sqrt(bin.variance) : bin.mean);
		mean += bins[i] / (double) n;
	}
	for (int32_t i = 0; i < n; i++)
		bins[i] -= (float) mean;
	array_kernels()->dots(bins, 1, bins, n, &energy);
	for (int32_t lag = 1; lag <= n / N_CYCLES; lag++)
	{
		array_kernels()->dots(bins, 1, bins + lag, n - lag, &product);
		turned |= product < 0;
		if (turned && product > (LEAST_REPEAT + 1.5 / sqrt(n)) * energy)
			return true;
	}
	return false;
}

/* Whether a change is an edge of a pattern, in the channel and the moment that it shifts most. */
static bool
is_in_pattern(const Levels *levels, int64_t first, int64_t step, int64_t end)
{
	const int64_t length = levels->track->length;
	int32_t channel = 0;
	bool deviations = false;
	double most = -1;

	for (int32_t c = 0; c < levels->track->n_channels; c++)
	{
		const Moments a = levels_moments(levels, c, first, step),
		              b = levels_moments(levels, c, step, end);
		const double shift = fabs(a.mean - b.mean);
		const double widening = fabs(sqrt(a.variance) - sqrt(b.variance));
		const double size = fmax(shift, widening) / sqrt(a.variance + b.variance);

		if (size > most)
		{
			most = size;
			channel = c;
			deviations = widening > shift;
		}
	}
	for (int64_t view = LESSER(step - first, end - step) * 2 * N_CYCLES, turn = 0; turn < N_VIEWS;
	     view *= 2, turn++)
	{
		const int64_t count = LESSER(view, length);

		/* The pattern may go on at one side only. */
		for (int64_t side = 0; side <= 2; side++)
		{
			const int64_t start = CLAMP(step - count * (1 + 3 * side) / 8, 0, length - count);

			if (repeats(levels, channel, start, count, deviations))
				return true;
		}
		if (count == length)
			break;
	}
	return false;
}

/* A long side is cut to a multiple of the short one, so that the work follows the short one. */
static Change
test_between(const void *arg, int64_t first, int64_t end, int64_t near)
{
	const int64_t reach = REACH * GREATER(LESSER(near - first, end - near), SHORTEST_SEGMENT);
	const Change change = levels_best(arg, GREATER(first, near - reach), LESSER(end, near + reach));

	return change.evidence >= 1 && is_in_pattern(arg, first, change.step, end) ? NO_CHANGE : change;
}

/*
 * Two changes may hold on either side of one shift, each too near the other to move onto it.  This
 * puts one in the place of two wherever it explains about as much.  All are unsettled again.
 */
static void
merge_pairs(const Levels *levels, Changes *changes)
{
	const Changes old = *changes;

	changes->count = 0;
	for (int64_t i = 0; i < old.count; i++)
	{
		const int64_t first = changes_bound(changes, changes->count);
		const int64_t left = old.items[i].step, right = changes_bound(&old, i + 2);
		int64_t step = left;

		check_cancel();
		if (i + 1 < old.count && right - left < 2 * SHORTEST_SEGMENT)
		{
			const int64_t end = changes_bound(&old, i + 3);
			const int64_t single = likeliest_step(levels, ALL_CHANNELS, first, end);

			if (gain(levels, first, single, end) + levels->threshold >
			    gain(levels, first, left, end) + gain(levels, left, right, end))
			{
				step = single;
				i++;
			}
		}
		changes->items[changes->count++] = (Change){.step = step};
	}
}

Changes
levels_find(const Levels *levels)
{
	Changes changes = {.length = levels->track->length};

	for (int64_t width = 2 * SHORTEST_SEGMENT; width <= changes.length; width *= 2)
		propose(levels, width, &changes);
	changes_settle(&changes, test_between, levels);
	merge_pairs(levels, &changes);
	changes_settle(&changes, test_between, levels);
	return changes;
}
