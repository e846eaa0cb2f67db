/*
 * evidence.c
 *	  Measures windows at their readings alone.
 *
 * A masked distance has no running form that both windows of a pair can share, so it costs a pass
 * over the window.  The join's distances are upper bounds, however.  As in HOT SAX, a window's
 * neighbours are tried only while it could still be the next discord.
 */
#include "search/evidence.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "search/moments.h"

/* More lost rows in succession are a gap, which mts_resample() does not bridge by itself. */
#define MAX_INTERPOLATED 10

/* One channel of the rows' side. */
typedef struct MaskedChannel
{
	double *step_mask;    /* for each step, 1 for a reading and otherwise 0 */
	int32_t *read_before; /* for each step and the end, the readings before it */

	/* Of the row at hand: */
	const double *mask;
	int64_t n_read;
	int64_t origin; /* a step that was read */
	double *unit;   /* the readings' deviations, scaled to unit norm unless they are flat */
	bool flat;
} MaskedChannel;

struct FillDiscount
{
	const JoinSide *rows;
	const JoinSide *columns;
	const MatrixProfile *profile;
	int32_t *n_tried; /* for each row, the columns that evidence_find_nearer() has been through */
	MaskedChannel *channels;
};

/* Whether x[0] lies halfway between unequal neighbours, to within so many roundings. */
static bool
is_on_slope(const double *x, double roundings)
{
	return x[-1] != x[1] &&
	       fabs(x[-1] - 2 * x[0] + x[1]) <= roundings * DBL_EPSILON * (fabs(x[-1]) + fabs(x[1]));
}

/*
 * Whether count values on a slope were interpolated.  Loggers write short decimals, which line up
 * by chance, and a very smooth curve is straight here and there but has no corners at the ends.
 */
static bool
looks_interpolated(const double *x, int64_t count)
{
	bool short_decimals = true;

	if (count < 2 || count > MAX_INTERPOLATED || is_on_slope(x - 1, 1e6) ||
	    is_on_slope(x + count, 1e6))
		return false;
	for (int64_t i = 0; i < count; i++)
		short_decimals &= fabs(x[i] * 1e4 - rint(x[i] * 1e4)) <= 1e4 * DBL_EPSILON * fabs(x[i]);
	return !short_decimals;
}

/*
 * One flag for each value, channel after channel: whether the grid filled it in, or an earlier
 * linear interpolation evidently did.  NULL if there is no such value.
 */
static const uint8_t *
find_filled(const EvenGrid *grid)
{
	const Series *series = &grid->series;
	const int64_t n_values = series->channels.count * series->length;
	uint8_t *filled = NULL;

	/* A series that mts_resample() has made is even, and its values are doubles. */
	if (grid->filled != NULL || series->narrow || series->axis.kind == AXIS_NONE)
		return grid->filled;
	for (int32_t c = 0; c < series->channels.count; c++)
	{
		const double *x = (const double *) series->values + c * series->stride;

		check_cancel();
		for (int64_t step = 2, run = 0; step + 1 < series->length; step++)
		{
			check_cancel_at(step);
			if (is_on_slope(x + step, 64))
			{
				run++;
				continue;
			}
			if (looks_interpolated(x + step - run, run))
			{
				filled = filled != NULL ? filled : NEW_ZEROS(n_values, uint8_t);
				for (int64_t i = step - run; i < step; i++)
					filled[c * series->length + i] = 1;
			}
			run = 0;
		}
	}
	return filled;
}

static void
normalise_readings(MaskedChannel *channel, const double *values, int64_t length)
{
	for (channel->origin = 0; channel->mask[channel->origin] == 0;)
		channel->origin++;

	const double origin = values[channel->origin];
	const MaskedSums sums =
	    moment_kernels()->masked_sums(channel->mask, values, origin, channel->mask, length);
	const double offset = sums.plain / (double) channel->n_read;
	const double energy = sums.squares - offset * sums.plain;
	const double gain = energy > 0 ? 1 / sqrt(energy) : 0;

	channel->flat = gain == 0;
	for (int64_t k = 0; k < length; k++)
		channel->unit[k] = channel->mask[k] * (values[k] - origin - offset) * gain;
}

/* Makes a row the one at hand.  Returns whether it has a distance and a filled-in value. */
static bool
open_row(const FillDiscount *evidence, int64_t row)
{
	const JoinSide *rows = evidence->rows;
	bool any_filled = false;

	if (evidence->profile->neighbours[row] < 0)
		return false;
	check_cancel();
	for (int32_t c = 0; c < rows->n_channels; c++)
	{
		MaskedChannel *channel = &evidence->channels[c];

		channel->mask = channel->step_mask + row;
		channel->n_read = channel->read_before[row + rows->length] - channel->read_before[row];
		any_filled |= channel->n_read < rows->length;
	}
	for (int32_t c = 0; any_filled && rows->znorm && c < rows->n_channels; c++)
		if (evidence->channels[c].n_read > 0)
			normalise_readings(&evidence->channels[c], rows->channels[c].terms.values + row,
			                   rows->length);
	return any_filled;
}

/* The mean squared difference over the readings of a window, whose values are a. */
static double
mean_square(const MaskedChannel *channel, const double *a, const double *b, int64_t length,
            bool znorm)
{
	if (channel->n_read == 0)
		return 0;
	if (!znorm)
		return moment_kernels()->masked_distance(a, b, channel->mask, length) /
		       (double) channel->n_read;

	const MaskedSums sums =
	    moment_kernels()->masked_sums(channel->unit, b, b[channel->origin], channel->mask, length);
	const double energy = sums.squares - sums.plain * sums.plain / (double) channel->n_read;

	if (channel->flat || energy <= 0)
		return channel->flat != (energy <= 0);
	return fmax(2 - 2 * sums.products / sqrt(energy), 0);
}

/* Makes a column the neighbour of the row at hand, and returns true, if it is nearer. */
static bool
try_neighbour(const FillDiscount *evidence, int64_t row, int64_t column)
{
	const JoinSide *rows = evidence->rows;
	const JoinSide *columns = evidence->columns;
	double sum = 0;

	if (!join_side_has(columns, column) ||
	    (columns == rows && llabs(row - column) <= exclusion_zone(rows->length)))
		return false;
	for (int32_t c = 0; c < rows->n_channels; c++)
		sum += mean_square(&evidence->channels[c], rows->channels[c].terms.values + row,
		                   columns->channels[c].terms.values + column, rows->length, rows->znorm);

	const double distance = sqrt(sum * (double) rows->length);

	if (!(distance < evidence->profile->distances[row]))
		return false;
	evidence->profile->distances[row] = distance;
	evidence->profile->neighbours[row] = (int32_t) column;
	return true;
}

static MaskedChannel
mask_channel(const uint8_t *filled, int64_t n_steps, int64_t length)
{
	const MaskedChannel channel = {.step_mask = NEW_ARRAY(n_steps, double),
	                               .read_before = NEW_ZEROS(n_steps + 1, int32_t),
	                               .unit = NEW_ARRAY(length, double)};

	check_cancel();
	for (int64_t step = 0; step < n_steps; step++)
	{
		channel.step_mask[step] = !filled[step];
		channel.read_before[step + 1] = channel.read_before[step] + !filled[step];
	}
	return channel;
}

FillDiscount *
evidence_discount(const EvenGrid *grid, const JoinSide *rows, const JoinSide *columns,
                  const MatrixProfile *profile)
{
	const uint8_t *filled = find_filled(grid);

	if (filled == NULL)
		return NULL;

	FillDiscount *evidence = NEW(FillDiscount);

	ASSERT(grid->series.length == rows->count + rows->length - 1);
	*evidence = (FillDiscount){rows, columns, profile, NEW_ZEROS(rows->count, int32_t),
	                           NEW_ARRAY(rows->n_channels, MaskedChannel)};
	for (int32_t c = 0; c < rows->n_channels; c++)
		evidence->channels[c] =
		    mask_channel(filled + c * grid->series.length, grid->series.length, rows->length);

	/* Windows that follow each other tend to have neighbours that do. */
	for (int64_t row = 0; row < rows->count; row++)
		if (open_row(evidence, row))
		{
			try_neighbour(evidence, row, profile->neighbours[row]);
			if (row > 0)
				try_neighbour(evidence, row, profile->neighbours[row - 1] + 1);
		}
	for (int64_t row = rows->count - 2; row >= 0; row--)
		if (profile->neighbours[row + 1] - 1 != profile->neighbours[row] && open_row(evidence, row))
			try_neighbour(evidence, row, profile->neighbours[row + 1] - 1);
	return evidence;
}

bool
evidence_find_nearer(FillDiscount *evidence, int64_t row)
{
	const int64_t period =
	    ceil_div(CANCEL_PERIOD, evidence->rows->length * evidence->rows->n_channels);

	if (!open_row(evidence, row))
		return false;
	while (evidence->n_tried[row] < evidence->columns->count)
	{
		check_cancel_every(evidence->n_tried[row], period);
		if (try_neighbour(evidence, row, evidence->n_tried[row]++))
			return true;
	}
	return false;
}
