/*
 * chance.h
 *	  Upper bounds on the probability that a model which has learned nothing scores so well.
 */
#ifndef MTS_CHANCE_H
#define MTS_CHANCE_H

#include <stdint.h>

/* The held-out rows of one label, and the rows of any label that were given it. */
typedef struct LabelTally
{
	int32_t rows;
	int32_t predicted;
} LabelTally;

extern double chance_of_balanced_accuracy(double balanced_accuracy, const LabelTally *tallies,
                                          int32_t n_labels);

/* baseline is the RMSE of the targets' own mean. */
extern double chance_of_rmse(double rmse, double baseline, int32_t n_rows);

#endif
