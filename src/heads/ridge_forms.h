/*
 * ridge_forms.h
 *	  The two ways to solve a ridge: by rows and by features.
 */
#ifndef MTS_RIDGE_FORMS_H
#define MTS_RIDGE_FORMS_H

#include "heads/linear.h"
#include "heads/ridge_penalty.h"

/* Enough rows to judge a penalty by. */
#define MAX_CHECKED_ROWS 2000

/* The rows of a fit.  If some are held out, they come last. */
typedef struct RowOrder
{
	int32_t count;
	int32_t n_held_out;
	int32_t *rows;
} RowOrder;

/* Rows at even intervals.  They are sorted by class, so that is a stratified sample. */
extern RowOrder row_order_sample(RowOrder order, int32_t at_most);

/* The lower triangle of the centred Z Z' over count features from first. */
extern double *row_gram(const Design *design, const RowOrder *order, int32_t first, int32_t count);

/* Chooses the penalty on Z Z', and fills in fit's scores, with the targets' means as intercepts. */
extern RidgeChoice solve_for_rows(const Design *design, const RowOrder *order, const double *gram,
                                  LinearFit *fit);

/* Completes that fit with w = Z'x, for the solution x. */
extern void weights_from_rows(const Design *design, const RowOrder *order, double *solution,
                              LinearFit *fit);

/* Fits through Z'Z, and returns the penalty. */
extern double fit_by_features(const Design *design, const RowOrder *order, LinearFit *fit);

/* Refuses at the start a fit to n rows of p features, n_held of them held, that is too large. */
extern void ridge_require_memory(int64_t n, int64_t p, int64_t n_held);

#endif
