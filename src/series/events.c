/*
 * events.c
 *	  Turns a series into symbols that say whether each channel rose, fell or stayed, and reads
 *	  them.
 */
#include "series/events.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "series/grid.h"

#define DEFAULT_SHARE_OF_RANGE 0.02

/* Values are scaled by this power of two where their range or the sum of their steps overflows. */
#define HUGE_VALUE_SCALE 0x1p-64

#define WHITE_SPACE " \t\r\n"

int32_t
event_symbol(const int8_t *signs, int32_t n_channels, char *symbol)
{
	int32_t length = 0;

	if (n_channels > 2)
	{
		for (; length < n_channels; length++)
			symbol[length] = "-0+"[signs[length] + 1];
		return length;
	}
	if (n_channels == 2 && signs[0] != 0)
		symbol[length++] = signs[0] > 0 ? 'R' : 'L';
	if (signs[n_channels - 1] != 0)
		symbol[length++] = signs[n_channels - 1] > 0 ? 'U' : 'D';
	if (length == 0)
		symbol[length++] = 'S';
	return length;
}

/* What a channel's threshold is made from.  The travel is NaN if a value is missing. */
typedef struct Movement
{
	double range;
	double travel; /* the sum of the absolute steps */
} Movement;

static Movement
measure_movement(const EvenGrid *grid, const double *values)
{
	double least = values[0], greatest = values[0], travel = values[0] * 0;

	for (int64_t step = 1, gap = 0; step < grid->series.length; step++)
	{
		check_cancel_at(step);
		least = LESSER(least, values[step]);
		greatest = GREATER(greatest, values[step]);

		/* A jump across a gap is no step, but must show a missing value as NaN. */
		const bool after_gap = gap < grid->n_gaps && grid->gaps[gap] == step;

		travel += after_gap ? values[step] * 0 : fabs(values[step] - values[step - 1]);
		gap += after_gap;
	}
	return (Movement){greatest - least, travel};
}

static _Noreturn void
refuse_empty_channel(const Series *series, int32_t channel)
{
	raise_error(ERROR_DATA, "Leave it out with mts_select(), or leave out the series.",
	            "channel %s has no values", channel_label(&series->channels, channel));
}

/* Reads a channel without holes, and returns the change that it must exceed to have moved. */
static double
read_channel(const EvenGrid *grid, int32_t channel, double delta, double *values)
{
	const Series *series = &grid->series;
	const int64_t length = series->length;

	series_read(series, channel, values);

	Movement movement = measure_movement(grid, values);

	if (isnan(movement.travel))
	{
		if (!interpolate_missing(values, length))
			refuse_empty_channel(series, channel);
		movement = measure_movement(grid, values);
	}
	if (isinf(movement.travel) || isinf(movement.range))
	{
		for (int64_t step = 0; step < length; step++)
			values[step] *= HUGE_VALUE_SCALE;
		movement = measure_movement(grid, values);
	}
	if (delta != DELTA_DEFAULT)
		return delta * movement.range;

	/* Every step of a long, smooth series is a tiny share of its range. */
	return fmin(DEFAULT_SHARE_OF_RANGE * movement.range, movement.travel / (2.0 * length));
}

size_t
events_size(const Series *series)
{
	const Rhythm rhythm = rhythm_of(series, NO_HINTS);
	const int64_t length = (int64_t) fmin(grid_length(series, &rhythm, 0), 0x1p62);

	check_series_size(series->channels.count, length);
	return GREATER(length - 1, 0) * EVENT_SYMBOL_SIZE(series->channels.count);
}

size_t
events_write(const Series *series, double delta, char *symbols)
{
	const int32_t n_channels = series->channels.count;
	const EvenGrid grid = grid_of(series);
	const int64_t n_events = grid.series.length - 1;

	if (n_events < 0)
		refuse_empty_channel(series, 0);

	double *values = NEW_ARRAY(grid.series.length, double);
	int8_t *signs = NEW_ARRAY(n_events * n_channels, int8_t);
	size_t size = 0;

	for (int32_t c = 0; c < n_channels; c++)
	{
		const double threshold = read_channel(&grid, c, delta, values);

		check_cancel();
		for (int64_t event = 0; event < n_events; event++)
		{
			const double change = values[event + 1] - values[event];

			signs[event * n_channels + c] = (int8_t) ((change > threshold) - (change < -threshold));
		}
	}
	for (int64_t gap = 0; gap < grid.n_gaps; gap++)
		memset(signs + (grid.gaps[gap] - 1) * n_channels, 0, n_channels);
	for (int64_t event = 0; event < n_events; event++)
	{
		check_cancel_at(event);
		size += event_symbol(signs + event * n_channels, n_channels, symbols + size);
		symbols[size++] = ' ';
	}
	return size - (size > 0);
}

/* How many channels a symbol stands for, with 2 for one or two; 0 if it is no symbol. */
static size_t
symbol_channels(const char *symbol, size_t length)
{
	const bool sideways = strchr("LR", symbol[0]) != NULL;

	if (length > 2)
		return strspn(symbol, "+-0") == length ? length : 0;
	if (length == 2)
		return sideways && strchr("UD", symbol[1]) != NULL ? 2 : 0;
	return sideways || strchr("SUD", symbol[0]) != NULL ? 2 : 0;
}

char *
events_parse(const char *text)
{
	char *symbols = NEW_ZEROS(strlen(text) + 1, char);
	char *next = symbols;
	size_t n_channels = 0;

	for (int64_t event = 1; *(text += strspn(text, WHITE_SPACE)) != '\0'; event++)
	{
		const size_t length = strcspn(text, WHITE_SPACE);

		check_cancel_at(event);
		if (event > 1)
			*next++ = ' ';
		for (size_t i = 0; i < length; i++)
			next[i] = (char) toupper((unsigned char) text[i]);
		if (event == 1)
			n_channels = symbol_channels(next, length);
		if (n_channels == 0 || symbol_channels(next, length) != n_channels)
			raise_error(ERROR_BAD_TEXT,
			            "Put spaces between the events: S, U, D, L, R, LU, LD, RU and RD, or else "
			            "one of + - 0 for each of three or more channels.",
			            "invalid event \"%.*s\" at position %lld", (int) length, text,
			            (long long) event);
		next += length;
		text += length;
	}
	return symbols;
}
