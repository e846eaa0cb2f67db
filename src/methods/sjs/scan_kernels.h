/*
 * scan_kernels.h
 *	  Slides patterns along a series.  Both the joins and the transform are made of this.
 */
#ifndef MTS_SJS_SCAN_KERNELS_H
#define MTS_SJS_SCAN_KERNELS_H

#include "base/simd.h"
#include "methods/sjs/view.h"

/* Windows are cut this many at a time, so that they stay in the first cache. */
#define WINDOW_BATCH 64

/* A series is read in stretches of this many windows, so that no work area grows with it. */
#define STRETCH_WINDOWS 1024

/* As a max_windows. */
#define ALL_WINDOWS INT32_MAX

/* How the patterns of a bank match one series. */
typedef struct BankMatches
{
	float distances[BANK_SIZE]; /* to the nearest window */
	float positions[BANK_SIZE]; /* of the first such window: 0 at the start, 1 at the end */
	float shares[BANK_SIZE];    /* of the windows that are within the pattern's limit */
} BankMatches;

/*
 * Each takes an aligned work area of scan_work_floats().  Of a series with more than max_windows,
 * only this many are compared, in evenly spread stretches.
 */
typedef struct ScanKernels
{
	/* The distance from each pattern of a full bank to its nearest window. */
	void (*nearest)(const ShapeletView *view, const Sample *sample, const ViewBank *bank,
	                int32_t max_windows, float *work, float *distances);

	/* The same and more; limits holds a squared distance for each pattern. */
	void (*match)(const ShapeletView *view, const Sample *sample, const ViewBank *bank,
	              const float *limits, float *work, BankMatches *matches);

	/*
	 * For a bank of width 1: the squared distance to each window, then up to MAX_LANES of padding.
	 */
	void (*profile)(const ShapeletView *view, const Sample *sample, const ViewBank *bank,
	                int32_t max_windows, float *work, float *squares);
} ScanKernels;

DECLARE_KERNELS(ScanKernels, scan_kernels);

static inline int32_t
scanned_windows(const ShapeletView *view, const Sample *sample, int32_t max_windows)
{
	return LESSER(view_positions(view, sample->length), max_windows);
}

/* The room for one channel of a stretch, with what whole vectors touch past its end. */
static inline size_t
scan_strip_floats(int32_t span, int32_t series_length)
{
	return round_up(LESSER(series_length, STRETCH_WINDOWS) + span + 2 * MAX_LANES, MAX_LANES);
}

static inline size_t
scan_work_floats(ViewSize size, int32_t series_length)
{
	return (size_t) (size.n_taps + 1) * WINDOW_BATCH +
	       size.n_channels * scan_strip_floats(size.span, series_length);
}

#endif
