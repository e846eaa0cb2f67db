/*
 * scores.h
 *	  How good predictions are.  The SQL aggregates and validation both count with these.
 */
#ifndef MTS_SCORES_H
#define MTS_SCORES_H

#include "base/dictionary.h"
#include "learn/settings.h"

/* All zeros is an empty matrix.  Every call that adds to one must be made in the same scope. */
typedef struct Confusion
{
	Dictionary labels;
	int64_t capacity;
	double *counts; /* capacity by capacity: true label, then predicted */
} Confusion;

extern void confusion_add(Confusion *confusion, const char *label, const char *predicted,
                          double count);

/* The members of mts_score's result, for at least one row. */
extern Settings confusion_scores(const Confusion *confusion);

/* Sums over pairs of a target and its prediction.  All zeros is no pairs. */
typedef struct Residuals
{
	double count;
	double mean; /* of the targets */
	double squares_about_mean;
	double squared_errors;
	double absolute_errors;
} Residuals;

extern void residuals_add(Residuals *total, double target, double predicted);
extern void residuals_merge(Residuals *total, const Residuals *more);

/* The members of mts_score_values' result, for at least one row. */
extern Settings residuals_scores(const Residuals *residuals);

#endif
