/*
 * view.h
 *	  A way to cut windows from a series, and patterns made ready to be compared with them.
 *
 * A window takes length steps, dilation apart, from each of a few channels; those values are its
 * taps.  The distance between two windows is the root of the mean squared difference of their taps.
 * Windows start stride steps apart, and their positions count them from 0.  A series too short for
 * one window is continued with its last value.
 */
#ifndef MTS_SJS_VIEW_H
#define MTS_SJS_VIEW_H

#include "base/numbers.h"
#include "dataset/schema.h"

#define MAX_VIEW_CHANNELS 4
#define MAX_VIEW_LENGTH 1024
#define MAX_VIEW_SPAN 8192

/* Patterns are compared with a series this many at a time, one in each vector lane. */
#define BANK_SIZE 32

/*
 * A normalised window is centred in each channel and divided by sqrt(variance + FLAT_VARIANCE).  So
 * a flat one is all zeros, and no test for flatness hangs on rounding.
 */
#define FLAT_VARIANCE 1e-8f

/* Squared distances that differ by less than this are equal: it is well above float4 rounding. */
#define SQUARE_RESOLUTION 1e-5f

typedef struct ShapeletView
{
	int32_t length;
	int32_t dilation;
	int32_t stride;      /* it divides the dilation */
	int32_t normalised;  /* the flags are not bool, so that views compare as bytes */
	int32_t differenced; /* a tap is the change from its step to the next */
	int32_t n_channels;
	int32_t channels[MAX_VIEW_CHANNELS]; /* ascending; the rest are 0 */
} ShapeletView;

/* The most that any of several views needs room for.  It starts as zeros. */
typedef struct ViewSize
{
	int32_t n_taps;
	int32_t n_channels;
	int32_t span;
} ViewSize;

/*
 * Patterns of one view.  With x a window and p a pattern, both of n taps, the squared distance is
 * |x|^2 / n + weights . x + power, where weights = -2 p / n and power = |p|^2 / n.
 */
typedef struct ViewBank
{
	int32_t width;  /* BANK_SIZE, or 1 for a pattern that shares its view with no other */
	float *weights; /* taps by width */
	float *powers;
} ViewBank;

static inline int32_t
view_taps(const ShapeletView *view)
{
	return view->length * view->n_channels;
}

/* The steps from a window's first to its last. */
static inline int32_t
view_span(const ShapeletView *view)
{
	return (view->length - 1) * view->dilation + 1 + view->differenced;
}

static inline int32_t
view_positions(const ShapeletView *view, int32_t series_length)
{
	return GREATER(0, series_length - view_span(view)) / view->stride + 1;
}

static inline ViewSize
view_size_with(ViewSize size, const ShapeletView *view)
{
	return (ViewSize){GREATER(size.n_taps, view_taps(view)),
	                  GREATER(size.n_channels, view->n_channels),
	                  GREATER(size.span, view_span(view))};
}

/* Copies the taps of the window at a position, channel after channel. */
extern void view_excerpt(const ShapeletView *view, const Sample *sample, int32_t position,
                         float *excerpt);

/* The floats that a bank occupies, and a bank laid over them. */
extern size_t bank_floats(int32_t n_taps, int32_t width);
extern ViewBank bank_over(float *floats, int32_t n_taps, int32_t width);

/* Makes an excerpt the pattern of one lane. */
extern void bank_set(const ViewBank *bank, int32_t lane, const ShapeletView *view,
                     const float *excerpt);

extern void write_view(Writer *out, const ShapeletView *view);
extern ShapeletView read_view(Reader *in, const Schema *schema);

#endif
