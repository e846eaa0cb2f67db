/*
 * windows.h
 *	  How far the windows of one size lie from their nearest healthy ones.
 */
#ifndef MTS_ANOMALY_WINDOWS_H
#define MTS_ANOMALY_WINDOWS_H

#include "anomaly/recording.h"
#include "anomaly/window_kernels.h"
#include "base/numbers.h"

#define MIN_WINDOW 16
#define MAX_WINDOW 32768
#define WINDOWS_PER_STEP 8

/* A window is described in two ways, and each has its own neighbours. */
typedef enum View
{
	VIEW_STATISTICS,
	VIEW_SHAPE,
	N_VIEWS
} View;

typedef struct WindowModel
{
	int32_t size;                /* a multiple of WINDOWS_PER_STEP */
	int32_t min_read;            /* a window with fewer readings is not judged */
	float centers[N_STATISTICS]; /* a statistic is standardised as (x - center) * gain */
	float gains[N_STATISTICS];
	References references[N_VIEWS];
	float usual[N_VIEWS];     /* the distance of held-out healthy windows */
	float spreads[N_VIEWS];   /* and its deviation */
	const int64_t *positions; /* of the references in the recording; not stored */
	int64_t exclusion;        /* a held-out window ignores references that start nearer than this */
} WindowModel;

/*
 * The mean distance of the windows over each cell, or NaN if none was judged.  Step t lies in the
 * cell (t + offset) / stride.  A stretch that is shorter than the window has no cells.
 */
typedef struct WindowCurve
{
	int32_t stride;
	int32_t offset;
	int32_t n_cells;
	float *cells[N_VIEWS];
} WindowCurve;

static inline int32_t
view_width(View view, int32_t size)
{
	return view == VIEW_STATISTICS ? N_STATISTICS : size < SHAPE_POINTS ? MIN_WINDOW : SHAPE_POINTS;
}

/* Draws references, and sets all but usual and spreads.  Returns false if there are too few. */
extern bool windows_fit(WindowModel *model, const Recording *recording, int32_t channel,
                        double drift, int32_t max_references, uint64_t seed);

/* Derives half_squares.  Returns false if a description is too large. */
extern bool references_finish(References *references);

extern WindowCurve windows_curve(const WindowModel *model, const Stretch *stretch, int32_t channel);

/* The statistics of the reference that is nearest to the window from that step. */
extern void windows_nearest_statistics(const WindowModel *model, const Stretch *stretch,
                                       int32_t channel, int32_t first, float *statistics);

#endif
