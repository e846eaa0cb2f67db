/*
 * numbers.c
 *	  Ordering and selection.
 */
#include "base/numbers.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"

#define COMPARISONS_BETWEEN_CHECKS 64

/*
 * Moves the values between split and high that pass the test to the front, and split past them.  It
 * is free of branches, which on measurements would be mispredicted half of the time.
 */
#define PARTITION(type, test)                                                                      \
	for (int64_t i = split; i < high;)                                                             \
	{                                                                                              \
		for (const int64_t end = LESSER(i + CANCEL_PERIOD, high); i < end; i++)                    \
		{                                                                                          \
			const type value = values[i];                                                          \
			values[i] = values[split];                                                             \
			values[split] = value;                                                                 \
			split += (test);                                                                       \
		}                                                                                          \
		if (i < high)                                                                              \
			check_cancel();                                                                        \
	}

/*
 * Quickselect.  Random pivots keep it linear on any input.  The second partition sets aside the
 * values equal to the pivot, or a flat series would take quadratic time.
 */
#define DEFINE_SELECT(name, type)                                                                  \
	type name(type values[], int64_t count, int64_t rank)                                          \
	{                                                                                              \
		Random random = random_start(0, 0);                                                        \
		int64_t low = 0;                                                                           \
		int64_t high = count;                                                                      \
		ASSERT(rank >= 0 && rank < count);                                                         \
		while (high - low > 1)                                                                     \
		{                                                                                          \
			const type pivot = values[low + random_below(&random, high - low)];                    \
			int64_t split = low;                                                                   \
			PARTITION(type, value < pivot)                                                         \
			if (rank < split)                                                                      \
			{                                                                                      \
				high = split;                                                                      \
				continue;                                                                          \
			}                                                                                      \
			if (split == low)                                                                      \
			{                                                                                      \
				PARTITION(type, !(value > pivot))                                                  \
				if (rank < split)                                                                  \
					return pivot;                                                                  \
			}                                                                                      \
			low = split;                                                                           \
		}                                                                                          \
		return values[rank];                                                                       \
	}

DEFINE_SELECT(select_float, float)
DEFINE_SELECT(select_double, double)

int32_t *
indexes_below(int32_t count)
{
	int32_t *indexes = NEW_ARRAY(count, int32_t);

	for (int32_t i = 0; i < count; i++)
		indexes[i] = i;
	return indexes;
}

/* A merge sort, because qsort() cannot be cancelled. */
int32_t *
order_by(int32_t count, IndexOrder compare, const void *arg)
{
	int32_t *from = indexes_below(count);
	int32_t *to = NEW_ARRAY(count, int32_t);

	for (int64_t width = 1; width < count; width *= 2)
	{
		int32_t *merged = to;

		for (int64_t start = 0; start < count; start += 2 * width)
		{
			const int64_t middle = LESSER(start + width, count);
			const int64_t end = LESSER(middle + width, count);

			for (int64_t at = start, a = start, b = middle; at < end; at++)
			{
				const bool take_a = b == end || (a < middle && compare(arg, from[a], from[b]) <= 0);

				merged[at] = from[take_a ? a++ : b++];
				if (at % COMPARISONS_BETWEEN_CHECKS == 0)
					check_cancel();
			}
		}
		to = from;
		from = merged;
	}
	mem_free(to);
	return from;
}

static int
by_falling_key(const void *keys, int32_t a, int32_t b)
{
	return COMPARE(((const double *) keys)[b], ((const double *) keys)[a]);
}

int32_t *
order_descending(const double *keys, int32_t count)
{
	return order_by(count, by_falling_key, keys);
}

int32_t
index_of_max(const double *values, int32_t count)
{
	int32_t best = 0;

	for (int32_t i = 1; i < count; i++)
		if (values[i] > values[best])
			best = i;
	return best;
}
