/*
 * sampling.c
 *	  Chooses the step at which a model sees its series, and brings the training rows to it.
 *
 * The step is the median of the rows' own.  A row at another rate would have its patterns stretched
 * against the rest, so it is resampled, unless it has too few readings to stand for that grid.
 */
#include "dataset/assemble.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* Steps within this ratio differ by how clocks run and how they were measured, and not in rate. */
#define SAME_RATE_RATIO 1.02

/* There is no step unless all rows that have an axis have the same kind. */
static void
choose_step(const RowStore *store, Schema *schema)
{
	double *steps = NEW_ARRAY(store->n_rows, double);
	int32_t n_steps = 0;
	int32_t n_numeric = 0;

	for (int32_t i = 0; i < store->n_rows; i++)
		if (store->rows[i]->step > 0)
		{
			steps[n_steps++] = store->rows[i]->step;
			n_numeric += store->rows[i]->axis_kind == AXIS_NUMBER;
		}
	if (n_steps > 0 && (n_numeric == 0 || n_numeric == n_steps))
	{
		schema->axis_kind = n_numeric > 0 ? AXIS_NUMBER : AXIS_TIMESTAMPTZ;
		schema->sampling_step = select_double(steps, n_steps, (n_steps - 1) / 2);
		schema->min_step = schema->sampling_step / SAME_RATE_RATIO;
		schema->max_step = LESSER(schema->sampling_step * SAME_RATE_RATIO, DBL_MAX);
	}
	mem_free(steps);
}

/* The length of a row on the model's grid. */
static double
settled_length(const Schema *schema, const StoredRow *row)
{
	const bool as_it_is = row->step == 0 || !schema_has_step(schema, row->axis_kind) ||
	                      schema_takes_step(schema, row->step);

	return as_it_is ? row->length : stored_length_at_step(row, schema->sampling_step);
}

/*
 * Each row's share is rounded down to whole units, so that the sum does not depend on their order.
 */
static const double *
mean_coverages(const RowStore *store, const Schema *schema)
{
	const double unit = 0x1p-20;
	double *coverages = NEW_ZEROS(schema->channels.count, double);
	int32_t *n_rows = NEW_ZEROS(schema->channels.count, int32_t);

	for (int32_t i = 0; i < store->n_rows; i++)
	{
		const StoredRow *row = store->rows[i];
		const double length = settled_length(schema, row);

		for (const StoredChannel *channel = row->channels; channel < row->channels + row->n_stored;
		     channel++)
		{
			coverages[channel->key] +=
			    floor(LESSER((double) channel->n_readings / length, 1) / unit);
			n_rows[channel->key]++;
		}
		check_cancel();
	}
	for (int32_t c = 0; c < schema->channels.count; c++)
		coverages[c] *= unit / GREATER(n_rows[c], 1);
	return coverages;
}

/* A method that accepts absent channels can make do with one that was read often enough. */
static bool
is_too_sparse(const StoredRow *row, const InputRules *rules, const Schema *schema)
{
	const double length = settled_length(schema, row);
	int32_t n_sparse = 0;

	for (const StoredChannel *channel = row->channels; channel < row->channels + row->n_stored;
	     channel++)
		n_sparse +=
		    has_too_few_readings(channel->n_readings, schema->coverages[channel->key], length);
	return length * row->n_stored > MAX_SERIES_VALUES ||
	       n_sparse >= (rules->accepts_absent_channels ? row->n_stored : 1);
}

void
settle_sampling(RowStore *store, const InputRules *rules, const Schema *fine_tuned, Schema *schema)
{
	bool *sparse = NEW_ARRAY(store->n_rows, bool);

	if (fine_tuned == NULL || fine_tuned->axis_kind == AXIS_NONE)
		choose_step(store, schema);
	else
	{
		schema->axis_kind = fine_tuned->axis_kind;
		schema->sampling_step = fine_tuned->sampling_step;
		schema->min_step = fine_tuned->min_step;
		schema->max_step = fine_tuned->max_step;
	}
	schema->coverages = fine_tuned != NULL && fine_tuned->coverages != NULL
	                        ? fine_tuned->coverages
	                        : mean_coverages(store, schema);
	for (int32_t i = 0; i < store->n_rows; i++)
	{
		sparse[i] = is_too_sparse(store->rows[i], rules, schema);
		check_cancel();
	}
	skip_rows(store, sparse, SKIP_FEW_READINGS);
	for (int32_t i = 0; i < store->n_rows; i++)
		if (settled_length(schema, store->rows[i]) != store->rows[i]->length)
			row_store_resample(store, i, schema->sampling_step);
}
