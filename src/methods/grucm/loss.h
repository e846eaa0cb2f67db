/*
 * loss.h
 *	  How wrong a network's outputs are.
 */
#ifndef MTS_GRUCM_LOSS_H
#define MTS_GRUCM_LOSS_H

#include "heads/calibrate.h"

/* The right answer for a row. */
typedef struct GruTarget
{
	int32_t label; /* or -1 in a regression */
	double target;
} GruTarget;

/*
 * Returns the squared error, or the cross-entropy with the share smoothing of the label spread over
 * all labels.  Replaces the outputs by the gradient.
 */
extern double gru_loss(GruTarget truth, double smoothing, int32_t n_outputs, double *outputs);

#endif
