/*
 * moving.h
 *	  Moving means and medians, and differences.
 *
 * These need no grid: they take the readings of each channel as they are, between its gaps.
 */
#ifndef MTS_SIGNAL_MOVING_H
#define MTS_SIGNAL_MOVING_H

#include "series/windows.h"

typedef enum Smoothing
{
	SMOOTH_MEAN,
	SMOOTH_MEDIAN
} Smoothing;

/* A window reaches from half its length before a reading up to, but without, as much after it. */
extern Series signal_smooth(const Series *series, WindowExtent length, Smoothing how);

/* Each reading less the one before; missing for the first, and after a gap. */
extern Series signal_diff(const Series *series);

#endif
