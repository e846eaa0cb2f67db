/*
 * batches.c
 *	  Deals rows into the batches of one epoch.
 */
#include "methods/grucm/batches.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "methods/grucm/cell_kernels.h"

/* A number that tells sets of sensors apart, and that a double holds exactly. */
static double
sensor_set_key(const Sample *row, int32_t n_sensors)
{
	uint64_t hash = 0;

	for (int32_t sensor = 0; sensor < n_sensors && row->present != NULL; sensor++)
		if (!row->present[sensor])
			hash = mix_bits(hash + sensor + 1);
	return (double) (hash >> 11);
}

/* The batches are of about equal size, since Adam would take a full step on a small remainder. */
static void
add_batches(Batches *batches, RowList rows, int32_t batch_size)
{
	const int32_t unit = batch_size % GROUP_ROWS == 0 ? GROUP_ROWS : 1;
	const int64_t n_units = ceil_div(rows.count, unit);
	const int64_t count = ceil_div(rows.count, batch_size);

	for (int64_t i = 0; i < count; i++)
	{
		const int64_t first = i * n_units / count * unit;
		const int64_t end = LESSER((i + 1) * n_units / count * unit, rows.count);

		batches->batches[batches->count++] = (RowList){(int32_t) (end - first), rows.rows + first};
	}
}

static Batches
one_set_batches(const TrainingSet *set, RowList rows, int32_t batch_size, Random *random)
{
	double *keys = NEW_ARRAY(rows.count, double);
	int32_t *sorted = NEW_ARRAY(rows.count, int32_t);
	Batches in_order = {0, NEW_ARRAY(rows.count, RowList)};

	for (int32_t i = 0; i < rows.count; i++)
	{
		check_cancel();
		keys[i] = sensor_set_key(&set->rows[rows.rows[i]], set->schema->channels.count);
	}

	const int32_t *order = order_descending(keys, rows.count);

	for (int32_t i = 0, first = 0; i < rows.count; i++)
	{
		sorted[i] = rows.rows[order[i]];
		if (i + 1 == rows.count || keys[order[i + 1]] != keys[order[i]])
		{
			add_batches(&in_order, (RowList){i + 1 - first, sorted + first}, batch_size);
			first = i + 1;
		}
	}

	const int32_t *turns = random_permutation(random, in_order.count);
	const Batches shuffled = {in_order.count, NEW_ARRAY(in_order.count, RowList)};

	for (int32_t i = 0; i < in_order.count; i++)
		shuffled.batches[i] = in_order.batches[turns[i]];
	return shuffled;
}

Batches
gru_batches(const TrainingSet *set, RowList rows, const GruRecipe *recipe, Random *random)
{
	rows.rows = mem_copy(rows.rows, rows.count, sizeof(int32_t));
	random_shuffle(random, rows.rows, rows.count);
	if (recipe->one_set_batches)
		return one_set_batches(set, rows, recipe->batch_size, random);

	Batches batches = {0, NEW_ARRAY(ceil_div(rows.count, recipe->batch_size), RowList)};

	add_batches(&batches, rows, recipe->batch_size);
	return batches;
}
