/*
 * row_sampler.c
 *	  Keeps a random sample of the rows that are offered to a store, whatever their order.
 *
 * A row's priority is a hash of its contents and of how many equal rows came before it, and the
 * sample is the rows of highest priority.  Without that count, the copies of a common row, such as
 * an idle machine's, would all be in or all be out.  It takes every row to count them, so the
 * samples of two parts of a table cannot be merged.
 *
 * A row that is displaced keeps its memory, so a sample of k in n rows takes that of about
 * k (1 + ln(n / k)).
 */
#include "dataset/row_sampler.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"

#define FIRST_SLOTS 16

/* The store is thinned when it has one row too many in so many. */
#define ROWS_PER_SPARE_ROW 8

typedef struct Copies
{
	uint64_t hash;
	int64_t count; /* 0 in a free slot */
} Copies;

struct RowSampler
{
	RowStore *store;
	int32_t max_rows;
	double cutoff;      /* no row of lower priority can be in the sample */
	double *priorities; /* of the rows in the store, with room for n_priorities */
	int32_t n_priorities;
	Copies *slots; /* a hash table with linear probing */
	int64_t n_slots;
	int64_t n_distinct;
};

RowSampler *
row_sampler_start(RowStore *store, int32_t max_rows)
{
	const RowSampler sampler = {store, max_rows, .slots = NEW_ZEROS(FIRST_SLOTS, Copies),
	                            .n_slots = FIRST_SLOTS};

	ASSERT(store->n_rows == 0);
	return mem_copy(&sampler, 1, sizeof(sampler));
}

static uint64_t
hash_more(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint64_t))
	{
		uint64_t word = 0;

		if (size - at >= sizeof(word))
			memcpy(&word, (const char *) bytes + at, sizeof(word));
		else
			memcpy(&word, (const char *) bytes + at, size - at);
		hash = mix_bits(hash + word + 1);
		check_cancel_at((int64_t) (at / sizeof(word)));
	}
	return hash;
}

/* The number of a name depends on the order of the rows, so the name itself is hashed. */
static uint64_t
hash_row(const RowStore *store, const StoredRow *row)
{
	uint64_t sum = 0;

	for (int64_t c = 0; c < row->n_stored; c++)
	{
		StoredChannel channel = row->channels[c];
		const char *name = row->named ? store->names.words[channel.key] : "";

		channel.key = row->named ? 0 : channel.key;
		sum += hash_more(hash_more(hash_more(0, name, strlen(name)), &channel, sizeof(channel)),
		                 stored_values(row) + c * row->length, row->length * sizeof(float));
	}
	return hash_more(sum, row, sizeof(StoredRow));
}

static Copies *
find_slot(const RowSampler *sampler, uint64_t hash)
{
	const uint64_t mask = sampler->n_slots - 1;
	uint64_t at = hash & mask;

	while (sampler->slots[at].count > 0 && sampler->slots[at].hash != hash)
		at = (at + 1) & mask;
	return &sampler->slots[at];
}

static void
double_slots(RowSampler *sampler)
{
	Copies *old = sampler->slots;
	const int64_t n_old = sampler->n_slots;

	host_require(2 * n_old * sizeof(Copies), "the training rows");
	sampler->slots = NEW_ZEROS(2 * n_old, Copies);
	sampler->n_slots = 2 * n_old;
	for (int64_t i = 0; i < n_old; i++)
	{
		if (old[i].count > 0)
			*find_slot(sampler, old[i].hash) = old[i];
		check_cancel_at(i);
	}
	mem_free(old);
}

static double
next_priority(RowSampler *sampler, uint64_t hash)
{
	if (4 * sampler->n_distinct >= 3 * sampler->n_slots)
		double_slots(sampler);

	Copies *copies = find_slot(sampler, hash);
	Random random = random_start(hash, copies->count);

	sampler->n_distinct += copies->count == 0;
	*copies = (Copies){hash, copies->count + 1};
	return random_uniform(&random);
}

static void
thin_out(RowSampler *sampler)
{
	RowStore *store = sampler->store;
	const int32_t n_rows = store->n_rows;
	double *ranked = mem_copy(sampler->priorities, n_rows, sizeof(double));

	sampler->cutoff = select_double(ranked, n_rows, n_rows - sampler->max_rows);
	mem_free(ranked);
	store->n_rows = 0;
	for (int32_t i = 0; i < n_rows; i++)
		if (sampler->priorities[i] >= sampler->cutoff)
		{
			sampler->priorities[store->n_rows] = sampler->priorities[i];
			store->rows[store->n_rows++] = store->rows[i];
		}
	store->n_unsampled += n_rows - store->n_rows;
}

void
row_sampler_add(RowSampler *sampler, TrainingRow given)
{
	RowStore *store = sampler->store;
	const int32_t position = store->n_rows;

	ASSERT(!given.as_read);
	row_store_add(store, given, (RowTags){0});
	if (store->n_rows == position)
		return;

	const double priority = next_priority(sampler, hash_row(store, store->rows[position]));

	if (priority < sampler->cutoff)
	{
		row_store_take_back(store);
		store->n_unsampled++;
		return;
	}
	if (position == sampler->n_priorities)
	{
		sampler->n_priorities = store->capacity;
		sampler->priorities = mem_resize(sampler->priorities, store->capacity, sizeof(double));
	}
	sampler->priorities[position] = priority;
	if (position >= sampler->max_rows + sampler->max_rows / ROWS_PER_SPARE_ROW)
		thin_out(sampler);
}

void
row_sampler_finish(RowSampler *sampler)
{
	if (sampler->store->n_rows > sampler->max_rows)
		thin_out(sampler);
	mem_free(sampler->slots);
	mem_free(sampler);
}
