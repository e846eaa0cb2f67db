/*
 * join_side.c
 *	  Prepares a series for a join: the terms of its running sums, and where those start afresh.
 */
#include "search/join_side.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "search/moments.h"
#include "search/subsequences.h"

/* A diagonal starts afresh where a window's energy has fallen so many times. */
#define ENERGY_FALL 1e4

double *
join_padded_array(int64_t count, double fill)
{
	double *array = NEW_ARRAY(MAX_BAND + count + MAX_BAND, double);

	for (int64_t i = 0; i < MAX_BAND + count + MAX_BAND; i++)
	{
		check_cancel_at(i);
		array[i] = fill;
	}
	return array + MAX_BAND;
}

/* Reads a channel without holes, and sets to NaN the energies of the windows that had one. */
static double *
read_channel(const JoinSide *side, const Series *series, int32_t channel)
{
	double *values = join_padded_array(series->length, 0);
	int64_t last_missing = -1;

	read_subsequence(series, channel, 0, series->length, channel_gain(series, channel, side->znorm),
	                 values);
	for (int64_t step = 0; step < series->length; step++)
	{
		const int64_t window = step - side->length + 1;

		check_cancel_at(step);
		if (isnan(values[step]))
			last_missing = step;
		if (window >= 0 && last_missing >= window)
			side->energies[window] = NAN;
	}
	if (last_missing >= 0 && !interpolate_missing(values, series->length))
		memset(values, 0, series->length * sizeof(double));
	return values;
}

/*
 * The result is padded like any array over windows.  A flat window counts as the quietest of the
 * others, or a sensor that often rests would restart the sums all the time.
 */
static int32_t *
find_restarts(const JoinSide *side, const double *energies)
{
	int32_t *next = NEW_ZEROS(MAX_BAND + side->count + MAX_BAND, int32_t) + MAX_BAND;
	double quietest = INFINITY;
	double peak = 0;

	for (int64_t i = 0; i < side->count; i++)
		if (energies[i] > 0 && energies[i] < quietest && !isnan(side->energies[i]))
			quietest = energies[i];
	for (int64_t i = 0; i < side->count; i++)
	{
		const double energy = GREATER(energies[i], quietest);

		check_cancel_at(i);
		next[i] = i == 0 || (energy * ENERGY_FALL < peak && !isnan(side->energies[i]));
		peak = next[i] ? energy : GREATER(peak, energy);
	}
	for (int64_t i = side->count + MAX_BAND - 1, restart = INT32_MAX; i >= -MAX_BAND; i--)
	{
		if (next[i])
			restart = i;
		next[i] = (int32_t) restart;
	}
	return next;
}

static void
prepare_covariances(JoinSide *side, JoinChannel *channel)
{
	const int64_t length = side->length;
	const int64_t stride = GREATER(length / 2, CANCEL_PERIOD);
	const double *values = channel->terms.values;
	const JoinTerms terms = {channel->terms.values, join_padded_array(side->count, 0),
	                         join_padded_array(side->count, 0), join_padded_array(side->count, 0)};
	double *offsets = join_padded_array(side->count, 0);
	double *energies = terms.inverse_norm; /* until each is replaced */

	for (int64_t i = 0; i < side->count; i += stride)
	{
		check_cancel();
		moment_kernels()->slide(values + i, LESSER(stride, side->count - i), length, offsets + i,
		                        energies + i);
	}
	channel->terms = terms;
	channel->offsets = offsets;
	channel->next_restart = find_restarts(side, energies);
	for (int64_t i = 0; i < side->count; i++)
	{
		const double energy = energies[i];

		check_cancel_at(i);
		side->energies[i] += energy > 0 ? 0.5 : 0;
		terms.inverse_norm[i] = energy > 0 ? 1 / sqrt(energy) : 0;
		if (i + 1 < side->count)
		{
			terms.df[i] = (values[i + length] - values[i]) / 2;
			terms.dg[i] = values[i + length] - values[i + 1] - offsets[i + 1] - offsets[i];
		}
	}
}

JoinSide
join_side(const EvenGrid *grid, const int32_t *order, int64_t length, bool znorm)
{
	const Series *series = &grid->series;
	JoinSide side = {.count = series->length - length + 1,
	                 .length = length,
	                 .n_channels = series->channels.count,
	                 .znorm = znorm,
	                 .channels = NEW_ZEROS(series->channels.count, JoinChannel)};

	ASSERT(side.count > 0);
	side.energies = join_padded_array(side.count, 0);
	blank_gaps(grid, 0, side.count, length, side.energies);
	for (int32_t c = 0; c < side.n_channels; c++)
	{
		check_cancel();
		side.channels[c].terms.values = read_channel(&side, series, order ? order[c] : c);
	}
	for (int32_t c = 0; znorm && c < side.n_channels; c++)
		prepare_covariances(&side, &side.channels[c]);
	for (int64_t i = -MAX_BAND; i < side.count + MAX_BAND; i++)
		if (i < 0 || i >= side.count || isnan(side.energies[i]))
			join_side_exclude(&side, i);
	return side;
}
