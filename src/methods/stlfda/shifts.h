/*
 * shifts.h
 *	  Copies of rows that are shifted circularly in time, so that a match need not be in phase.
 */
#ifndef MTS_STLFDA_SHIFTS_H
#define MTS_STLFDA_SHIFTS_H

#include "dataset/training_set.h"

#define MAX_SHIFTS 99

typedef struct Shifts
{
	int32_t count; /* of copies, beside the row itself */
	double range;  /* the share of the length over which they are spread, around no shift */
} Shifts;

/* Copy 0 is the row itself.  The values are n_runs runs of length steps. */
extern void shift_values(const Shifts *shifts, int32_t copy, const float *values, int64_t n_runs,
                         int32_t length, float *shifted);

/* The most copies that the head has room for without giving up any of these rows. */
extern int32_t affordable_shifts(const TrainingSet *set);

/* Each row, followed by its copies.  If there is no room for all, it takes a seeded sample. */
extern TrainingSet with_shifted_copies(const TrainingSet *set, const Shifts *shifts, uint64_t seed);

#endif
