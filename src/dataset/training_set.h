/*
 * training_set.h
 *	  The rows that a method learns from.
 *
 * Rows are in a canonical order (label or target, length, then values), so that seeded choices do
 * not depend on the order in which they arrived.  The rows of one class are therefore adjacent.
 */
#ifndef MTS_TRAINING_SET_H
#define MTS_TRAINING_SET_H

#include "dataset/schema.h"

typedef struct TrainingSet
{
	const Schema *schema;
	int32_t n_rows;
	const Sample *rows;

	/* The labels' positions; for regression, up to 8 bins of the target; unsupervised, all 0. */
	int32_t n_classes;
	const int32_t *classes;
	const double *targets; /* for regression, scaled as the schema says; otherwise NULL */

	/*
	 * A number, from 0, that related rows share: those of one device, or overlapping windows of one
	 * recording.  Validation must keep them on one side.  NULL if all rows are independent.
	 */
	const int32_t *groups;
} TrainingSet;

static inline int32_t
training_set_group(const TrainingSet *set, int32_t row)
{
	return set->groups != NULL ? set->groups[row] : row;
}

extern int32_t training_set_median_length(const TrainingSet *set);

/* Class k has rows starts[k] to starts[k + 1] - 1; in a subset or a fine-tuning, maybe none. */
extern int32_t *training_set_class_starts(const TrainingSet *set);

/* The rows whose flag is set, in the same order.  Their values are shared, not copied. */
extern TrainingSet training_set_subset(const TrainingSet *set, const bool *chosen);

/* A seeded sample of about max_rows rows, with the classes in proportion and none left out. */
extern TrainingSet training_set_sample(const TrainingSet *set, int32_t max_rows, uint64_t seed);

/* A seeded sample of at most max_per_class rows from each class. */
extern TrainingSet training_set_cap_classes(const TrainingSet *set, int32_t max_per_class,
                                            uint64_t seed);

/* The positions of at most max_rows rows at even intervals, which is a stratified sample. */
extern int32_t *training_set_spaced_rows(const TrainingSet *set, int32_t max_rows, int32_t *count);

/* A seeded fold for each row, with every class spread evenly and related rows together. */
extern int32_t *training_set_folds(const TrainingSet *set, int32_t n_folds, uint64_t seed);

#endif
