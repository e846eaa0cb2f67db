/*
 * clock_change.h
 *	  Where a zoneless axis crosses the times that the session's zone skips.
 */
#ifndef MTS_CLOCK_CHANGE_H
#define MTS_CLOCK_CHANGE_H

#include "pg/type/series_datum.h"

/* The step, after first, up to which the times of a time axis are sure to rise as timestamptz. */
extern int64_t rising_stretch_end(const StoredSeries *stored, int64_t first);

/* Warns, once in a statement, if the series has a reading at a time that is skipped. */
extern void warn_of_skipped_times(const Series *series);

#endif
