/*
 * frames.c
 *	  Condenses a long series into frames.
 */
#include "methods/grucm/frames.h"

#include <math.h>

#include "base/parallel.h"

#define READINGS_PER_CANCEL_CHECK 65536

int64_t
gru_frames_room(int32_t n_present, int32_t length, int32_t stride)
{
	if (stride == 1)
		return 0;
	return (int64_t) n_present * gru_frame_size(stride) * gru_frame_count(length, stride);
}

/* Writes a frame's three numbers, spacing apart. */
static void
summarize_frame(const float *readings, int32_t count, float *summary, int64_t spacing)
{
	double sum = 0;
	double squares = 0;
	double variation = 0;

	/* Measuring from the first reading keeps the level from swamping the deviation. */
	for (int32_t i = 1; i < count; i++)
	{
		const double rise = (double) readings[i] - readings[0];

		sum += rise;
		squares += rise * rise;
		variation += fabsf(readings[i] - readings[i - 1]);
	}

	const double share = 1.0 / count;
	const double mean = sum * share;

	summary[0] = (float) (readings[0] + mean);
	summary[spacing] = sqrtf(sqrtf((float) GREATER(squares * share - mean * mean, 0)));
	summary[2 * spacing] = sqrtf((float) variation / (float) GREATER(count - 1, 1));
}

void
gru_summarize(const float *readings, int32_t length, int32_t n_frames, int32_t first, int32_t end,
              float *summaries, int64_t spacing)
{
	int32_t start = gru_frame_start(length, n_frames, first);

	for (int32_t frame = first; frame < end; frame++)
	{
		const int32_t next = gru_frame_start(length, n_frames, frame + 1);

		if (start / READINGS_PER_CANCEL_CHECK != next / READINGS_PER_CANCEL_CHECK)
			check_cancel();
		summarize_frame(readings + start, next - start, summaries++, spacing);
		start = next;
	}
}

Sample
gru_frames(const Sample *sample, int32_t n_sensors, int32_t stride, float *room)
{
	if (stride == 1)
		return *sample;

	const int32_t n_present = sample_count_channels(sample, n_sensors);
	const int32_t n_frames = gru_frame_count(sample->length, stride);

	for (int64_t sensor = 0; sensor < n_present; sensor++)
	{
		check_cancel();
		gru_summarize(sample->values + sensor * sample->length, sample->length, n_frames, 0,
		              n_frames, room + sensor * gru_frame_size(stride) * n_frames, n_frames);
	}
	return (Sample){room, n_frames, sample->present};
}
