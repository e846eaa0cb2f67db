/*
 * shifts.c
 *	  Shifted copies of the rows that the head learns from.
 */
#include "methods/stlfda/shifts.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* These bound the time of a prediction, and the memory that the copies take. */
#define MAX_ROWS_PER_CLASS 500
#define MAX_ROWS 5000
#define MAX_COPIED_VALUES 32000000

void
shift_values(const Shifts *shifts, int32_t copy, const float *values, int64_t n_runs,
             int32_t length, float *shifted)
{
	/* Copies go alternately later and earlier, each pair by a further multiple of the spacing. */
	const int32_t multiple = copy % 2 == 1 ? (copy + 1) / 2 : -copy / 2;
	const int64_t offset =
	    (lround(multiple * shifts->range * length / (shifts->count + 1)) + length) % length;
	const int64_t count = n_runs * length;

	ASSERT(copy <= shifts->count && offset >= 0);
	for (int64_t at = 0; at < count; at += length)
	{
		memcpy(shifted + at + offset, values + at, (length - offset) * sizeof(float));
		memcpy(shifted + at, values + at + length - offset, offset * sizeof(float));
	}
}

/* How many rows there is room for, copies included. */
static int32_t
row_capacity(const TrainingSet *set)
{
	double n_values = 0;

	for (int32_t i = 0; i < set->n_rows; i++)
		n_values += (double) set->rows[i].length * set->schema->channels.count;
	return (int32_t) fmin(MAX_COPIED_VALUES / n_values * set->n_rows, MAX_ROWS);
}

int32_t
affordable_shifts(const TrainingSet *set)
{
	const int32_t *starts = training_set_class_starts(set);
	int32_t versions = row_capacity(set) / set->n_rows;

	for (int32_t k = 0; k < set->n_classes; k++)
		versions = LESSER(versions, MAX_ROWS_PER_CLASS / GREATER(starts[k + 1] - starts[k], 1));
	return GREATER(versions - 1, 0);
}

TrainingSet
with_shifted_copies(const TrainingSet *set, const Shifts *shifts, uint64_t seed)
{
	const int32_t versions = shifts->count + 1;
	const int32_t n_channels = set->schema->channels.count;
	const TrainingSet capped = training_set_cap_classes(set, MAX_ROWS_PER_CLASS / versions, seed);
	const TrainingSet kept =
	    training_set_sample(&capped, GREATER(row_capacity(&capped) / versions, 1), seed);
	const int32_t n_rows = kept.n_rows * versions;
	Sample *rows = NEW_ARRAY(n_rows, Sample);
	int32_t *classes = NEW_ARRAY(n_rows, int32_t);
	int32_t *groups = NEW_ARRAY(n_rows, int32_t);
	double *targets = kept.targets != NULL ? NEW_ARRAY(n_rows, double) : NULL;
	size_t n_values = 0;

	for (int32_t i = 0; i < kept.n_rows; i++)
		n_values += (size_t) kept.rows[i].length * n_channels * shifts->count;
	host_require(n_values * sizeof(float), "the shifted copies");

	float *values = NEW_ARRAY(n_values, float);

	for (int32_t i = 0; i < n_rows; i++)
	{
		const int32_t original = i / versions;

		rows[i] = kept.rows[original];
		classes[i] = kept.classes[original];
		groups[i] = training_set_group(&kept, original);
		if (targets != NULL)
			targets[i] = kept.targets[original];
		if (i % versions == 0)
			continue;
		shift_values(shifts, i % versions, rows[i].values, n_channels, rows[i].length, values);
		rows[i].values = values;
		values += (int64_t) n_channels * rows[i].length;
		check_cancel();
	}

	TrainingSet copies = kept;

	copies.n_rows = n_rows;
	copies.rows = rows;
	copies.classes = classes;
	copies.targets = targets;
	copies.groups = groups;
	return copies;
}
