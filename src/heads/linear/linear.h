/*
 * linear.h
 *	  A fitted linear head, whether ridge or SVM found its weights.
 */
#ifndef MTS_LINEAR_H
#define MTS_LINEAR_H

#include "heads/design.h"
#include "heads/head.h"

typedef struct LinearFit
{
	double *weights;    /* n_columns by n_features, of the standardised features */
	double *intercepts; /* n_columns */

	/* Scores (n_checked by n_columns) that these rows got from fits that did not see them. */
	int32_t n_checked;
	const int32_t *checked;
	double *scores;

	int32_t n_sampled; /* the rows that it learned from, if those were not all; otherwise 0 */
} LinearFit;

/* The share of the checked rows that are classified wrongly, and their mean squared error. */
extern double linear_error_rate(const Design *design, const LinearFit *fit);
extern double linear_squared_error(const Design *design, const LinearFit *fit);

/* The mean over the classes of their mean squared errors, in which a rare one counts in full. */
extern double linear_balanced_error(const Design *design, const LinearFit *fit);

/* Writes the head, and returns the scores of the checked rows. */
extern HeldOut linear_write(const Design *design, const LinearFit *fit, Writer *out);

extern const void *linear_load(const Extractor *extractor, Reader *in);
extern void linear_decide(const void *state, const float *features, double *outputs);
extern void linear_attribute(const void *state, const float *features, int32_t output,
                             int32_t rival, double *contributions);
extern void linear_slopes(const void *state, const float *features, int32_t output, int32_t rival,
                          float *slopes);
extern FeatureWeight linear_weigh(const void *state, int32_t feature);

#endif
