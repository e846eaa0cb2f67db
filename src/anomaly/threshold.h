/*
 * threshold.h
 *	  The score that only a given share of healthy steps exceeds.
 */
#ifndef MTS_THRESHOLD_H
#define MTS_THRESHOLD_H

#include <stdint.h>

/* The bulk ends where this share of the scores is left. */
#define TAIL_SHARE 0.2

/* Both take held-out scores in the order of time, with NaN for none. */

/* From the bulk of the scores alone, so that any number of anomalies may be among them. */
extern double threshold_by_bulk(const float *scores, int64_t count, double false_alarms);

/* Also at least what the scores show once a few anomalies are set aside, which become NaN. */
extern double threshold_of_healthy(float *scores, int64_t count, double false_alarms);

#endif
