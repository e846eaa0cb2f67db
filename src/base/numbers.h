/*
 * numbers.h
 *	  Small arithmetic, ordering and selection.
 */
#ifndef MTS_NUMBERS_H
#define MTS_NUMBERS_H

#include <stddef.h>
#include <stdint.h>

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(x, low, high) LESSER(GREATER(x, low), high)
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define COUNT_OF(array) ((int32_t) (sizeof(array) / sizeof((array)[0])))

static inline int64_t
ceil_div(int64_t n, int64_t divisor)
{
	return (n + divisor - 1) / divisor;
}

static inline int64_t
round_up(int64_t n, int64_t multiple)
{
	return ceil_div(n, multiple) * multiple;
}

/* Adds a value to count ascending ones, without a branch on any of them.  No NaN. */
static inline void
insert_ascending(float *sorted, int32_t count, float value)
{
	for (int32_t at = 0; at < count; at++)
	{
		const float held = sorted[at];

		sorted[at] = LESSER(held, value);
		value = GREATER(held, value);
	}
	sorted[count] = value;
}

/* The value of the given rank, 0 being the least, in linear time.  Reorders values; no NaN. */
extern float select_float(float *values, int64_t count, int64_t rank);
extern double select_double(double *values, int64_t count, int64_t rank);

/* Allocates 0 to count - 1. */
extern int32_t *indexes_below(int32_t count);

/* The indexes below count in the given order; the lower wins a tie. */
typedef int (*IndexOrder)(const void *arg, int32_t a, int32_t b);
extern int32_t *order_by(int32_t count, IndexOrder compare, const void *arg);

/* The indexes of keys from the greatest key to the least; the lower index wins a tie. */
extern int32_t *order_descending(const double *keys, int32_t count);

/* The index of the first greatest value. */
extern int32_t index_of_max(const double *values, int32_t count);

static inline double
mean_of_floats(const float *values, int64_t count)
{
	double sum = 0;

	for (int64_t i = 0; i < count; i++)
		sum += values[i];
	return sum / (double) count;
}

#endif
