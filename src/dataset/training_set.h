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
	bool groups_given; /* they came with the rows, and were not guessed from the values */

	/* The range of the targets before they were scaled, over all rows of the fit. */
	double least_target;
	double greatest_target;
} TrainingSet;

static inline int32_t
training_set_group(const TrainingSet *set, int32_t row)
{
	return set->groups != NULL ? set->groups[row] : row;
}

/* A class is rare if it has under half of an even share of the rows. */
static inline bool
class_is_rare(int64_t n_own, int64_t n_rows, int32_t n_classes)
{
	return 2 * n_own * n_classes < n_rows;
}

extern int32_t training_set_median_length(const TrainingSet *set);
extern int32_t training_set_count_groups(const TrainingSet *set);

/* One more than the greatest number of a group. */
extern int32_t training_set_group_limit(const TrainingSet *set);

/* Class k has rows starts[k] to starts[k + 1] - 1; in a subset or a fine-tuning, maybe none. */
extern int32_t *training_set_class_starts(const TrainingSet *set);

/* The rows whose flag is set, in the same order.  Their values are shared, not copied. */
extern TrainingSet training_set_subset(const TrainingSet *set, const bool *chosen);

/*
 * A seeded sample of about max_rows rows.  The classes are in proportion, except that none is
 * thinned to the point of being rare in it.
 */
extern TrainingSet training_set_sample(const TrainingSet *set, int32_t max_rows, uint64_t seed);

/* A seeded sample of at most max_per_class rows from each class. */
extern TrainingSet training_set_cap_classes(const TrainingSet *set, int32_t max_per_class,
                                            uint64_t seed);

/* Such a sample of count listed rows, or of all if rows is NULL, at even intervals and in order. */
extern int32_t *training_set_spaced_rows(const TrainingSet *set, const int32_t *rows,
                                         int32_t *count, int32_t max_rows);

/* A seeded fold for each row, with every class spread evenly and related rows together. */
extern int32_t *training_set_folds(const TrainingSet *set, int32_t n_folds, uint64_t seed);

#endif
