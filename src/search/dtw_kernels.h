/*
 * dtw_kernels.h
 *	  The inner loops of dynamic time warping: for one pair, and for the windows of a search.
 */
#ifndef MTS_DTW_KERNELS_H
#define MTS_DTW_KERNELS_H

#include "base/simd.h"
#include "search/dtw.h"

#define DTW_PADDING (INT64_C(2) * MAX_LANES)

/* Values lie channel after channel.  Both series are followed by DTW_PADDING more. */
typedef struct DtwPair
{
	DtwBand band;
	int32_t n_channels;
	double *longer;
	double *reversed; /* the shorter series, from its last step to its first */
	int64_t width;    /* no antidiagonal has more cells in the band */
	double *cells;    /* aligned work areas of dtw_pair_room() */
	double *corners;
} DtwPair;

static inline int64_t
dtw_pair_room(const DtwPair *pair)
{
	return pair->width + DTW_PADDING;
}

/* The steps of one series with which a step of the other may pair, both included. */
typedef struct DtwReach
{
	int32_t first;
	int32_t last;
} DtwReach;

/* The range of the query's values that one value of a window may pair with. */
typedef struct EnvelopePoint
{
	int32_t channel;
	int32_t step;
	double lower;
	double upper;
} EnvelopePoint;

/* A value of the query.  The two runs that start at these steps of a window cover its reach. */
typedef struct QueryPoint
{
	int32_t channel;
	int32_t step;
	int32_t runs[2];
	double value;
} QueryPoint;

/* A query, as windows of one length see it.  Points stand in the order in which to try them. */
typedef struct DtwEnvelope
{
	int64_t length;           /* of a window */
	DtwReach *reaches;        /* for each step of a window */
	EnvelopePoint *points;    /* for each value of a window; those of both ends come first */
	QueryPoint *query_points; /* for each value of the query but those of its ends */
} DtwEnvelope;

/* Consecutive windows.  Each array over them has stride numbers for each channel. */
typedef struct DtwBlock
{
	int32_t n_channels;
	int64_t query_length;
	double *query; /* channel after channel */
	bool znorm;
	int64_t stride; /* at least twice MAX_LANES more than the values of a channel */
	double *values;

	/* The least and the greatest of run_length values, from each step on. */
	int64_t run_length;
	double *lows;
	double *highs;

	/* A window's value is (value - origin - offset) * scale, where the origin is its first or 0. */
	double *offsets;
	double *scales; /* given as energies, which are NaN for a window that has no distance */

	/* Work areas of MAX_LANES numbers for each step of the longest window, and two more steps. */
	double *row_bounds;    /* has that for each channel */
	double *column_bounds; /* likewise */
	double *row;
	double *costs;
} DtwBlock;

typedef struct DtwKernels
{
	/* The squared distance. */
	double (*warp_pair)(const DtwPair *pair);

	/* Fills the block's lows and highs from its values. */
	void (*bound_runs)(const DtwBlock *block);

	/*
	 * For each of count windows whose squared distance is below both the limit and its entry in
	 * squares, stores it there, and the window's length in lengths.
	 */
	void (*warp_windows)(const DtwBlock *block, const DtwEnvelope *envelope, int64_t count,
	                     double limit, double *squares, int32_t *lengths);
} DtwKernels;

DECLARE_KERNELS(DtwKernels, dtw_kernels);

#endif
