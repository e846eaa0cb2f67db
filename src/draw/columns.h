/*
 * columns.h
 *	  Reduces a series to the columns of a picture, without losing its spikes.
 */
#ifndef MTS_COLUMNS_H
#define MTS_COLUMNS_H

#include "series/rhythm.h"

/* Which steps fall into each column.  Columns are equally wide along the axis. */
typedef struct ColumnGrid
{
	const Series *series;
	int32_t count;
	const int64_t *starts; /* the first step of each column, and then the length */
	Rhythm rhythm;
} ColumnGrid;

/* The steps that stand for one channel's readings in one column. */
typedef struct Column
{
	int64_t n_readings; /* if 0, the rest means nothing */
	int64_t first;
	int64_t lowest;
	int64_t highest;
	int64_t last;
	bool joined;    /* to the reading before first: no gap or hole lies between */
	int64_t before; /* the step of that reading, if it is joined */
} Column;

typedef struct Trace
{
	const Column *columns;
	double low; /* NaN if the channel has no reading */
	double high;
} Trace;

/* Where a value lies from low, at 0, to high, at 1; 0.5 if they are equal.  It cannot overflow. */
extern double share_of_range(double value, double low, double high);

/* Where a step lies from the first, at 0, to the last, at 1; 0.5 if it is the only one. */
extern double share_of_axis(const Series *series, int64_t step);

/*
 * The series without the few steps at either end that lie so far off, as a reading dated 1970 does,
 * that they would leave the others no room in a picture.
 */
extern Series without_far_ends(const Series *series);

/* Columns one usual step wide, or as much wider as it takes to need no more than max_count. */
extern ColumnGrid column_grid(const Series *series, int32_t max_count);

extern Trace trace_channel(const ColumnGrid *grid, int32_t channel);

/*
 * One height from 0 to 1 for each column: that of its reading farthest from the channel's usual
 * level.  It is NaN in a gap, and where all values are missing.
 */
extern double *trace_heights(const ColumnGrid *grid, int32_t channel);

#endif
