/*
 * cutter.h
 *	  Cuts the readings of one key into a recipe's windows.
 *
 * Window k covers the places from k * stride up to, but without, k * stride + length, counted from
 * 1970-01-01 UTC or from 0.  What it holds depends only on the readings in and near it, so calls
 * that read different parts of a table agree.  A window without any reading is passed over, unless
 * all channels are held.
 */
#ifndef MTS_CUTTER_H
#define MTS_CUTTER_H

#include <float.h>

#include "readings/piece.h"
#include "readings/recipe.h"

/* A reading at the edge of a stretch may be early or late by this share of its spacing. */
#define JITTER_AT_EDGE 0.1

typedef enum WindowFault
{
	WINDOW_SOUND,
	WINDOW_EARLY,      /* it starts before the key's first reading, or in a gap */
	WINDOW_UNFINISHED, /* it ends after the key's last reading, so more may come */
	WINDOW_GAP,
	WINDOW_FEW_READINGS,
	WINDOW_REPEATS, /* most of its times have several readings that differ */
	WINDOW_CROWDED, /* it has too many readings to hold */
	N_WINDOW_FAULTS
} WindowFault;

typedef struct CutWindow
{
	int64_t number;
	Place start; /* its edges on the clock; the end is not part of it */
	Place end;

	/* Its first and last reading.  A step is a distinct time of the key, counted from 0 as read. */
	Place first_place;
	Place last_place;
	int64_t first_step;
	int64_t last_step;

	double answer; /* the label's number or the target at its last reading; NaN if there is none */
	WindowFault fault;
	int64_t offset; /* of a sound window in the stretch */
} CutWindow;

/*
 * Windows of one key, in the order of time.  Either all are sound, and slices of one stretch, or
 * none is.  A batch is bounded, so a long stretch comes in several, which overlap as their windows
 * do.  A sound window may still have missing values, which are for the model to judge.
 */
typedef struct WindowBatch
{
	int32_t key_number; /* from 0; a key's batches follow each other */
	const char *key;    /* NULL if there is no key, or it is NULL */
	Series stretch; /* on an even axis of the recipe's step, from the first window to the last */
	int64_t window_steps;
	int32_t count; /* at least 1 */
	const CutWindow *windows;

	/* Each channel's readings, if the stretch interpolates any slow ones; or NULL. */
	const Series *tracks;
	const TableRecipe *recipe;
} WindowBatch;

/* It runs in a scope that ends soon after, as does the batch. */
typedef void (*WindowVisitor)(void *arg, const WindowBatch *batch);

/* The values of a sound window.  If a channel is slow, they are copied into the current scope. */
extern Series batch_window(const WindowBatch *batch, int32_t window);

/* The step on the clock's grid at which the values of the window of that number start. */
extern int64_t cutter_first_bin(const TableRecipe *recipe, int64_t number);

/* Completes "the window ...", as in "has a gap". */
extern const char *window_fault_text(WindowFault fault);

/* Only windows whose end is after since, and not after until, are wanted. */
typedef struct WindowRange
{
	bool has_since;
	bool has_until;
	Place since;
	Place until;
} WindowRange;

/* Cuts keys one after the other, each in pieces that overlap. */
typedef struct Cutter
{
	const TableRecipe *recipe;
	WindowRange range;
	WindowVisitor visit;
	void *arg;
	int64_t counts[N_WINDOW_FAULTS]; /* of the windows so far */

	/* What follows from the recipe. */
	double context;
	double pace; /* the least spacing of a channel */
	int32_t n_held;
	bool has_slow;
	bool takes_readings; /* even readings can stand for the grid */

	/* The current key. */
	int32_t key_number;
	const char *key;
	int64_t next_window;
	int64_t steps_before; /* the number of the key's steps before its current piece */
	double lost_until;    /* the position of the last reading dropped for lack of memory */
} Cutter;

extern Cutter cutter_start(const TableRecipe *recipe, WindowRange range, WindowVisitor visit,
                           void *arg);
extern void cutter_enter_key(Cutter *cutter, int32_t key_number, const char *key);

/*
 * Shows the windows that later readings can no longer change.  Returns the position from which the
 * key's next piece must repeat this one's readings.  That piece must also repeat the reading just
 * before that position, and the last reading of each held channel.
 */
extern double cutter_cut(Cutter *cutter, Piece *piece, bool is_last);

/*
 * Whether windows can be numbered at a position.  It is absurd otherwise, or not finite.  For
 * numbers the limit is a little below that of bin_of(), which leaves room for the windows around
 * it.
 */
static inline bool
position_is_usable(AxisKind kind, double position, double step)
{
	return fabs(position) < (kind == AXIS_NUMBER ? 0x1.fp45 * step : 0x1p57);
}

/*
 * How far rounding may have moved a position on an axis of numbers: 3 * 0.1 lies after 0.3.  That
 * is a small share of a step, or for a number as large as the seconds since 1970, a few last bits.
 */
static inline double
position_rounding(const TableRecipe *recipe, double position)
{
	return recipe->axis_kind == AXIS_NUMBER
	           ? fmax(1e-6 * recipe->step,
	                  2 * DBL_EPSILON * fmin(fabs(position), 0x1p46 * recipe->step))
	           : 0;
}

/*
 * Cuts a whole series.  Of the recipe, the columns are not used, and the channels only to find
 * kinds and spacings, by name or else by position.  A series without an axis is taken to be on the
 * grid, from place 0 on.  Any other must have times if the recipe has, and numbers if not.
 */
extern void cut_series(const TableRecipe *recipe, const Series *series, WindowVisitor visit,
                       void *arg);

#endif
