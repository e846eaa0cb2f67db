/*
 * chance.h
 *	  Upper bounds on the probability that a model which has learned nothing scores so well.
 */
#ifndef MTS_CHANCE_H
#define MTS_CHANCE_H

#include "validate/label_runs.h"

/* The held-out rows of one label, and the rows of any label that were given it. */
typedef struct LabelTally
{
	int32_t rows;
	int32_t predicted;
} LabelTally;

/* The rows of a run are guessed all at once.  With no runs, each row is on its own. */
extern double chance_of_balanced_accuracy(double balanced_accuracy, const LabelTally *tallies,
                                          int32_t n_labels, const LabelRuns *runs);

/* baseline is the RMSE of the targets' own mean. */
extern double chance_of_rmse(double rmse, double baseline, int32_t n_rows, const LabelRuns *runs);

#endif
