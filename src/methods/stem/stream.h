/*
 * stream.h
 *	  One way of reading a series as events: a few channels, at one time scale and one sensitivity.
 */
#ifndef MTS_STEM_STREAM_H
#define MTS_STEM_STREAM_H

#include "base/memory.h"
#include "dataset/schema.h"
#include "methods/stem/run_tree.h"

#define MAX_GROUP 4
#define MAX_STREAM_SCALE 1024

/*
 * A move that exceeds delta by less than this share counts as none, so that rounding cannot decide.
 */
#define TIE_MARGIN 0.001F

/*
 * A channel's move at step t is its mean over the scale steps from t + scale, less its mean over
 * the scale steps from t.  An event is the sign of each channel's move, with 0 for a move of at
 * most its delta, as the digits of a number in base 3.
 */
typedef struct EventStream
{
	int32_t first_channel;
	int32_t n_channels;
	int32_t scale;
	bool coarse;   /* it is not the most sensitive stream of its scale */
	bool relative; /* deltas are shares of the widest of these channels' ranges in each series */
	float deltas[MAX_GROUP];
	RunTree tree;
} EventStream;

/* Room for one series, and what its streams share. */
typedef struct StreamWork
{
	int32_t summed_first; /* the channels whose running sums are held */
	int32_t summed_count;
	double *sums; /* MAX_GROUP by length + 1 */
	uint8_t *events;
} StreamWork;

extern StreamWork stream_work(Arena *arena, int32_t length);

/* The same in the current scope. */
extern StreamWork stream_work_new(int32_t length);

extern int32_t stream_n_events(const EventStream *stream);

/* How many moves a series of this length has; possibly none. */
extern int32_t stream_length(const EventStream *stream, int32_t length);

/* Puts stream_length() events in work. */
extern void stream_events(const EventStream *stream, const Sample *sample, StreamWork *work);

/* The size of one channel's move at one step. */
extern float stream_move_size(const EventStream *stream, const Sample *sample, int32_t channel,
                              int32_t step);

/* The greatest less the least value of one channel, from step first to end - 1. */
extern float stream_channel_range(const EventStream *stream, const Sample *sample, int32_t channel,
                                  int32_t first, int32_t end);

extern void event_signs(const EventStream *stream, uint8_t event, int8_t *signs);

#endif
