/*
 * keys.c
 *	  Chooses key series: within each class, take a row, discard those close to it, and repeat.
 *
 * Rows are visited in a seeded order that depends on each row's own values and on no other row.  So
 * a tenth more rows displace about a tenth of the keys, and a refit finds most of its joins made.
 */
#include "methods/sjs/keys.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"

#define PRIORITY_PROBES 32
#define PRIORITY_GAIN 16

static int64_t
count_values(const TrainingSet *set, const Sample *sample)
{
	return (int64_t) set->schema->channels.count * sample->length;
}

/*
 * A row's place in the seeded order: the fractional part of a random projection of its values.
 * Unlike a hash, that barely changes when the values are rounded.
 */
static double
priority(const TrainingSet *set, const Sample *sample, uint64_t seed)
{
	Random random = random_start(seed, 0);
	double sum = random_uniform(&random);

	for (int32_t i = 0; i < PRIORITY_PROBES; i++)
	{
		const float value = sample->values[random_below(&random, count_values(set, sample))];

		sum += PRIORITY_GAIN * (random_uniform(&random) - 0.5) * value;
	}
	return sum - floor(sum);
}

static int32_t
fingerprint(const TrainingSet *set, int32_t row)
{
	const Sample *sample = &set->rows[row];
	uint64_t hash = set->classes[row];

	for (int64_t i = 0; i < count_values(set, sample); i++)
	{
		uint32_t bits;

		memcpy(&bits, &sample->values[i], sizeof(bits));
		hash = mix_bits(hash + bits + 1);
		check_cancel_at(i);
	}
	return (int32_t) (hash >> 33);
}

static bool
are_close(const TrainingSet *set, const Sample *a, const Sample *b, double min_distance)
{
	const int64_t n_values = count_values(set, a);
	double room = min_distance * min_distance * n_values;

	if (a->length != b->length)
		return false;
	check_cancel();
	for (int64_t i = 0; i < n_values && room > 0; i++)
	{
		room -= (double) (a->values[i] - b->values[i]) * (a->values[i] - b->values[i]);
		check_cancel_at(i);
	}
	return room > 0;
}

/* Flags the keys among count rows from first. */
static void
flag_keys(const TrainingSet *set, int32_t first, int32_t count, int32_t per_class,
          double min_distance, uint64_t seed, bool *is_key)
{
	MemoryScope *scope = scope_enter();
	const Sample *rows = set->rows + first;
	double *priorities = NEW_ARRAY(count, double);
	int32_t n_taken = 0;

	for (int32_t i = 0; i < count; i++)
	{
		check_cancel();
		priorities[i] = priority(set, &rows[i], seed);
	}

	/* The rows taken gather at the front of the order. */
	int32_t *order = order_descending(priorities, count);

	for (int32_t i = 0; i < count && n_taken < per_class; i++)
	{
		int32_t k = 0;

		while (k < n_taken && !are_close(set, &rows[order[i]], &rows[order[k]], min_distance))
			k++;
		if (k == n_taken)
		{
			is_key[first + order[i]] = true;
			order[n_taken++] = order[i];
		}
	}
	scope_leave(scope);
}

KeySet
choose_keys(const TrainingSet *set, int32_t per_class, double min_distance, uint64_t seed)
{
	const int32_t *starts = training_set_class_starts(set);
	bool *is_key = NEW_ZEROS(set->n_rows, bool);
	KeySet keys = {
	    .set = set,
	    .items = NEW_ARRAY(LESSER(set->n_rows, (int64_t) per_class * set->n_classes), KeySeries),
	    .starts = NEW_ZEROS(set->n_classes + 1, int32_t)};

	for (int32_t k = 0; k < set->n_classes; k++)
	{
		flag_keys(set, starts[k], starts[k + 1] - starts[k], per_class, min_distance, seed, is_key);
		for (int32_t row = starts[k]; row < starts[k + 1]; row++)
			if (is_key[row])
			{
				check_cancel();
				keys.items[keys.count++] = (KeySeries){&set->rows[row], k, fingerprint(set, row)};
			}
		keys.starts[k + 1] = keys.count;
	}
	return keys;
}

int32_t
key_with(const KeySet *keys, int32_t fingerprint)
{
	for (int32_t i = 0; i < keys->count; i++)
		if (keys->items[i].fingerprint == fingerprint)
			return i;
	return -1;
}
