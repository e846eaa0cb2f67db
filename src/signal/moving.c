/*
 * moving.c
 *	  Slides a window over the readings of each channel.
 *
 * The mean never subtracts a value that leaves the window, so a huge one leaves no rounding error
 * behind.  The median keeps the lower and the upper half of the window in two heaps.
 */
#include "signal/moving.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "series/curve.h"
#include "signal/signal.h"

/* The step of jittered readings is only an estimate. */
#define NEARLY_WHOLE_STEPS 0.05

/* A binary heap of readings, with the least sign * value on top. */
typedef struct Heap
{
	double sign;
	int32_t count;
	int32_t *readings;
} Heap;

typedef struct MovingWindow
{
	Smoothing how;
	const double *values;
	int64_t first; /* reading */
	int64_t end;

	/* For the mean: sums from each reading up to the split, and the sum from there on. */
	int64_t split;
	double *sums_to_split;
	double sum_from_split;
	int64_t flat_from; /* all readings from this one to the end are equal */

	/* For the median.  The lower half has as many readings as the upper, or one more. */
	Heap lower;
	Heap upper;
	int32_t *slots; /* of each reading in its heap */
} MovingWindow;

static double
heap_key(const MovingWindow *window, const Heap *heap, int32_t reading)
{
	return heap->sign * window->values[reading];
}

/* Puts a reading into a free slot, or as far above or below that as it belongs. */
static void
heap_settle(MovingWindow *window, Heap *heap, int32_t slot, int32_t reading)
{
	const double key = heap_key(window, heap, reading);
	int32_t *readings = heap->readings;

	for (;;)
	{
		int32_t next = (slot - 1) / 2;

		if (slot == 0 || heap_key(window, heap, readings[next]) <= key)
		{
			next = 2 * slot + 1;
			next += next + 1 < heap->count && heap_key(window, heap, readings[next + 1]) <
			                                      heap_key(window, heap, readings[next]);
			if (next >= heap->count || heap_key(window, heap, readings[next]) >= key)
				break;
		}
		readings[slot] = readings[next];
		window->slots[readings[slot]] = slot;
		slot = next;
	}
	readings[slot] = reading;
	window->slots[reading] = slot;
}

static void
heap_add(MovingWindow *window, Heap *heap, int32_t reading)
{
	heap_settle(window, heap, heap->count++, reading);
}

static int32_t
heap_remove(MovingWindow *window, Heap *heap, int32_t slot)
{
	const int32_t removed = heap->readings[slot];

	if (slot < --heap->count)
		heap_settle(window, heap, slot, heap->readings[heap->count]);
	return removed;
}

static void
balance_halves(MovingWindow *window)
{
	if (window->lower.count > window->upper.count + 1)
		heap_add(window, &window->upper, heap_remove(window, &window->lower, 0));
	else if (window->lower.count < window->upper.count)
		heap_add(window, &window->lower, heap_remove(window, &window->upper, 0));
}

static void
window_take_next(MovingWindow *window)
{
	const int32_t reading = (int32_t) window->end++;
	const double value = window->values[reading];

	check_cancel_at(reading);
	if (window->how == SMOOTH_MEAN)
	{
		window->sum_from_split += value;
		if (value != window->values[window->flat_from])
			window->flat_from = reading;
		return;
	}

	const bool is_low =
	    window->lower.count == 0 || value <= window->values[window->lower.readings[0]];

	heap_add(window, is_low ? &window->lower : &window->upper, reading);
	balance_halves(window);
}

static void
window_drop_first(MovingWindow *window)
{
	const int64_t reading = window->first++;

	check_cancel_at(reading);
	if (window->how != SMOOTH_MEAN)
	{
		const int32_t slot = window->slots[reading];
		const bool is_low = slot < window->lower.count && window->lower.readings[slot] == reading;

		heap_remove(window, is_low ? &window->lower : &window->upper, slot);
		balance_halves(window);
	}
	else if (window->first > window->split)
	{
		window->split = window->end;
		window->sum_from_split = window->sums_to_split[window->split] = 0;
		for (int64_t i = window->split - 1; i >= window->first; i--)
		{
			check_cancel_at(i);
			window->sums_to_split[i] = window->values[i] + window->sums_to_split[i + 1];
		}
	}
}

static double
window_result(const MovingWindow *window)
{
	const int64_t count = window->end - window->first;

	ASSERT(count > 0);

	/* A sum would round, and mts_scale() would then blow a flat stretch up into noise. */
	if (window->how == SMOOTH_MEAN && window->flat_from <= window->first)
		return window->values[window->first];
	if (window->how == SMOOTH_MEAN)
		return (window->sums_to_split[window->first] + window->sum_from_split) / (double) count;

	const double low = window->values[window->lower.readings[0]];

	return count % 2 == 1 ? low
	                      : value_between(low, window->values[window->upper.readings[0]], 0.5);
}

static MovingWindow
window_create(Smoothing how, const double *values, int64_t count)
{
	MovingWindow window = {how, values};

	if (how == SMOOTH_MEAN)
	{
		window.sums_to_split = NEW_ARRAY(count + 1, double);
		window.sums_to_split[0] = 0;
	}
	else
	{
		window.lower = (Heap){-1, 0, NEW_ARRAY(count / 2 + 2, int32_t)};
		window.upper = (Heap){1, 0, NEW_ARRAY(count / 2 + 2, int32_t)};
		window.slots = NEW_ARRAY(count, int32_t);
	}
	return window;
}

/* How far one reading lies after another, in the unit of the length. */
static double
reading_offset(const ChannelRhythm *own, WindowExtent length, int64_t from, int64_t to)
{
	return length.elapsed
	           ? own->at[to] - own->at[from]
	           : (double) (signal_step_of_reading(own, to) - signal_step_of_reading(own, from));
}

/*
 * If a window's edges fall where readings are due, jitter would decide which of those are inside.
 * Half a step earlier, it holds the same readings as on an even axis.
 */
static double
lead_of_window(const ChannelRhythm *own, WindowExtent length)
{
	const double steps = length.amount / 2 / own->step;

	return length.elapsed && steps > 0.5 && fabs(steps - rint(steps)) < NEARLY_WHOLE_STEPS
	           ? own->step / 2
	           : 0;
}

static void
smooth_channel(const Series *series, int32_t channel, WindowExtent length, Smoothing how,
               double *results)
{
	const ChannelRhythm own = signal_channel_rhythm(series, channel);
	const double *values = curve_values(series, channel, &own, NEW_ARRAY(series->length, double));
	const double lead = series->axis.places != NULL ? lead_of_window(&own, length) : 0;
	MovingWindow window = window_create(how, values, own.count);

	for (int64_t piece = 0, reading = 0; piece <= own.n_gaps; piece++)
	{
		const int64_t first = reading, end = piece < own.n_gaps ? own.gaps[piece] : own.count;

		for (; reading < end; reading++)
		{
			double *result = &results[signal_step_of_reading(&own, reading)];

			check_cancel_at(reading);
			while (window.first < first ||
			       reading_offset(&own, length, window.first, reading) > length.amount / 2 + lead)
				window_drop_first(&window);
			while (window.end < end &&
			       reading_offset(&own, length, reading, window.end) < length.amount / 2 - lead)
				window_take_next(&window);
			*result = window_result(&window);
			signal_check_overflow(result, 1);
		}
	}
}

Series
signal_smooth(const Series *series, WindowExtent length, Smoothing how)
{
	double *values;
	const Series smoothed = signal_blank_series(series, series->channels, &values);

	for (int32_t c = 0; c < series->channels.count; c++)
	{
		MemoryScope *scope = scope_enter();

		smooth_channel(series, c, length, how, values + c * series->length);
		scope_leave(scope);
		check_cancel();
	}
	return smoothed;
}

Series
signal_diff(const Series *series)
{
	double *values;
	const Series changes = signal_blank_series(series, series->channels, &values);

	for (int32_t c = 0; c < series->channels.count; c++, values += series->length)
	{
		ChannelRhythm own = signal_channel_rhythm(series, c);

		for (int64_t reading = 1, gap = 0; reading < own.count; reading++)
		{
			const int64_t step = signal_step_of_reading(&own, reading);

			check_cancel_at(reading);
			if (gap < own.n_gaps && own.gaps[gap] == reading)
			{
				gap++;
				continue;
			}
			values[step] = series_value(series, c, step) -
			               series_value(series, c, signal_step_of_reading(&own, reading - 1));
			signal_check_overflow(&values[step], 1);
		}
		rhythm_free_channel(&own);
		check_cancel();
	}
	return changes;
}
