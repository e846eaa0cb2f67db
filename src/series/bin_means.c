/*
 * bin_means.c
 *	  The mean of a channel in each of a row of bins, weighted by time.
 *
 * A bin is placed at its start, and a reading stands for the time from itself to the next.  With
 * readings h apart, the mean of the line f through them over a bin from a to b + h is taken as
 *
 *		(integral of f from a to b + (f(a) + f(b)) * h / 2) / (b + h - a).
 *
 * For even readings from a on, that is their plain mean.  For a bin no wider than h it is f(a), so
 * a lone reading is not moved.  In between it is exact for a ramp, wherever the readings fall.
 */
#include "series/bin_means.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "series/bins.h"
#include "series/curve_kernels.h"

/* A bin of fewer steps than this takes the value at its start. */
#define LEAST_STEPS_IN_MEAN 1.5

/* Half a bin is enough, however it is rounded. */
#define LEAST_COVERED_SHARE 0.499999

/* A walk along the pieces of a channel between its gaps. */
typedef struct BinWalk
{
	const BinRow *bins;
	const ChannelRhythm *rhythm;
	const BinnedLines *lines;
	double step; /* what a reading stands for; at most a bin */
	int64_t piece;
	int64_t first; /* the readings of the piece */
	int64_t end;
	int64_t reading; /* the last at or before the bin's start, or else the first */
} BinWalk;

static void
enter_piece(BinWalk *walk, int64_t piece)
{
	const ChannelRhythm *rhythm = walk->rhythm;

	walk->piece = piece;
	walk->first = walk->reading = piece > 0 ? rhythm->gaps[piece - 1] : 0;
	walk->end = piece < rhythm->n_gaps ? rhythm->gaps[piece] : rhythm->count;
}

static inline Curve
line_of_piece(const BinWalk *walk, int32_t line)
{
	return (Curve){walk->rhythm->at, walk->lines->values[line], walk->end};
}

/* Where the last reading of the piece stops counting.  A held one lasts to the end of the bins. */
static inline double
piece_end(const BinWalk *walk)
{
	return walk->lines->held && walk->end == walk->rhythm->count
	           ? INFINITY
	           : walk->rhythm->at[walk->end - 1] + walk->step;
}

/* What a reading stands for in a bin: the usual step, or less where the rate is much higher. */
static inline double
step_in_bin(const BinWalk *walk, int64_t last_reading)
{
	const double *at = walk->rhythm->at;
	const int64_t after = LESSER(last_reading + 1, walk->end - 1);
	const double spacings = (double) (after - walk->reading),
	             elapsed = at[after] - at[walk->reading];

	return spacings > 3 && 2 * elapsed < spacings * walk->step ? elapsed / spacings : walk->step;
}

static double
mean_by_formula(const Curve *curve, int64_t reading, int64_t last_reading, double from, double to,
                double step)
{
	const double first = curve_value(curve, reading, from);
	const double last = curve_value(curve, last_reading, to);

	return value_between(curve_mean(curve, reading, from, to, false),
	                     value_between(first, last, 0.5), step / (to - from + step));
}

/*
 * Moves the means of a bin a share of the way to those of the piece from one position to another.
 */
static inline void
add_piece(BinWalk *walk, int64_t bin, double from, double to, double share)
{
	const BinnedLines *lines = walk->lines;
	const Curve times = line_of_piece(walk, 0);
	const int64_t last_in_bin = curve_seek(&times, walk->reading, to);
	const double step = lines->held ? 0 : step_in_bin(walk, last_in_bin);
	int64_t last_in_mean = last_in_bin;

	if (share == 1 && !lines->held && to - from >= LEAST_STEPS_IN_MEAN * step &&
	    curve_kernels()->bin_mean(&times, walk->reading, last_in_bin, from, to - step, step, lines,
	                              bin))
	{
		walk->reading = last_in_bin;
		return;
	}
	while (last_in_mean > walk->reading && times.at[last_in_mean] > to - step)
		last_in_mean--;

	for (int32_t line = 0; line < lines->count; line++)
	{
		const Curve curve = line_of_piece(walk, line);
		double *mean = &lines->means[line][bin];
		double value;

		if (lines->held)
			value = curve_mean(&curve, walk->reading, from, to, true);
		else if (to - from < LEAST_STEPS_IN_MEAN * step)
			value = curve_value(&curve, walk->reading, from);
		else
			value = mean_by_formula(&curve, walk->reading, last_in_mean, from, to - step, step);
		*mean = share == 1 ? value : value_between(*mean, value, share);
	}
	walk->reading = last_in_mean;
}

/* Fills a bin from all the pieces that reach into it, and returns the time that they cover. */
static inline double
fill_bin(BinWalk *walk, int64_t bin, double start, double end)
{
	double covered = 0;

	for (;; enter_piece(walk, walk->piece + 1))
	{
		const double from = GREATER(start, walk->rhythm->at[walk->first]);
		const double stop = piece_end(walk), to = LESSER(end, stop);

		if (from < to)
		{
			const Curve curve = line_of_piece(walk, 0);

			walk->reading = curve_seek(&curve, walk->reading, from);
			add_piece(walk, bin, from, to, covered > 0 ? (to - from) / (covered + (to - from)) : 1);
			covered += to - from;
		}
		if (stop > end || walk->piece == walk->rhythm->n_gaps)
			return covered;
		check_cancel_at(walk->piece);
	}
}

/*
 * Fills bins from the given one on for as long as each just takes the value at its start, as
 * fill_bin() would have it, and returns the next.
 */
static int64_t
fill_short_bins(BinWalk *walk, int64_t bin)
{
	const EvenPositions starts = {walk->bins->start, walk->bins->width, walk->bins->count};
	const Curve piece = {walk->rhythm->at + walk->first, NULL, walk->end - walk->first};
	int64_t reading = walk->reading - walk->first;
	const int64_t next =
	    curve_kernels()->sample(&piece, &starts, bin, &reading, walk->lines, walk->first);

	walk->reading = walk->first + reading;
	return next;
}

/* The formula would give the same, but for its rounding. */
static void
plain_means(const BinRow *bins, const double *values, int64_t count, double *means)
{
	for (int64_t bin = 0, reading = 0; bin < bins->count; bin++)
	{
		const int64_t end = LESSER((bin + 1) * bins->steps_in_bin - bins->steps_lacking, count);
		Mean mean = {0};

		for (; reading < end; reading++)
		{
			check_cancel_at(reading);
			mean_add(&mean, values[reading]);
		}
		means[bin] = mean_value(&mean);
	}
}

int64_t
bin_means(const BinRow *bins, const ChannelRhythm *rhythm, const BinnedLines *lines)
{
	BinWalk walk = {bins, rhythm, lines,
	                rhythm->step > 0 ? fmin(rhythm->step, bins->width) : bins->width};
	const bool are_short = !lines->held && bins->width < LEAST_STEPS_IN_MEAN * walk.step;
	int64_t lost = 0, reading = 0;

	if (bins->steps_in_bin > 0 && rhythm->steps == NULL && rhythm->n_gaps == 0)
	{
		for (int32_t line = 0; line < lines->count; line++)
			plain_means(bins, lines->values[line], rhythm->count, lines->means[line]);
		return 0;
	}
	enter_piece(&walk, 0);
	for (int64_t bin = 0; bin < bins->count; bin++)
	{
		if (are_short && (bin = fill_short_bins(&walk, bin)) == bins->count)
			break;

		const double start = bins->start + (double) bin * bins->width, end = start + bins->width;
		const double covered = rhythm->count > 0 ? fill_bin(&walk, bin, start, end) : 0;
		const double within_series =
		    LESSER(end, bins->last_step + walk.step) - GREATER(start, bins->first_step);

		check_cancel_at(bin);
		if (covered > 0 && covered >= LEAST_COVERED_SHARE * within_series)
			continue;
		for (int32_t line = 0; line < lines->count; line++)
			lines->means[line][bin] = NAN;
		for (; reading < rhythm->count && rhythm->at[reading] < end; reading++)
			lost += rhythm->at[reading] >= start;
	}
	return lost;
}
