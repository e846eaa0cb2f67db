/*
 * signal.h
 *	  A series as evenly sampled runs of values, for whatever has to do with frequency.
 *
 * The series is put on its even grid.  A run is as much of one channel as has no gap: missing
 * values within it are filled in, and nothing is computed from two runs at once.
 */
#ifndef MTS_SIGNAL_H
#define MTS_SIGNAL_H

#include "series/grid.h"

typedef struct Signal
{
	const Series *source;
	Rhythm rhythm;
	EvenGrid grid;
	double rate; /* grid steps in a second, or in a unit of the axis; 1 without one, 0 if unknown */
} Signal;

typedef struct Run
{
	int64_t first; /* grid step */
	int64_t count;
} Run;

typedef struct ChannelRuns
{
	const double *values; /* at every grid step; NaN outside the runs */
	bool bridged;         /* the grid itself has missing values */
	int64_t n_runs;
	Run *runs;
	int64_t longest;
} ChannelRuns;

/* A rate of 0 means that of the axis. */
extern Signal signal_of(const Series *series, double rate);
extern ChannelRuns signal_runs(const Signal *signal, int32_t channel);

/* Turns each run into as many results, and reads those off at the caller's own readings. */
typedef void (*RunFunction)(const void *arg, const double *values, int64_t count, double *results);
extern Series signal_map_runs(const Signal *signal, RunFunction function, const void *arg);

/* One channel as doubles, which are a copy only if the series holds floats. */
extern const double *signal_channel_values(const Series *series, int32_t channel);

/* As rhythm_count_readings(), but quicker where none is missing. */
extern int64_t signal_count_readings(const Series *series, int32_t channel);

/* As rhythm_of_channel(), but a series without an axis is read at 0, 1, 2 and so on. */
extern ChannelRhythm signal_channel_rhythm(const Series *series, int32_t channel);

static inline int64_t
signal_step_of_reading(const ChannelRhythm *rhythm, int64_t reading)
{
	return rhythm->steps != NULL ? rhythm->steps[reading] : reading;
}

/* One channel, with the straight line between its readings wherever they have no gap. */
extern const double *signal_bridged_values(const Series *series, int32_t channel);

/* A series with the given channels on the axis of another.  Its values are all missing. */
extern Series signal_blank_series(const Series *like, Channels channels, double **values);

/* hypot() is slow, and needed only where the squares leave the range of a double. */
static inline double
signal_hypot(double x, double y)
{
	const double square = x * x + y * y;

	return isnormal(square) ? sqrt(square) : hypot(x, y);
}

/* Raises an error unless all of the results are finite. */
extern void signal_check_overflow(const double *results, int64_t count);

#endif
