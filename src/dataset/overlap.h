/*
 * overlap.h
 *	  Finds training rows that are overlapping windows of one recording.
 */
#ifndef MTS_OVERLAP_H
#define MTS_OVERLAP_H

#include "dataset/training_set.h"

/* A group for each row, which holds a stretch of one recording; NULL if few rows overlap. */
extern const int32_t *overlap_groups(const TrainingSet *set);

/* The rows, with those that overlap or are copies joined into one.  count gets their number.
 */
extern const Sample *overlap_join(const TrainingSet *set, int32_t *count);

#endif
