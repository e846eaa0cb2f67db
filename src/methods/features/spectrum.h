/*
 * spectrum.h
 *	  The spectra of the channels and of their envelopes: a part of auto, in the form of a method.
 */
#ifndef MTS_SPECTRUM_H
#define MTS_SPECTRUM_H

#include "learn/method.h"

/* Its fit() writes nothing for rows that do not vibrate. */
extern const Method spectrum_method;

#endif
