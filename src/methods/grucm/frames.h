/*
 * frames.h
 *	  The network takes one step for each frame of a series.
 *
 * With a stride of 1, a frame is a reading.  A GRU learns little across thousands of steps, so a
 * long series is cut into frames of about stride readings.  In each, a sensor gives its mean, its
 * deviation and its mean absolute step: the level, and the size and speed of what varies around it.
 * The last two go in as square roots, so that a tremor differs from stillness as much as a run
 * from a walk.
 */
#ifndef MTS_GRUCM_FRAMES_H
#define MTS_GRUCM_FRAMES_H

#include "base/numbers.h"
#include "dataset/schema.h"

/* How many numbers a sensor gives in a frame. */
static inline int32_t
gru_frame_size(int32_t stride)
{
	return stride == 1 ? 1 : 3;
}

static inline int32_t
gru_frame_count(int32_t length, int32_t stride)
{
	return (int32_t) ceil_div(length, stride);
}

/* A frame's first reading.  The readings are shared evenly, so that no frame is a stub. */
static inline int32_t
gru_frame_start(int32_t length, int32_t n_frames, int32_t frame)
{
	return (int32_t) ((int64_t) frame * length / n_frames);
}

/* The floats that gru_frames() needs for this many present sensors. */
extern int64_t gru_frames_room(int32_t n_present, int32_t length, int32_t stride);

/* Writes frames first to end - 1 of one sensor's readings, as three rows that are spacing apart. */
extern void gru_summarize(const float *readings, int32_t length, int32_t n_frames, int32_t first,
                          int32_t end, float *summaries, int64_t spacing);

/* The sample with a step for each frame, and gru_frame_size() channels for each present sensor. */
extern Sample gru_frames(const Sample *sample, int32_t n_sensors, int32_t stride, float *room);

#endif
