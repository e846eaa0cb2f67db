/*
 * calibrate.h
 *	  Turns scores into probabilities.
 */
#ifndef MTS_CALIBRATE_H
#define MTS_CALIBRATE_H

#include <stdint.h>

#define MAX_CALIBRATION_FACTOR 1e3

/* The factor by which held-out scores (n_rows by n_classes) become the best logits. */
extern double calibration_factor(const double *scores, const int32_t *classes, int32_t n_rows,
                                 int32_t n_classes);

/* Replaces logits by probabilities. */
extern void softmax(double *values, int32_t count);

#endif
