/*
 * assemble.c
 *	  Turns collected rows into a training set and its schema.
 */
#include "dataset/assemble.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "dataset/as_read.h"
#include "dataset/overlap.h"
#include "dataset/sample.h"

#define MAX_TARGET_BINS 8
#define MIN_ROWS_PER_BIN 5

static void
require_rows(const RowStore *store)
{
	if (store->n_rows == 0)
		raise_error(ERROR_DATA, "mts_inspect shows what is wrong with a series.",
		            "none of the %d rows can be learned from: %s", store->n_skipped,
		            skipped_rows_text(store));
}

/* The model has no label of which every row was left out. */
static void
number_labels(RowStore *store, const Schema *earlier, Schema *schema)
{
	const Dictionary given = store->labels;

	store->labels = (Dictionary){0};
	for (int32_t i = 0; i < store->n_rows; i++)
		dictionary_add(&store->labels, given.words[store->rows[i]->label]);
	row_store_check_labels(store);
	for (int32_t k = 0; earlier != NULL && k < earlier->n_labels; k++)
		dictionary_add(&store->labels, earlier->labels[k]);
	if (store->labels.count > MAX_LABELS)
		row_store_check_labels(store);
	if (store->labels.count == 1)
		raise_error(ERROR_DATA,
		            "A classifier needs at least two labels. Check the WHERE and GROUP BY clauses.",
		            "all %d rows have the label \"%s\"%s", store->n_rows, store->labels.words[0],
		            store->n_skipped > 0
		                ? format_text(", after leaving out %s", skipped_rows_text(store))
		                : "");

	const Dictionary sorted = dictionary_sorted(&store->labels);

	for (int32_t i = 0; i < store->n_rows; i++)
		store->rows[i]->label = dictionary_find(&sorted, given.words[store->rows[i]->label]);
	schema->labels = sorted.words;
	schema->n_labels = sorted.count;
}

/* Values are compared as numbers, so that the order does not depend on their unit or offset. */
static int
compare_rows(const void *store, int32_t first, int32_t second)
{
	const StoredRow *a = ((const RowStore *) store)->rows[first];
	const StoredRow *b = ((const RowStore *) store)->rows[second];

	if (a->label != b->label)
		return COMPARE(a->label, b->label);
	if (a->target != b->target)
		return COMPARE(a->target, b->target);
	if (a->length != b->length)
		return COMPARE(a->length, b->length);
	if (a->n_stored != b->n_stored)
		return COMPARE(a->n_stored, b->n_stored);
	for (int64_t c = 0; c < a->n_stored; c++)
	{
		const StoredChannel *left = &a->channels[c];
		const StoredChannel *right = &b->channels[c];

		if (left->key != right->key)
			return COMPARE(left->key, right->key);
		if (left->origin != right->origin)
			return COMPARE(left->origin, right->origin);

		for (int64_t at = c * a->length; at < (c + 1) * a->length; at++)
		{
			const double x = stored_values(a)[at] * left->unit;
			const double y = stored_values(b)[at] * right->unit;

			if (isnan(x) != isnan(y))
				return isnan(x) ? -1 : 1;
			if (x < y || x > y)
				return COMPARE(x, y);
		}
		if (left->unit != right->unit)
			return COMPARE(left->unit, right->unit);
	}
	return COMPARE(a->group, b->group);
}

static void
sort_rows(RowStore *store)
{
	const int32_t *order = order_by(store->n_rows, compare_rows, store);
	StoredRow **sorted = NEW_ARRAY(store->n_rows, StoredRow *);

	for (int32_t i = 0; i < store->n_rows; i++)
		sorted[i] = store->rows[order[i]];
	store->rows = sorted;
}

/* The rows are sorted by target, so the range is from the first to the last. */
static void
settle_target_scale(const RowStore *store, const Schema *fine_tuned, Schema *schema)
{
	const double least = store->rows[0]->target;
	const double range = store->rows[store->n_rows - 1]->target - least;
	double mean = 0;
	double squares = 0;

	if (fine_tuned != NULL && fine_tuned->target_spread > 0)
	{
		schema->target_center = fine_tuned->target_center;
		schema->target_spread = fine_tuned->target_spread;
		return;
	}
	schema->target_center = least;
	if (range < MIN_RAW_RANGE)
		return;
	for (int32_t i = 0; i < store->n_rows; i++)
		mean += (store->rows[i]->target - least) / range / store->n_rows;
	for (int32_t i = 0; i < store->n_rows; i++)
		squares += pow((store->rows[i]->target - least) / range - mean, 2);
	schema->target_center = least + mean * range;
	schema->target_spread = range * sqrt(squares / store->n_rows);
}

/* Scales the targets, and bins them by quantile with equal ones kept together. */
static void
set_targets(const RowStore *store, TrainingSet *set, int32_t *classes)
{
	const Schema *schema = set->schema;
	const int32_t n = store->n_rows;
	double *targets = NEW_ZEROS(n, double);
	int32_t bins_left = CLAMP(n / MIN_ROWS_PER_BIN, 2, MAX_TARGET_BINS);
	int32_t bin_start = 0;

	for (int32_t i = 0; i < n; i++)
	{
		const double target = store->rows[i]->target;

		if (schema->target_spread > 0)
			targets[i] = (target - schema->target_center) / schema->target_spread;
		if (!(fabs(targets[i]) <= MAX_SCALED_VALUE))
			raise_error(ERROR_OUT_OF_RANGE, "Check the target's unit, or fit afresh.",
			            "target %g is too far from the earlier model's mean of %g", target,
			            schema->target_center);

		/* The largest value is often a cap that many rows share, so it may start a bin early. */
		const bool bin_is_full = (int64_t) (i - bin_start) * bins_left >= n - bin_start;
		const bool is_cap = target == store->rows[n - 1]->target && n - i >= i - bin_start;

		if (i > 0 && bins_left > 1 && target != store->rows[i - 1]->target &&
		    (bin_is_full || is_cap))
		{
			bin_start = i;
			bins_left--;
			set->n_classes++;
		}
		classes[i] = set->n_classes - 1;
	}
	set->targets = targets;
	set->least_target = store->rows[0]->target;
	set->greatest_target = store->rows[n - 1]->target;
}

static int
compare_groups(const void *store, int32_t a, int32_t b)
{
	StoredRow *const *rows = ((const RowStore *) store)->rows;

	return COMPARE(rows[a]->group, rows[b]->group);
}

/* Each group is numbered by its first row.  NULL if the rows have too few groups, or none. */
static int32_t *
given_groups(const RowStore *store)
{
	const int32_t *order = order_by(store->n_rows, compare_groups, store);
	int32_t *groups = NEW_ARRAY(store->n_rows, int32_t);
	int32_t n_groups = 0;

	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const bool starts = i == 0 || compare_groups(store, order[i - 1], order[i]) != 0;

		groups[order[i]] = starts ? order[i] : groups[order[i - 1]];
		n_groups += starts;
	}
	return n_groups >= MIN_GIVEN_GROUPS ? groups : NULL;
}

/*
 * A label that only one group has could not be both learned and held out.  Its rows are grouped as
 * those that came without groups are: by the overlaps that their values show.
 */
static void
set_groups(const RowStore *store, TrainingSet *set)
{
	int32_t *groups = given_groups(store);

	if (groups == NULL)
	{
		set->groups = set->schema->supervision != SUPERVISION_NONE ? overlap_groups(set) : NULL;
		return;
	}

	const int32_t *starts = training_set_class_starts(set);
	const int32_t *guessed = NULL;
	bool has_guessed = false;

	for (int32_t k = 0; k < set->n_classes; k++)
	{
		bool confined = starts[k + 1] > starts[k];

		for (int32_t i = starts[k]; i < starts[k + 1]; i++)
			confined &= groups[i] == groups[starts[k]];
		if (confined && !has_guessed)
			guessed = overlap_groups(set);
		has_guessed |= confined;
		for (int32_t i = starts[k]; confined && i < starts[k + 1]; i++)
			groups[i] = set->n_rows + (guessed != NULL ? guessed[i] : i);
	}
	set->groups = groups;
	set->groups_given = true;
}

static Sample
row_sample(const StoredRow *row, int32_t n_channels)
{
	bool *present = row->n_stored < n_channels ? NEW_ZEROS(n_channels, bool) : NULL;

	for (int32_t c = 0; present != NULL && c < row->n_stored; c++)
		present[row->channels[c].key] = true;
	return (Sample){stored_values(row), row->length, present};
}

/* Only the forged state of an aggregate can fail these checks. */
static void
check_rows_suit(const RowStore *store, const InputRules *rules, Supervision supervision)
{
	for (int32_t i = 0; i < store->n_rows; i++)
		if (store->rows[i]->as_read && !rules->as_read)
			raise_error(ERROR_BAD_BYTES, "Run the fit again.",
			            "the training rows are for another method");
	if ((supervision == SUPERVISION_LABEL) != (store->labels.count > 0))
		raise_error(ERROR_BAD_BYTES, "Run the fit again.",
		            "the training rows are for another task");
}

static void
settle_channel_scales(const RowStore *store, const InputRules *rules, const Schema *prior,
                      Schema *schema)
{
	if (prior != NULL)
	{
		schema->centers = prior->centers;
		schema->spreads = prior->spreads;
		schema->compressed = prior->compressed;
	}
	else if (rules->as_read)
		as_read_learn_scales(store, schema);
	else
		learn_channel_scales(store, schema);
}

/* A fine-tuned model still takes the lengths that the earlier one took. */
static void
settle_lengths(const RowStore *store, const Schema *fine_tuned, Schema *schema)
{
	schema->min_length = fine_tuned != NULL ? fine_tuned->min_length : INT32_MAX;
	schema->max_length = fine_tuned != NULL ? fine_tuned->max_length : 0;
	for (int32_t i = 0; i < store->n_rows; i++)
	{
		schema->min_length = LESSER(schema->min_length, store->rows[i]->length);
		schema->max_length = GREATER(schema->max_length, store->rows[i]->length);
	}
}

TrainingSet
assemble_training_set(RowStore *store, const InputRules *rules, Supervision supervision,
                      Scaling scaling, const Schema *prior, bool fine_tunes)
{
	const Schema *fine_tuned = fine_tunes ? prior : NULL;
	Schema *schema = NEW(Schema);
	Sample *samples = NEW_ARRAY(store->n_rows, Sample);
	int32_t *classes = NEW_ARRAY(store->n_rows, int32_t);

	*schema = (Schema){.supervision = supervision, .scaling = scaling};
	if (!rules->accepts_absent_channels)
		skip_incomplete_rows(store);
	require_rows(store);
	check_rows_suit(store, rules, supervision);
	align_channels(store, rules, prior, schema);
	settle_sampling(store, rules, fine_tuned, schema);
	require_rows(store);
	if (supervision == SUPERVISION_LABEL)
		number_labels(store, fine_tuned, schema);
	sort_rows(store);
	settle_lengths(store, fine_tuned, schema);
	settle_channel_scales(store, rules, prior, schema);
	schema_finish(schema);
	scale_rows(store, schema);
	for (int32_t i = 0; i < store->n_rows; i++)
	{
		samples[i] = row_sample(store->rows[i], schema->channels.count);
		classes[i] = store->rows[i]->label;
	}

	TrainingSet set = {schema, store->n_rows, samples, GREATER(schema->n_labels, 1), classes};

	set_groups(store, &set);
	if (supervision == SUPERVISION_TARGET)
	{
		settle_target_scale(store, fine_tuned, schema);
		set_targets(store, &set, classes);
	}
	return set;
}
