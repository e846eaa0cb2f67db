/*
 * split.h
 *	  Divides examples into those to train on and those to measure by.
 *
 * No split depends on the order of the examples.
 */
#ifndef MTS_SPLIT_H
#define MTS_SPLIT_H

#include "validate/examples.h"

/* One part in so many is held out. */
#define HELD_OUT_PART 5

/* What is kept together, and so what a held-out score speaks for. */
typedef enum SplitKind
{
	SPLIT_BY_ORDER,
	SPLIT_BY_GROUP,
	SPLIT_BY_AXIS,
	SPLIT_BY_CONTENT
} SplitKind;

/* An example that is neither trained on nor held out overlaps a held-out one of its group. */
typedef struct Split
{
	SplitKind kind;
	bool *trained;
	bool *held_out;
	int32_t n_trained;
	int32_t n_held_out;
} Split;

extern const char *split_kind_name(SplitKind kind);
extern SplitRule split_rule_from_name(const char *name);

/*
 * A fold below HELD_OUT_PART for each example.  Fold 0 is the fifth to hold out, and is not empty.
 * Others may be, or may have two fifths.
 */
extern int32_t *split_into_fifths(const Examples *examples);

/* A fold from 0 to n_folds - 1 for each example.  None is empty. */
extern int32_t *split_assign_folds(const Examples *examples, int32_t n_folds);
extern Split split_for_fold(const Examples *examples, const int32_t *folds, int32_t fold);

/* Raises an error if the split leaves nothing to train on. */
extern void split_require_training_rows(const Examples *examples, const Split *split);

#endif
