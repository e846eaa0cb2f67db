/*
 * packets.h
 *	  Restores the times of readings that were sent in packets and stamped on arrival.
 */
#ifndef MTS_PACKETS_H
#define MTS_PACKETS_H

#include "series/rhythm.h"

/*
 * Spreads the readings of each packet evenly from its arrival to that of the next.  at holds count
 * ascending positions.  Returns whether there were packets.
 */
extern bool packets_spread(double *at, int64_t count, AxisKind kind, RhythmHints hints);

#endif
