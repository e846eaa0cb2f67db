/*
 * rare_labels.h
 *	  Calibrates the scores of rare labels, and finds how likely one must be to be the answer.
 */
#ifndef MTS_RARE_LABELS_H
#define MTS_RARE_LABELS_H

#include "learn/method.h"

/* Label k has the logit gains[k] * score + biases[k]. */
typedef struct LabelScaling
{
	double *gains;
	double *biases;
} LabelScaling;

typedef struct HeldOutLogits
{
	const HeldOut *held_out;
	const int32_t *classes;
	const double *weights; /* of each class: how many rows one held-out row stands for */
	LabelScaling scaling;
	double *log_totals; /* for each row, the logarithm of the sum of exp(logit) */
} HeldOutLogits;

/* Refits the gain and the bias of one label with the others fixed, and updates the totals. */
extern void rare_label_calibrate(HeldOutLogits *logits, int32_t label);

/* The probability from which answering a label does most for macro F1; at most a half. */
extern double rare_label_threshold(const HeldOutLogits *logits, int32_t label);

#endif
