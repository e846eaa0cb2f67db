/*
 * butterworth.h
 *	  Keeps a band of frequencies, with no delay.
 */
#ifndef MTS_SIGNAL_BUTTERWORTH_H
#define MTS_SIGNAL_BUTTERWORTH_H

#include "signal/signal.h"

/* Keeps what lies above low and below high.  One of them may be 0, which means no such edge. */
extern Series signal_filter(const Signal *signal, double low, double high);

#endif
