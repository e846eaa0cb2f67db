/*
 * kinds_argument.h
 *	  The argument that says of what kind each channel is.
 */
#ifndef MTS_KINDS_ARGUMENT_H
#define MTS_KINDS_ARGUMENT_H

#include "utils/jsonb.h"

#include "series/kinds.h"
#include "series/series.h"

/* The kind of each channel, from an object whose keys are names, positions or "*" for the rest. */
extern ChannelKind *kinds_from_jsonb(Jsonb *kinds, const Channels *channels);

#endif
