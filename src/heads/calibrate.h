/*
 * calibrate.h
 *	  Turns scores into probabilities.
 */
#ifndef MTS_CALIBRATE_H
#define MTS_CALIBRATE_H

#include "learn/method.h"

#define MAX_CALIBRATION_FACTOR 1e3

/* With one held-out row of a label, a calibration would only learn that row. */
#define MIN_HELD_OUT_OF_LABEL 2

/*
 * The factor by which held-out scores (n_rows by n_classes) become the best logits.  Each row
 * counts with the weight of its class, or once if weights is NULL.
 */
extern double calibration_factor(const double *scores, const int32_t *classes, int32_t n_rows,
                                 int32_t n_classes, const double *weights);

/* That factor, less what the luck of having few held-out groups may have added. */
extern double calibration_factor_for_groups(const HeldOut *held_out, const double *weights,
                                            double factor);

/* The logarithm of the sum of the exponentials, which does not overflow. */
extern double log_sum_exp(const double *values, int32_t count);

/* Replaces logits by probabilities. */
extern void softmax(double *values, int32_t count);

/* The same for a series with that anomaly score, which above 1 makes them more even. */
extern void softmax_with_doubt(double *values, int32_t count, double anomaly);

#endif
