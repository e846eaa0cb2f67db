/*
 * ridge_forms.h
 *	  The two ways to solve a ridge: the dual through Z Z', and the primal through Z'Z.
 */
#ifndef MTS_RIDGE_FORMS_H
#define MTS_RIDGE_FORMS_H

#include "heads/linear/linear.h"
#include "heads/linear/ridge_penalty.h"

/* Enough rows to judge a penalty by. */
#define MAX_CHECKED_ROWS 2000

#define RIDGE_FOLDS 5

/*
 * The rows of a fit.  Those that are held out to choose the penalty come last; with none, it is
 * chosen by leave-one-out.  The first rows may make up extra folds, which are scored in turn with
 * that penalty to give the calibration more to go by.
 */
typedef struct RowOrder
{
	int32_t count;
	int32_t n_held_out;
	int32_t *rows;
	int32_t n_extra_folds;
	int32_t fold_starts[RIDGE_FOLDS]; /* of each extra fold, and then of the other rows */
} RowOrder;

/* A stratified sample of about at_most rows, with no extra folds. */
extern RowOrder row_order_sample(const TrainingSet *set, RowOrder order, int32_t at_most);

/* These fit, and return the penalty.  gram is Z Z' if that is at hand, and otherwise NULL. */
extern double ridge_fit_dual(const Design *design, const RowOrder *order, const double *gram,
                             LinearFit *fit);
extern double ridge_fit_primal(const Design *design, const RowOrder *order, LinearFit *fit);

/* The lower triangle of the centred Z Z' over count features from first. */
extern double *row_gram(const Design *design, const RowOrder *order, int32_t first, int32_t count);

/* Chooses the penalty on Z Z', and fills in fit's scores, with the targets' means as intercepts. */
extern RidgeChoice solve_for_rows(const Design *design, const RowOrder *order, const double *gram,
                                  LinearFit *fit);

/* Whether a fall in the mean squared error of unseen rows is worth more features or more rows. */
extern bool ridge_gain_repays(const Design *design, double without, double with);

/* Refuses at the start a fit to n rows of p features, n_held of them held, that is too large. */
extern void ridge_require_memory(int64_t n, int64_t p, int64_t n_held);

/* The rest is shared by the two forms.  This says whether the features are rounded to 16 bits. */
extern bool ridge_rounds(const RowOrder *order);
extern double *ridge_empty_gram(int64_t order);
extern double *ridge_target_means(const Design *design, const int32_t *rows, int32_t count);
extern double *ridge_centered_targets(const Design *design, const int32_t *rows, int32_t count,
                                      const double *means);

/* Adds factor * offsets to each row. */
extern void ridge_shift_rows(double *matrix, int32_t n_rows, int32_t width, double factor,
                             const double *offsets);

/* Takes from the intercepts what the weights make of the features' means. */
extern void ridge_center_intercepts(const Design *design, const double *feature_means,
                                    LinearFit *fit);

/* Appends a solution's scores of the system's checked rows to fit, which has reserved room. */
extern void ridge_reserve_scores(const Design *design, int32_t n_more, LinearFit *fit);
extern void ridge_add_scores(const Design *design, const RidgeSystem *system,
                             const double *solution, const double *means, const int32_t *rows,
                             LinearFit *fit);

/* Replaces the held-out scores of such a fit by those from another Gram matrix of the same rows. */
extern void ridge_rescore_dual(const Design *design, const RowOrder *order, const double *gram,
                               double alpha, LinearFit *fit);

#endif
