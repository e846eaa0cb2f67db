/*
 * ridge.h
 *	  Ridge regression on features.
 */
#ifndef MTS_RIDGE_H
#define MTS_RIDGE_H

#include "learn/method.h"

/*
 * How well a ridge on these features (n_rows by n_features) predicts rows that it has not seen, for
 * a method that chooses between candidates.  Lower is better: it is the share of wrong labels, with
 * ties broken by squared error, or the mean squared error of the scaled target.  With more rows
 * than features, every_fold scores all folds of a hold-out, which leaves less to luck than one.
 */
extern double ridge_validation_loss(const TrainingSet *set, const float *features,
                                    int32_t n_features, bool every_fold);

#endif
