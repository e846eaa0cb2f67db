/*
 * windows.h
 *	  Walks the windows of a series.  Gaps cut it into stretches, and each is windowed alone.
 */
#ifndef MTS_WINDOWS_H
#define MTS_WINDOWS_H

#include "series/rhythm.h"

/* A count of steps, or else elapsed time in the unit of the axis.  It is positive. */
typedef struct WindowExtent
{
	double amount;
	bool elapsed;
} WindowExtent;

typedef enum WindowAlign
{
	ALIGN_START, /* the first window of a stretch starts with its first reading */
	ALIGN_END,   /* the last one ends with its last reading */
	ALIGN_CLOCK  /* windows start on multiples of the stride */
} WindowAlign;

/* The time at which the local clock shows a wall time.  Both are microseconds since 2000. */
typedef int64_t (*TimeOfWallClock)(int64_t wall_time);

typedef struct WindowShape
{
	WindowExtent length;
	WindowExtent stride;
	WindowAlign align;
	RhythmHints hints;
	TimeOfWallClock zone; /* for ALIGN_CLOCK on an axis with a zone; NULL stands for UTC */
} WindowShape;

/* The steps from first up to end, of which there is at least one. */
typedef struct Window
{
	int64_t first;
	int64_t end;
} Window;

/* The stretch that is being windowed.  Its times count from its first step. */
typedef struct WindowStretch
{
	int64_t first;
	int64_t end;
	double covered_from; /* a window must start after this */
	double covered_to;   /* and end by this */
	double origin;       /* where candidate 0 is anchored; on the wall clock, if that is followed */
	int64_t n_candidates;
	int64_t candidate; /* the next */
	int64_t first_used;
	int64_t end_used; /* of the windows so far */
} WindowStretch;

typedef struct Windows
{
	const Series *series;
	WindowShape shape;
	Rhythm rhythm;
	int64_t left_out; /* steps before the first window of a finished stretch, or after its last */
	int64_t next_stretch;
	WindowStretch stretch;
	Window previous; /* candidate */
	bool previous_fits;
} Windows;

/* The series must outlast the walk, and needs an axis if an extent is elapsed time. */
extern Windows windows_start(const Series *series, WindowShape shape);

/*
 * Gives the next window, or returns false.  A window of elapsed time has whatever readings lie in
 * it.  One that has none, or the same ones as the window before, is passed over.
 */
extern bool windows_next(Windows *windows, Window *window);

/* The window that ends with the last step.  False if it would bridge a gap, or start too early. */
extern bool window_at_end(const Series *series, WindowExtent length, Window *window);

#endif
