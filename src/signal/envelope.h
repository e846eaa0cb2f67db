/*
 * envelope.h
 *	  The envelope of a signal: the size of its analytic signal.
 */
#ifndef MTS_SIGNAL_ENVELOPE_H
#define MTS_SIGNAL_ENVELOPE_H

#include "signal/welch.h"

/* The most steps without a gap.  Beyond one transform, the time grows with their square. */
#define MAX_ENVELOPE_RUN 10000000

/* For a count that fft_takes_size().  results may replace values.  It does not allocate. */
extern void envelope_by_transform(const double *values, int64_t count, FftWork work,
                                  double *results);

extern Series signal_envelope(const Signal *signal);

#endif
