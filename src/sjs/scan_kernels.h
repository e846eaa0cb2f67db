/*
 * scan_kernels.h
 *	  Slides patterns along a series.  Both the joins and the transform are made of this.
 */
#ifndef MTS_SJS_SCAN_KERNELS_H
#define MTS_SJS_SCAN_KERNELS_H

#include "base/simd.h"
#include "sjs/view.h"

/* Windows are cut this many at a time, so that they stay in the first cache. */
#define WINDOW_BATCH 64

/* How the patterns of a bank match one series. */
typedef struct Matches
{
	float distances[BANK_SIZE]; /* to the nearest window */
	float places[BANK_SIZE];    /* of the first such window: 0 at the start, 1 at the end */
	float shares[BANK_SIZE];    /* of the windows that are within the pattern's limit */
} Matches;

/* Each takes an aligned work area of scan_work_floats(). */
typedef struct ScanKernels
{
	/* The distance from each pattern of a full bank to its nearest window. */
	void (*nearest)(const View *view, const Sample *sample, const Bank *bank, float *work,
	                float *distances);

	/* The same and more; limits holds a squared distance for each pattern. */
	void (*match)(const View *view, const Sample *sample, const Bank *bank, const float *limits,
	              float *work, Matches *matches);

	/* The squared distance from one pattern to every window, then up to MAX_LANES of padding. */
	void (*profile)(const View *view, const Sample *sample, const Bank *bank, int32_t lane,
	                float *work, float *squares);
} ScanKernels;

DECLARE_KERNELS(ScanKernels, scan_kernels);

/* The room for one channel, with what the last vector of windows reads past its end. */
static inline size_t
scan_strip_floats(int32_t span, int32_t series_length)
{
	return round_up(GREATER(series_length, span) + MAX_LANES, MAX_LANES);
}

static inline size_t
scan_work_floats(ViewSize size, int32_t series_length)
{
	return (size_t) (size.n_taps + 1) * WINDOW_BATCH +
	       size.n_channels * scan_strip_floats(size.span, series_length);
}

#endif
