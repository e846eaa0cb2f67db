/*
 * welch.h
 *	  Power spectra by the method of Welch (1967).
 */
#ifndef MTS_SIGNAL_WELCH_H
#define MTS_SIGNAL_WELCH_H

#include "base/fft.h"
#include "base/memory.h"
#include "signal/signal.h"

#define DEFAULT_WELCH_SEGMENT 256

/* Never changes, so threads can share it. */
typedef struct Welch
{
	int64_t segment; /* 2 to MAX_FFT_SIZE */
	int64_t n_bins;  /* bin k lies at k / segment cycles a step */
	const double *window;
	double window_power; /* the sum of its squares */
} Welch;

/* The powers will be those of the values times gain. */
extern Welch welch_create(int64_t segment, double gain);

/* Segments overlap by half. */
static inline int64_t
welch_hop(const Welch *welch)
{
	return welch->segment - welch->segment / 2;
}

/* Adds the periodogram of one segment to n_bins powers.  It does not allocate. */
extern void welch_add_segment(const Welch *welch, const double *values, FftWork work,
                              double *powers);

/* Turns the sum of n_segments periodograms into a one-sided density. */
extern void welch_finish(const Welch *welch, int64_t n_segments, double rate, double *powers);

/* The density over all runs that hold a segment.  Returns the steps in those; if 0, gives none. */
extern int64_t welch_density(const Welch *welch, const ChannelRuns *found, double rate,
                             double *density);

typedef struct Spectrum
{
	Series series; /* its axis is frequency; it is empty if no run has two steps */
	int64_t segment;
	int64_t n_values;   /* in the runs of all channels */
	int64_t n_left_out; /* of those, in runs that are shorter than a segment */
} Spectrum;

/* A segment of 0 means the default, or the longest run if that is shorter. */
extern Spectrum signal_spectrum(const Signal *signal, int64_t segment);

#endif
