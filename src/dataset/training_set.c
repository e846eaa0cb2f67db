/*
 * training_set.c
 *	  Subsets and folds of the training rows.
 */
#include "dataset/training_set.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"

/* Streams of the seed that methods, which count theirs from 0, do not reach. */
#define SAMPLE_STREAM UINT64_MAX
#define FOLD_STREAM (UINT64_MAX - 1)

int32_t
training_set_median_length(const TrainingSet *set)
{
	double *lengths = NEW_ARRAY(set->n_rows, double);

	for (int32_t i = 0; i < set->n_rows; i++)
		lengths[i] = set->rows[i].length;

	const int32_t median = (int32_t) select_double(lengths, set->n_rows, set->n_rows / 2);

	mem_free(lengths);
	return median;
}

int32_t
training_set_group_limit(const TrainingSet *set)
{
	int32_t limit = 0;

	for (int32_t i = 0; i < set->n_rows; i++)
		limit = GREATER(limit, training_set_group(set, i) + 1);
	return limit;
}

int32_t
training_set_count_groups(const TrainingSet *set)
{
	bool *seen = NEW_ZEROS(training_set_group_limit(set), bool);
	int32_t count = 0;

	for (int32_t i = 0; i < set->n_rows; i++)
	{
		count += !seen[training_set_group(set, i)];
		seen[training_set_group(set, i)] = true;
	}
	mem_free(seen);
	return count;
}

int32_t *
training_set_class_starts(const TrainingSet *set)
{
	int32_t *starts = NEW_ZEROS(set->n_classes + 1, int32_t);

	for (int32_t i = 0; i < set->n_rows; i++)
		starts[set->classes[i] + 1]++;
	for (int32_t k = 0; k < set->n_classes; k++)
		starts[k + 1] += starts[k];
	return starts;
}

/* The items whose flag is set; NULL for NULL. */
static void *
keep_chosen(const void *items, size_t size, const bool *chosen, int32_t count, int32_t n_chosen)
{
	if (items == NULL)
		return NULL;

	char *kept = mem_alloc(n_chosen, size);

	for (size_t i = 0, n_kept = 0; i < (size_t) count; i++)
		if (chosen[i])
			memcpy(kept + size * n_kept++, (const char *) items + size * i, size);
	return kept;
}

TrainingSet
training_set_subset(const TrainingSet *set, const bool *chosen)
{
	TrainingSet subset = *set;
	int32_t n = 0;

	for (int32_t i = 0; i < set->n_rows; i++)
		n += chosen[i];
	subset.n_rows = n;
	subset.rows = keep_chosen(set->rows, sizeof(Sample), chosen, set->n_rows, n);
	subset.classes = keep_chosen(set->classes, sizeof(int32_t), chosen, set->n_rows, n);
	subset.targets = keep_chosen(set->targets, sizeof(double), chosen, set->n_rows, n);
	subset.groups = keep_chosen(set->groups, sizeof(int32_t), chosen, set->n_rows, n);
	return subset;
}

/* How many of a class's rows go into a sample of max_rows out of n_rows. */
static int32_t
class_quota(int32_t n_own, int32_t n_rows, int32_t n_classes, int32_t max_rows)
{
	const int32_t proportional = (int32_t) ((double) n_own * max_rows / n_rows + 0.5);
	const int32_t least = GREATER(max_rows / n_classes / 2, 1);

	return LESSER(GREATER(proportional, least), n_own);
}

static TrainingSet
sample_classes(const TrainingSet *set, int32_t max_rows, int32_t max_per_class, uint64_t seed)
{
	const int32_t *starts = training_set_class_starts(set);
	bool *chosen = NEW_ZEROS(set->n_rows, bool);
	Random random = random_start(seed, SAMPLE_STREAM);

	for (int32_t k = 0; k < set->n_classes; k++)
	{
		const int32_t quota =
		    class_quota(starts[k + 1] - starts[k], set->n_rows, set->n_classes, max_rows);
		int32_t wanted = LESSER(quota, max_per_class);

		for (int32_t i = starts[k]; i < starts[k + 1]; i++)
		{
			chosen[i] = random_below(&random, starts[k + 1] - i) < wanted;
			wanted -= chosen[i];
		}
	}
	return training_set_subset(set, chosen);
}

TrainingSet
training_set_sample(const TrainingSet *set, int32_t max_rows, uint64_t seed)
{
	if (set->n_rows <= max_rows)
		return *set;
	return sample_classes(set, max_rows, INT32_MAX, seed);
}

TrainingSet
training_set_cap_classes(const TrainingSet *set, int32_t max_per_class, uint64_t seed)
{
	return sample_classes(set, set->n_rows, max_per_class, seed);
}

int32_t *
training_set_spaced_rows(const TrainingSet *set, const int32_t *rows, int32_t *count,
                         int32_t max_rows)
{
	const int32_t n_rows = *count;
	int32_t *kept = NEW_ARRAY(LESSER(n_rows, 2 * max_rows + set->n_classes), int32_t);
	int32_t *sizes = NEW_ZEROS(set->n_classes, int32_t);
	int64_t *credits = NEW_ZEROS(set->n_classes, int64_t);

	for (int32_t i = 0; i < n_rows; i++)
		sizes[set->classes[rows != NULL ? rows[i] : i]]++;
	*count = 0;
	for (int32_t i = 0; i < n_rows; i++)
	{
		const int32_t row = rows != NULL ? rows[i] : i;
		const int32_t k = set->classes[row];

		credits[k] += class_quota(sizes[k], n_rows, set->n_classes, LESSER(max_rows, n_rows));
		if (credits[k] >= sizes[k])
		{
			credits[k] -= sizes[k];
			kept[(*count)++] = row;
		}
	}
	return kept;
}

/* A group that spans classes is dealt with the first of them. */
int32_t *
training_set_folds(const TrainingSet *set, int32_t n_folds, uint64_t seed)
{
	int32_t *folds = NEW_ARRAY(set->n_rows, int32_t);
	MemoryScope *scope = scope_enter();
	const int32_t *starts = training_set_class_starts(set);
	int32_t *new_groups = NEW_ARRAY(set->n_rows, int32_t);
	Random random = random_start(seed, FOLD_STREAM);
	const int32_t n_groups = training_set_group_limit(set);
	bool *seen = NEW_ZEROS(n_groups, bool);
	int32_t *group_folds = NEW_ARRAY(n_groups, int32_t);
	int32_t n_dealt = 0;

	for (int32_t k = 0; k < set->n_classes; k++)
	{
		int32_t n_new = 0;

		for (int32_t i = starts[k]; i < starts[k + 1]; i++)
		{
			if (!seen[training_set_group(set, i)])
				new_groups[n_new++] = training_set_group(set, i);
			seen[training_set_group(set, i)] = true;
		}
		random_shuffle(&random, new_groups, n_new);
		for (int32_t i = 0; i < n_new; i++)
			group_folds[new_groups[i]] = n_dealt++ % n_folds;
	}
	for (int32_t i = 0; i < set->n_rows; i++)
		folds[i] = group_folds[training_set_group(set, i)];
	scope_leave(scope);
	return folds;
}
