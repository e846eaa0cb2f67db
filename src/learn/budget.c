/*
 * budget.c
 *	  How many features a default fit can afford.
 */
#include "learn/budget.h"

#include <math.h>

#include "base/numbers.h"
#include "learn/method.h"

/* Fewer features than the first cost accuracy, and fewer than the second cost much of it. */
#define ENOUGH_FEATURES 2048
#define MIN_FEATURES 1000

/*
 * A ridge costs rows * features * the lesser of the two.  Features are cut to keep a fit quick, but
 * only down to enough of them, from where the cost is linear in the rows.  They are cut again when
 * that cost outgrows a long fit.
 */
int32_t
feature_budget(int32_t n_rows, int32_t multiple)
{
	const double quick = floor(GREATER(QUICK_FIT_WORK / n_rows / n_rows, ENOUGH_FEATURES));
	const double bearable = GREATER(sqrt(LONG_FIT_WORK / n_rows), MIN_FEATURES);

	return (int32_t) LESSER(LESSER(multiple * quick, bearable), MAX_FEATURES);
}
