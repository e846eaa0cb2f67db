/*
 * axis_ticks.h
 *	  The ticks along the axis of a series: times, numbers or steps.
 */
#ifndef MTS_AXIS_TICKS_H
#define MTS_AXIS_TICKS_H

#include "draw/ticks.h"
#include "series/series.h"

/* The series is not empty.  Times with a zone are shown in that of the session. */
extern Ticks axis_ticks(const Series *series);

#endif
