/*
 * intervals.c
 *	  The mean and some quantiles of a signal, of each half, of each quarter and so on.
 *
 * The intervals are the very runs that a merge sort passes through, so one sort serves them all.
 * Short signals are sorted side by side, in the lanes of vectors, and long ones one at a time.
 */
#include "methods/features/intervals.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "methods/features/sort_kernels.h"

/* A bitonic sort's work per step grows faster with the length, so it needs more lanes to pay. */
#define SHORT_LENGTH 256
#define MAX_LANE_LENGTH 4096
#define MIN_LANES_BEYOND_SHORT 3

#define INSERTION_SORT_LENGTH 8

int32_t
quantiles_at(const Intervals *intervals, int32_t level)
{
	return GREATER(intervals->n_quantiles >> level, MIN_QUANTILES);
}

int32_t
intervals_lay_out(Intervals *intervals)
{
	for (int32_t level = 0; level < intervals->depth; level++)
		intervals->level_starts[level + 1] =
		    intervals->level_starts[level] + ((quantiles_at(intervals, level) + 1) << level);
	return intervals->level_starts[intervals->depth];
}

size_t
intervals_scratch_size(int32_t length)
{
	return sizeof(float) * GREATER(2 * length, MAX_LANES * LESSER(length, MAX_LANE_LENGTH));
}

/* Signals that are being sorted.  Step i of lane s is at i * width + s. */
typedef struct Sorting
{
	const Intervals *intervals;
	int32_t n_lanes;
	int64_t width;
	float *features;
	int64_t stride;
} Sorting;

/* The mean, then evenly spaced quantiles from the least value to the greatest. */
static void
summarize(const Sorting *sorting, int32_t level, int64_t index, const float *sorted, int32_t length,
          const double *sums)
{
	const int32_t n_quantiles = quantiles_at(sorting->intervals, level);
	const double spacing = (length - 1.0) / (n_quantiles - 1);
	float *features =
	    sorting->features + sorting->intervals->level_starts[level] + index * (n_quantiles + 1);

	for (int32_t lane = 0; lane < sorting->n_lanes; lane++)
		features[lane * sorting->stride] = (float) (sums[lane] / length);
	for (int32_t q = 0; q < n_quantiles; q++)
	{
		const int32_t rank = LESSER((int32_t) (q * spacing), length - 1);
		const float share = (float) (q * spacing - rank);
		const float *below = sorted + rank * sorting->width;
		const float *above = sorted + LESSER(rank + 1, length - 1) * sorting->width;

		for (int32_t lane = 0; lane < sorting->n_lanes; lane++)
			features[lane * sorting->stride + q + 1] =
			    below[lane] + share * (above[lane] - below[lane]);
	}
}

/* An interval of one step is both of its own halves, so a short series still has every feature. */
static void
sort_lanes(const Sorting *sorting, int32_t level, int64_t index, float *steps, int32_t length,
           double *sums)
{
	const int32_t half = length / 2;

	if (level + 1 == sorting->intervals->depth)
	{
		memset(sums, 0, MAX_LANES * sizeof(double));
		for (int64_t i = 0; i < length; i++)
			for (int32_t lane = 0; lane < MAX_LANES; lane++)
				sums[lane] += steps[i * MAX_LANES + lane];
		sort_kernels()->sort(steps, length, sorting->n_lanes);
	}
	else
	{
		double first_sums[MAX_LANES];

		sort_lanes(sorting, level + 1, 2 * index, steps, GREATER(half, 1), first_sums);
		sort_lanes(sorting, level + 1, 2 * index + 1, steps + (int64_t) half * MAX_LANES,
		           length - half, sums);
		for (int32_t lane = 0; lane < MAX_LANES && half > 0; lane++)
			sums[lane] += first_sums[lane];
		sort_kernels()->merge(steps, length, sorting->n_lanes);
	}
	summarize(sorting, level, index, steps, length, sums);
}

/* Works from both ends at once, which halves the chain of steps that wait for each other. */
static void
merge_halves(const float *from, int32_t length, float *to)
{
	const int32_t half = length / 2;
	int32_t left = 0;
	int32_t right = half;
	int32_t left_end = half - 1;
	int32_t right_end = length - 1;

	for (int32_t i = 0; i < half; i++)
	{
		const bool from_right = from[right] < from[left];
		const bool from_left_end = from[right_end] < from[left_end];

		to[i] = LESSER(from[right], from[left]);
		to[length - 1 - i] = GREATER(from[left_end], from[right_end]);
		right += from_right;
		left += !from_right;
		left_end -= from_left_end;
		right_end -= !from_left_end;
	}
	if (length % 2 == 1)
		to[half] = from[left <= left_end ? left : right];
}

/* Sorts an interval of one signal, and returns its sum.  Both arrays start with its values. */
static double
sort_alone(const Sorting *sorting, int32_t level, int64_t index, float *sorted, float *spare,
           int32_t length)
{
	const int32_t half = length / 2;
	double sum = 0;

	if (length > CANCEL_PERIOD)
		check_cancel();
	if (level + 1 < sorting->intervals->depth || length > INSERTION_SORT_LENGTH)
	{
		sum = sort_alone(sorting, level + 1, 2 * index, spare, sorted, half) +
		      sort_alone(sorting, level + 1, 2 * index + 1, spare + half, sorted + half,
		                 length - half);
		merge_halves(spare, length, sorted);
	}
	else
		for (int32_t i = 0; i < length; i++)
		{
			sum += sorted[i];
			insert_ascending(sorted, i, sorted[i]);
		}
	if (level < sorting->intervals->depth)
		summarize(sorting, level, index, sorted, length, &sum);
	return sum;
}

static void
read_signal(const Signals *signals, int32_t signal, int32_t length, int64_t width, float *steps)
{
	const float *x = signals->values[signal];
	const float *next = x + (signals->length > 1);

	for (int64_t i = 0; i < length; i++)
		steps[i * width] = signals->differences ? next[i] - x[i] : x[i];
}

void
summarize_intervals(const Intervals *intervals, const Signals *signals, void *scratch)
{
	const int32_t length = GREATER(signals->length - signals->differences, 1);
	float *steps = scratch;

	if (length <= (signals->count < MIN_LANES_BEYOND_SHORT ? SHORT_LENGTH : MAX_LANE_LENGTH))
	{
		const Sorting sorting = {intervals, signals->count, MAX_LANES, signals->features,
		                         signals->stride};
		double sums[MAX_LANES];

		check_cancel();
		memset(steps, 0, sizeof(float) * MAX_LANES * length);
		for (int32_t signal = 0; signal < signals->count; signal++)
			read_signal(signals, signal, length, MAX_LANES, steps + signal);
		sort_lanes(&sorting, 0, 0, steps, length, sums);
		return;
	}
	for (int32_t signal = 0; signal < signals->count; signal++)
	{
		const Sorting sorting = {intervals, 1, 1, signals->features + signal * signals->stride};

		check_cancel();
		read_signal(signals, signal, length, 1, steps);
		mem_copy_to(steps + length, steps, length * sizeof(float));
		sort_alone(&sorting, 0, 0, steps, steps + length, length);
	}
}
