/*
 * overlap.c
 *	  Finds training rows that are overlapping windows of one recording.
 *
 * A row held out from a fit tests nothing while its neighbours stay in: penalties come out too low
 * and probabilities too sure.  An aggregate is not told which device or time a row came from, but
 * the values show it.  Each row is linked to the first row whose start it contains, and the chains
 * of links are the recordings.  Copies of a row, as a join that fans out makes, go with the first.
 */
#include "dataset/overlap.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"

/* Starts are looked up by a hash of this many steps of one channel, rounded to this grid. */
#define KEY_STEPS 4
#define KEY_RESOLUTION 512
#define MAX_KEYED_VALUE 1e15F
#define SURVEYED_ROWS 16
#define N_SURVEYED_CELLS 4096

/* The same reading differs between two rows by rounding alone. */
#define TOLERANCE 1e-4F
#define MIN_SHARED_VALUES 8

/* Bounds the work on repetitive values, where many starts look alike. */
#define MAX_CANDIDATES 8
#define MAX_COMPARISONS_PER_VALUE 16

/* Recordings are cut into stretches, so that holding one out never takes a whole label with it. */
#define MIN_GROUPS 20
#define MIN_GROUPS_PER_LABEL 3
#define MIN_LINKED_SHARE 0.2

typedef struct StartIndex
{
	int32_t channel;
	uint64_t mask;
	int32_t *heads;  /* by hash: a row plus one, or 0 */
	int32_t *others; /* by row: the next with that hash, likewise */
} StartIndex;

/* A row that lacks some channels is compared by those that it has. */
static bool
same_row(const TrainingSet *set, const Sample *a, const Sample *b)
{
	const size_t n_channels = sample_count_channels(a, set->schema->channels.count);

	return a->length == b->length &&
	       n_channels == (size_t) sample_count_channels(b, set->schema->channels.count) &&
	       memcmp(a->values, b->values, n_channels * a->length * sizeof(float)) == 0;
}

/*
 * How many rows each stands for: itself and the copies that follow it, which get 0.  Copies that
 * make up much of a label stay apart, so that it can be both learned and held out.
 */
static int32_t *
count_copies(const TrainingSet *set, const int32_t *starts)
{
	int32_t *copies = NEW_ARRAY(set->n_rows, int32_t);

	for (int32_t first = 0, end; first < set->n_rows; first = end)
	{
		const int32_t k = set->classes[first];

		for (end = first + 1;
		     end < starts[k + 1] && same_row(set, &set->rows[first], &set->rows[end]); end++)
			check_cancel();

		const bool together = (end - first) * MIN_GROUPS_PER_LABEL <= starts[k + 1] - starts[k];

		for (int32_t i = first; i < end; i++)
			copies[i] = !together ? 1 : i == first ? end - first : 0;
	}
	return copies;
}

/* The offset keeps round values, such as 0, away from the edges.  A value may be missing. */
static int64_t
grid_cell(float value)
{
	return fabsf(value) < MAX_KEYED_VALUE ? (int64_t) (value * KEY_RESOLUTION + 0.37F) : 0;
}

/* The channel whose first steps fall into the most cells of the grid tells starts apart best. */
static int32_t
most_varied_channel(const TrainingSet *set)
{
	double *n_cells = NEW_ZEROS(set->schema->channels.count, double);

	for (int64_t c = 0; c < set->schema->channels.count; c++)
	{
		bool seen[N_SURVEYED_CELLS] = {0};

		for (int32_t i = 0; i < set->n_rows; i += 1 + set->n_rows / SURVEYED_ROWS)
		{
			const Sample *row = &set->rows[i];

			if (row->present != NULL)
				return 0;
			for (int32_t step = 1; step < LESSER(row->length, KEY_STEPS); step++)
			{
				const float *x = row->values + c * row->length + step;
				bool *cell = &seen[(uint64_t) grid_cell(x[0]) % N_SURVEYED_CELLS];

				n_cells[c] += x[0] != x[-1] && !*cell;
				*cell |= x[0] != x[-1];
			}
		}
	}
	return index_of_max(n_cells, set->schema->channels.count);
}

static uint64_t
key_at(const StartIndex *index, const Sample *row, int32_t step)
{
	const float *x =
	    row->values + (row->present == NULL ? (int64_t) index->channel * row->length : 0) + step;
	uint64_t key = 0;

	for (int32_t i = 0; i < KEY_STEPS; i++)
		key = key * 1000003 + (uint64_t) grid_cell(x[i]);
	return mix_bits(key) & index->mask;
}

static StartIndex
index_starts(const TrainingSet *set, const int32_t *copies)
{
	StartIndex index = {most_varied_channel(set), 1023};

	while (index.mask < UINT64_C(8) * set->n_rows)
		index.mask = 2 * index.mask + 1;
	index.heads = NEW_ZEROS(index.mask + 1, int32_t);
	index.others = NEW_ZEROS(set->n_rows, int32_t);
	for (int32_t i = 0; i < set->n_rows; i++)
		if (copies[i] > 0 && set->rows[i].length >= KEY_STEPS)
		{
			int32_t *head = &index.heads[key_at(&index, &set->rows[i], 0)];

			index.others[i] = *head;
			*head = i + 1;
		}
	return index;
}

/* Whether later goes on from row's given step, in values that vary enough to prove it. */
static bool
continues(const TrainingSet *set, const Sample *row, int32_t step, const Sample *later,
          int64_t *n_compared)
{
	const int32_t shared = LESSER(row->length - step, later->length);
	const int32_t n_channels = sample_count_channels(row, set->schema->channels.count);
	int64_t n_changes = 0;

	if (n_channels != sample_count_channels(later, set->schema->channels.count) ||
	    (row->present != NULL && later->present != NULL &&
	     memcmp(row->present, later->present, set->schema->channels.count * sizeof(bool)) != 0))
		return false;
	for (int64_t c = 0; c < n_channels; c++)
	{
		const float *x = row->values + c * row->length + step;
		const float *y = later->values + c * later->length;

		for (int32_t i = 0; i < shared; i++)
		{
			++*n_compared;
			if (fabsf(x[i] - y[i]) > TOLERANCE * (1 + fabsf(x[i])))
				return false;
			n_changes += i > 0 && fabsf(x[i] - x[i - 1]) > 10 * TOLERANCE;
		}
	}
	return n_changes >= MIN_SHARED_VALUES;
}

/*
 * The row that starts soonest within this one, and at which step; or -1.  Sharing under a quarter
 * leaks little.  At step 0 only a longer row counts, or an equal one that comes later.
 */
static int32_t
find_successor(const TrainingSet *set, const StartIndex *index, int32_t i, int32_t first_step,
               int32_t *offset)
{
	const Sample *row = &set->rows[i];
	const int64_t budget =
	    (int64_t) MAX_COMPARISONS_PER_VALUE * row->length * set->schema->channels.count;
	int64_t n_compared = 0;

	for (int32_t step = first_step;
	     n_compared < budget && step <= row->length - GREATER(KEY_STEPS, row->length / 4); step++)
	{
		int32_t other = index->heads[key_at(index, row, step)] - 1;

		check_cancel_at(step);
		*offset = step;
		for (int32_t tries = 0; other >= 0 && tries < MAX_CANDIDATES;
		     tries++, other = index->others[other] - 1)
		{
			const Sample *later = &set->rows[other];
			const bool goes_on =
			    later->length != row->length ? later->length > row->length : other > i;

			check_cancel();
			if (other != i && (step > 0 || goes_on) &&
			    continues(set, row, step, later, &n_compared))
				return other;
		}
	}
	return -1;
}

/* Each array has an entry for each row. */
typedef struct Chains
{
	const int32_t *copies;
	int32_t *successors;
	int32_t *offsets;
	int32_t *order; /* in which to follow the chains: from their starts, and then from anywhere */
	int32_t n_linked;
} Chains;

/*
 * A row whose entry in copies is 0 is left out, since another stands for it.  Periodic values make
 * rings, which have no start.
 */
static Chains
find_chains(const TrainingSet *set, const int32_t *copies, int32_t first_step)
{
	const int32_t n = set->n_rows;
	Chains chains = {copies, NEW_ARRAY(n, int32_t), NEW_ZEROS(n, int32_t), NEW_ARRAY(n, int32_t)};
	const StartIndex index = index_starts(set, chains.copies);
	bool *is_successor = NEW_ZEROS(n, bool);
	int32_t n_ordered = 0;

	for (int32_t i = 0; i < n; i++)
	{
		const int32_t next = chains.successors[i] =
		    chains.copies[i] > 0 && n > 1
		        ? find_successor(set, &index, i, first_step, &chains.offsets[i])
		        : -1;

		check_cancel();
		chains.n_linked += chains.copies[i] == 0 || next >= 0;
		if (next >= 0)
			is_successor[next] = true;
	}
	for (int32_t pass = 0; pass < 2; pass++)
		for (int32_t i = 0; i < n; i++)
			if (is_successor[i] == pass)
				chains.order[n_ordered++] = i;
	return chains;
}

/* Makes a group of the rows along a chain, and returns the next row.  taken is left all zeros. */
static int32_t
take_stretch(const TrainingSet *set, const int32_t *starts, const Chains *chains, int32_t first,
             int32_t *groups, int32_t *taken)
{
	const int32_t *copies = chains->copies;
	int32_t next = first;
	bool full = false;

	for (int32_t size = 0; next >= 0 && groups[next] < 0 && !full; next = chains->successors[next])
	{
		const int32_t k = set->classes[next];

		for (int32_t copy = 0; copy < copies[next]; copy++)
			groups[next + copy] = first;
		size += copies[next];
		taken[k] += copies[next];
		full = size * MIN_GROUPS >= set->n_rows ||
		       taken[k] * MIN_GROUPS_PER_LABEL >= starts[k + 1] - starts[k];
	}
	memset(taken, 0, set->n_classes * sizeof(int32_t));
	return next;
}

const int32_t *
overlap_groups(const TrainingSet *set)
{
	const int32_t n = set->n_rows;
	int32_t *groups = NEW_ARRAY(n, int32_t);
	MemoryScope *scope = scope_enter();
	const int32_t *starts = training_set_class_starts(set);
	const Chains chains = find_chains(set, count_copies(set, starts), 1);
	int32_t *taken = NEW_ZEROS(set->n_classes, int32_t);

	for (int32_t i = 0; i < n; i++)
		groups[i] = -1;
	for (int32_t at = 0; at < n; at++)
		for (int32_t i = chains.order[at]; i >= 0 && groups[i] < 0 && chains.copies[i] > 0;)
			i = take_stretch(set, starts, &chains, i, groups, taken);
	scope_leave(scope);
	return chains.n_linked >= MIN_LINKED_SHARE * n ? groups : NULL;
}

/*
 * Unlinks the rows that lead into a ring.  Their values are exactly periodic, so that equal values
 * are no sign of the same readings.
 */
static void
unlink_rings(int32_t n_rows, Chains *chains)
{
	int32_t *successors = chains->successors;
	int32_t *walks = NEW_ZEROS(n_rows, int32_t);    /* which walk came by first, counted from 1 */
	bool *is_endless = NEW_ZEROS(n_rows + 1, bool); /* of each walk */

	for (int32_t walk = 1; walk <= n_rows; walk++)
	{
		int32_t i = walk - 1;

		for (; i >= 0 && walks[i] == 0; i = successors[i])
			walks[i] = walk;
		is_endless[walk] = i >= 0 && (walks[i] == walk || is_endless[walks[i]]);
	}
	for (int32_t i = 0; i < n_rows; i++)
		if (is_endless[walks[i]])
			successors[i] = -1;
}

/*
 * Joins the rows along a chain, as far as one series can hold them, and up to the start of any that
 * another chain has taken.  So the result may have no steps.
 */
static Sample
join_chain(const TrainingSet *set, const Chains *chains, int32_t first, bool *taken)
{
	Sample joined = set->rows[first];
	const int64_t n_channels = sample_count_channels(&joined, set->schema->channels.count);
	int32_t n_joined = 0;

	for (int32_t i = first, start = 0; i >= 0;
	     start += chains->offsets[i], i = chains->successors[i])
	{
		const int32_t end = start + set->rows[i].length;

		if (taken[i] || (n_joined > 0 && end * n_channels > MAX_SERIES_VALUES))
		{
			joined.length = start;
			break;
		}
		taken[i] = true;
		joined.length = GREATER(joined.length, end);
		n_joined++;
	}
	if (joined.length == 0 || (n_joined == 1 && joined.length == set->rows[first].length))
		return joined;

	float *values = NEW_ARRAY(n_channels * joined.length, float);

	for (int32_t i = first, start = 0; n_joined-- > 0;
	     start += chains->offsets[i], i = chains->successors[i])
	{
		const Sample *row = &set->rows[i];

		for (int64_t c = 0; c < n_channels; c++)
			mem_copy_to(values + c * joined.length + start, row->values + c * row->length,
			            LESSER(row->length, joined.length - start) * sizeof(float));
	}
	joined.values = values;
	return joined;
}

const Sample *
overlap_join(const TrainingSet *set, int32_t *count)
{
	int32_t *ones = NEW_ARRAY(set->n_rows, int32_t);

	for (int32_t i = 0; i < set->n_rows; i++)
		ones[i] = 1;

	Chains chains = find_chains(set, ones, 0);
	Sample *joined = NEW_ARRAY(set->n_rows, Sample);
	bool *taken = NEW_ZEROS(set->n_rows, bool);

	unlink_rings(set->n_rows, &chains);
	*count = 0;
	for (int32_t at = 0; at < set->n_rows; at++)
	{
		check_cancel();
		if (taken[chains.order[at]])
			continue;
		joined[*count] = join_chain(set, &chains, chains.order[at], taken);
		*count += joined[*count].length > 0;
	}
	return joined;
}
