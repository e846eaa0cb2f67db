/*
 * numbers.c
 *	  Ordering and selection.
 */
#include "base/numbers.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

/*
 * Quickselect.  Random pivots keep it linear on any input, and the partitions are free of
 * branches, which on measurements would be mispredicted half of the time.  The second partition
 * sets aside the values equal to the pivot, or a flat series would take quadratic time.
 */
#define DEFINE_SELECT(name, type)                                                                  \
	type name(type values[], int64_t count, int64_t rank)                                          \
	{                                                                                              \
		Random random = random_start(0, 0);                                                        \
		int64_t low = 0;                                                                           \
		int64_t high = count;                                                                      \
		while (high - low > 1)                                                                     \
		{                                                                                          \
			const type pivot = values[low + random_below(&random, high - low)];                    \
			int64_t split = low;                                                                   \
			for (int64_t i = low; i < high; i++)                                                   \
			{                                                                                      \
				const type value = values[i];                                                      \
				values[i] = values[split];                                                         \
				values[split] = value;                                                             \
				split += value < pivot;                                                            \
			}                                                                                      \
			if (rank < split)                                                                      \
			{                                                                                      \
				high = split;                                                                      \
				continue;                                                                          \
			}                                                                                      \
			if (split == low)                                                                      \
			{                                                                                      \
				for (int64_t i = low; i < high; i++)                                               \
				{                                                                                  \
					const type value = values[i];                                                  \
					values[i] = values[split];                                                     \
					values[split] = value;                                                         \
					split += !(value > pivot);                                                     \
				}                                                                                  \
				if (rank < split)                                                                  \
					return pivot;                                                                  \
			}                                                                                      \
			low = split;                                                                           \
		}                                                                                          \
		return values[rank];                                                                       \
	}

DEFINE_SELECT(select_float, float)
DEFINE_SELECT(select_double, double)

typedef struct Ranked
{
	double key;
	int32_t index;
} Ranked;

static int
compare_ranked(const void *left, const void *right)
{
	const Ranked *a = left;
	const Ranked *b = right;

	return a->key != b->key ? COMPARE(b->key, a->key) : COMPARE(a->index, b->index);
}

int32_t *
order_descending(const double *keys, int32_t count)
{
	int32_t *order = NEW_ARRAY(int32_t, count);
	Ranked *ranked = NEW_ARRAY(Ranked, count);

	for (int32_t i = 0; i < count; i++)
		ranked[i] = (Ranked){keys[i], i};
	qsort(ranked, count, sizeof(Ranked), compare_ranked);
	for (int32_t i = 0; i < count; i++)
		order[i] = ranked[i].index;
	mem_free(ranked);
	return order;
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
