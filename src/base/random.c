/*
 * random.c
 *	  Distributions built on the generator of random.h.
 */
#include "base/random.h"

#include <math.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/numbers.h"

/* The Box-Muller transform. */
double
random_normal(Random *random)
{
	const double radius = sqrt(-2 * log(1 - random_uniform(random)));

	return radius * cos(2 * M_PI * random_uniform(random));
}

void
random_shuffle(Random *random, int32_t *items, int32_t count)
{
	for (int32_t i = count - 1; i > 0; i--)
	{
		check_cancel_at(count - i);

		const int64_t other = random_below(random, i + 1);
		const int32_t item = items[i];

		items[i] = items[other];
		items[other] = item;
	}
}

int32_t *
random_permutation(Random *random, int32_t count)
{
	int32_t *items = indexes_below(count);

	random_shuffle(random, items, count);
	return items;
}
