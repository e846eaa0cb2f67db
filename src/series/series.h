/*
 * series.h
 *	  A multivariate series in memory.  It is a view: it owns nothing, and a slice copies nothing.
 *
 * Within the core, steps and channels count from 0.
 */
#ifndef MTS_SERIES_H
#define MTS_SERIES_H

#include <stdbool.h>
#include <stdint.h>

#include "series/axis.h"

#define MAX_CHANNEL_RANK 4
#define MAX_CHANNELS 1000000
#define MAX_SERIES_VALUES 100000000

/* The channels of a series.  Plain ones have rank 1; the frames of a clip have rank 2. */
typedef struct Channels
{
	int32_t count;
	int32_t rank;
	int32_t shape[MAX_CHANNEL_RANK]; /* row-major; the product is count, and the rest are 0 */
	const char *const *names;        /* distinct; or NULL */
} Channels;

typedef struct Series
{
	Channels channels;  /* at least one */
	int64_t length;     /* may be 0 */
	bool narrow;        /* the values are floats, not doubles */
	const void *values; /* channel after channel; NaN is missing, and none is infinite */
	int64_t stride;     /* values from the start of one channel to the next */
	Axis axis;
} Series;

static inline int64_t
value_size(bool narrow)
{
	return narrow ? sizeof(float) : sizeof(double);
}

static inline double
series_value(const Series *series, int32_t channel, int64_t step)
{
	const int64_t at = channel * series->stride + step;

	return series->narrow ? ((const float *) series->values)[at]
	                      : ((const double *) series->values)[at];
}

/* The value a share of the way along.  Equal ends give it exactly, and to - from may overflow. */
static inline double
value_between(double from, double to, double share)
{
	return from == to ? to : from * (1 - share) + to * share;
}

/* A series without names or an axis over the given values. */
extern Series series_of(const double *values, int32_t n_channels, int64_t length);

/* Nameless channels of that shape, or one channel if rank is 0.  Raises an error past a limit. */
extern Channels channels_of_shape(const int32_t *shape, int32_t rank);

/* Gives the channels names, which must be distinct and as many as they are. */
extern void channels_set_names(Channels *channels, const char *const *names, int32_t n_names);

extern bool same_shape(const Channels *a, const Channels *b);

/* A shape such as 32x24, for messages. */
extern const char *shape_text(const Channels *channels);

/* Raises an error if a series of that size would be past a limit. */
extern void check_series_size(int64_t n_channels, int64_t length);

extern _Noreturn void refuse_infinity(void);

/* count steps from first, which must lie within the series. */
extern Series series_slice(const Series *series, int64_t first, int64_t count);

/* Copies one channel. */
extern void series_read(const Series *series, int32_t channel, double *values);

/* The channel's name, or else its position from 1. */
extern const char *channel_label(const Channels *channels, int32_t channel);

/* The position of the channel of that name, or -1. */
extern int32_t channel_named(const Channels *channels, const char *name);

/*
 * Fills missing values: linearly between their neighbours, and with the nearest value at the ends.
 * Returns false if all are missing.
 */
extern bool interpolate_missing(double *values, int64_t length);

#endif
