/*
 * binned_sum.h
 *	  A sum whose bits do not depend on the order of its terms.
 */
#ifndef MTS_SIGNAL_BINNED_SUM_H
#define MTS_SIGNAL_BINNED_SUM_H

#include <stdbool.h>
#include <stdint.h>

#define BINNED_SUM_DIGITS 4
#define MAX_BINNED_TERMS INT32_MAX

/* All zeros is the empty sum. */
typedef struct BinnedSum
{
	int64_t digits[BINNED_SUM_DIGITS]; /* the highest first */
	int32_t top;                       /* the position of that */
	int32_t count;                     /* of terms */
} BinnedSum;

/* The value is finite. */
extern void binned_sum_add(BinnedSum *sum, double value);
extern void binned_sum_merge(BinnedSum *sum, const BinnedSum *other);

/* Whether at most max_terms values could have made it. */
extern bool binned_sum_is_sound(const BinnedSum *sum, int32_t max_terms);

/* NaN if there is no term. */
extern double binned_sum_mean(const BinnedSum *sum);

#endif
