/*
 * evaluation.h
 *	  Measures a way of fitting: chooses the folds, pools their predictions, and scores them.
 *
 * The caller fits and predicts:
 *
 *	  evaluation_start()
 *	  while (evaluation_next_split())
 *		  evaluation_add()
 *	  evaluation_finish()
 */
#ifndef MTS_EVALUATION_H
#define MTS_EVALUATION_H

#include "validate/promotion.h"
#include "validate/split.h"

typedef struct Evaluation
{
	const Examples *source;
	const Criterion *criterion;
	Examples placed; /* see recordings_place() */
	Candidate candidate;

	const int32_t *folds;
	int32_t first_fold;
	int32_t n_tried; /* folds, in a circle from that one */
	int32_t n_fits;
	bool needs_more; /* groups or runs */

	/* The first split, whose model is the one to store unless it lacks a label. */
	Split hold_out;
	Predictions hold_out_predictions;
	bool lacks_label;

	/* The rows of the first split on which that model can fairly be compared with another. */
	bool *comparable;
} Evaluation;

/* The store must outlast the result. */
extern Evaluation *evaluation_start(const Examples *examples, const SeriesStore *store,
                                    const Criterion *criterion, const Metric *metric);

/* Returns false when enough has been held out.  There is always a first split. */
extern bool evaluation_next_split(Evaluation *evaluation, Split *split);

/* Takes the predictions for that split's held-out rows, and keeps pointers into them. */
extern void evaluation_add(Evaluation *evaluation, const Split *split,
                           const Predictions *predictions);

/* Completes the candidate.  labels are those of the model that is to be stored. */
extern void evaluation_finish(Evaluation *evaluation, const Dictionary *labels);

/* The scores of some predictions, their range, and what became of the rows of the split. */
extern Settings evaluation_scores(const Evaluation *evaluation, const Split *split,
                                  const Predictions *predictions);

#endif
