/*
 * unscale.h
 *	  The way back from a sample to a series.
 */
#ifndef MTS_UNSCALE_H
#define MTS_UNSCALE_H

#include "dataset/schema.h"

/*
 * A sample that has every channel, in the user's units, with the schema's channels and no axis.  If
 * each series was scaled by itself, those units are lost, and it stays z-normalised.
 */
extern Series unscaled_series(const Schema *schema, const Sample *sample);

#endif
