/*
 * stream.c
 *	  Turns a series into a stream of events.
 */
#include "methods/stem/stream.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "methods/stem/stem_kernels.h"

/* Even with a delta of 0, rounding must not count as a move. */
#define MIN_DELTA 1e-5

StreamWork
stream_work(Arena *arena, int32_t length)
{
	StreamWork work = {0};

	work.sums = ARENA_ARRAY(arena, MAX_GROUP * ((size_t) length + 1 + MAX_LANES), double);
	work.events = ARENA_ARRAY(arena, length + MAX_LANES, uint8_t);
	return work;
}

StreamWork
stream_work_new(int32_t length)
{
	Arena measured = {0};

	stream_work(&measured, length);
	return stream_work(&(Arena){NEW_SCRATCH(measured.used, char), 0}, length);
}

int32_t
stream_n_events(const EventStream *stream)
{
	int32_t n_events = 1;

	for (int32_t c = 0; c < stream->n_channels; c++)
		n_events *= 3;
	return n_events;
}

int32_t
stream_length(const EventStream *stream, int32_t length)
{
	return GREATER(length - 2 * stream->scale + 1, 0);
}

static const float *
channel_values(const EventStream *stream, const Sample *sample, int32_t channel)
{
	return sample->values + (int64_t) (stream->first_channel + channel) * sample->length;
}

float
stream_channel_range(const EventStream *stream, const Sample *sample, int32_t channel,
                     int32_t first, int32_t end)
{
	const float *values = channel_values(stream, sample, channel);
	float low = values[first];
	float high = values[first];

	for (int32_t step = first; step < end; step++)
	{
		low = LESSER(low, values[step]);
		high = GREATER(high, values[step]);
		check_cancel_at(step);
	}
	check_cancel();
	return high - low;
}

static double
widest_range(const EventStream *stream, const Sample *sample)
{
	double widest = 0;

	for (int32_t c = 0; c < stream->n_channels; c++)
		widest = fmax(widest, stream_channel_range(stream, sample, c, 0, sample->length));
	return widest;
}

static void
sum_channels(const EventStream *stream, const Sample *sample, int64_t stride, StreamWork *work)
{
	for (int32_t c = 0; c < stream->n_channels; c++)
	{
		const float *values = channel_values(stream, sample, c);
		double *sums = work->sums + c * stride;

		sums[0] = 0;
		for (int32_t first = 0; first < sample->length; first += CANCEL_PERIOD)
		{
			const int32_t end = LESSER(first + CANCEL_PERIOD, sample->length);

			check_cancel();

			double sum = sums[first];

			for (int32_t step = first; step < end; step++)
				sums[step + 1] = sum += values[step];
		}
		memset(sums + sample->length + 1, 0, MAX_LANES * sizeof(double));
	}
	work->summed_first = stream->first_channel;
	work->summed_count = stream->n_channels;
}

void
stream_events(const EventStream *stream, const Sample *sample, StreamWork *work)
{
	const int32_t count = stream_length(stream, sample->length);
	const int64_t stride = sample->length + 1 + MAX_LANES;
	const double unit = stream->relative ? widest_range(stream, sample) : 1;
	double limits[MAX_GROUP];

	if (work->summed_first != stream->first_channel || work->summed_count != stream->n_channels)
		sum_channels(stream, sample, stride, work);
	for (int32_t c = 0; c < stream->n_channels; c++)
		limits[c] = stream->scale * ((1 + TIE_MARGIN) * stream->deltas[c] * unit + MIN_DELTA);
	for (int32_t first = 0; first < count; first += CANCEL_PERIOD)
	{
		check_cancel();
		stem_kernels()->events(work->sums + first, stride, stream->n_channels, stream->scale,
		                       limits, LESSER(CANCEL_PERIOD, count - first), work->events + first);
	}
}

float
stream_move_size(const EventStream *stream, const Sample *sample, int32_t channel, int32_t step)
{
	const float *values = channel_values(stream, sample, channel) + step;
	double move = 0;

	ASSERT(step < stream_length(stream, sample->length));
	for (int32_t i = 0; i < stream->scale; i++)
		move += (double) values[stream->scale + i] - values[i];
	return (float) (fabs(move) / stream->scale);
}

void
event_signs(const EventStream *stream, uint8_t event, int8_t *signs)
{
	for (int32_t c = stream->n_channels - 1; c >= 0; c--, event /= 3)
		signs[c] = (int8_t) (event % 3 - 1);
}
