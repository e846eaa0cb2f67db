/*
 * row_sort.c
 *	  An external merge sort for rows that mostly arrive in the order of time within each key.
 *
 * A full buffer is ordered by a counting sort on the key, which keeps the order of arrival, so
 * only keys whose rows were out of order need comparisons.  It is then written as a run.  Runs are
 * merged by a heap, which takes from the top run all rows that precede those of the others.  In a
 * table stored by time or by device that is a long block, and a row costs a few copies.
 */
#include "readings/row_sort.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "series/assembly.h"

/* The first size of the buffer, and of a read after a seek.  Both then double. */
#define FIRST_BYTES 4096

/* Runs are written in blocks of about this size. */
#define BLOCK_BYTES ((size_t) 256 * 1024)

/* Rows are gathered from all over the buffer, so they are asked for this far ahead. */
#define PREFETCH_ROWS 16

/* Rows are numbered through all runs. */
typedef struct SortedRun
{
	int64_t first;
	int64_t end;
	int64_t unread;     /* the first row that is not yet in the cache */
	int64_t next_count; /* how many to read next */
	char *cache;
	const char *head; /* the next row in the cache */
	const char *cache_end;
} SortedRun;

struct RowSort
{
	size_t row_size;
	SpillFile file;
	char *buffer;
	int64_t n_buffered;
	int64_t capacity;
	int64_t max_capacity;
	char *resident; /* the only run, if all rows fit in memory */
	int64_t n_sorted;
	int32_t n_runs;
	SortedRun *runs;
	int64_t cache_rows; /* of each run */
	int32_t heap_size;
	SortedRun **heap;
};

static int64_t
rows_in_bytes(const RowSort *sort, size_t bytes)
{
	return (int64_t) CLAMP(bytes / sort->row_size, 1, INT32_MAX);
}

RowSort *
row_sort_start(size_t row_size, size_t memory, SpillFile file)
{
	RowSort *sort = NEW(RowSort);

	ASSERT(row_size >= sizeof(ReadingRow) && row_size % sizeof(double) == 0);
	*sort = (RowSort){row_size, file, .runs = NEW(SortedRun)};
	sort->max_capacity = rows_in_bytes(sort, memory);
	sort->capacity = rows_in_bytes(sort, LESSER(memory, FIRST_BYTES));
	sort->buffer = mem_alloc(sort->capacity, row_size);
	return sort;
}

static inline const ReadingRow *
buffered_row(const RowSort *sort, int64_t number)
{
	return row_at(sort->buffer, sort->row_size, number);
}

static void
order_by_position(const RowSort *sort, int32_t *order, int32_t count)
{
	MemoryScope *scope = scope_enter();
	Columns columns = {NEW_ARRAY(2 * (size_t) count, Cell), count, 2};

	for (int32_t i = 0; i < count; i++)
	{
		columns.cells[i].place.at = buffered_row(sort, order[i])->position;
		columns.cells[count + i].value = order[i];
	}
	columns_sort(&columns, AXIS_NUMBER);
	for (int32_t i = 0; i < count; i++)
		order[i] = (int32_t) columns.cells[count + i].value;
	scope_leave(scope);
}

/* What the buffer holds of one key. */
typedef struct KeyTally
{
	double last_position;
	int32_t count; /* and later, where its next row goes */
	bool disordered;
} KeyTally;

/* The numbers of the buffer's rows, by key and position. */
static const int32_t *
order_buffer(const RowSort *sort)
{
	int32_t *order = NEW_ARRAY(sort->n_buffered, int32_t);
	int32_t n_keys = 1;
	KeyTally *keys = NEW(KeyTally);

	for (int32_t i = 0; i < sort->n_buffered; i++)
	{
		const ReadingRow *row = buffered_row(sort, i);

		check_cancel_at(i);
		if (row->key >= n_keys)
		{
			keys = mem_resize(keys, 2 * (size_t) row->key, sizeof(KeyTally));
			memset(keys + n_keys, 0, (2 * (size_t) row->key - n_keys) * sizeof(KeyTally));
			n_keys = 2 * row->key;
		}

		KeyTally *key = &keys[row->key];

		key->disordered |= key->count++ > 0 && row->position < key->last_position;
		key->last_position = row->position;
	}
	for (int32_t k = 0, before = 0; k < n_keys; k++)
	{
		const int32_t count = keys[k].count;

		keys[k].count = before;
		before += count;
	}
	for (int32_t i = 0; i < sort->n_buffered; i++)
	{
		check_cancel_at(i);
		order[keys[buffered_row(sort, i)->key].count++] = i;
	}
	for (int32_t k = 0, first = 0; k < n_keys; first = keys[k++].count)
		if (keys[k].disordered)
		{
			check_cancel();
			order_by_position(sort, order + first, keys[k].count - first);
		}
	return order;
}

static void
gather_rows(const RowSort *sort, const int32_t *order, int64_t count, char *rows)
{
	const size_t size = sort->row_size;

	for (int64_t i = 0; i < count; i++)
	{
		const char *row = (const char *) buffered_row(sort, order[i]);

		__builtin_prefetch(buffered_row(sort, order[LESSER(i + PREFETCH_ROWS, count - 1)]));
		memcpy(rows + i * size, row, size);
	}
}

/* Turns the buffer into a run. */
static void
make_run(RowSort *sort)
{
	MemoryScope *scope = scope_enter();
	const int32_t *order = order_buffer(sort);
	const int64_t block_rows = rows_in_bytes(sort, BLOCK_BYTES), first = sort->n_sorted;
	char *block = mem_alloc(LESSER(block_rows, sort->n_buffered), sort->row_size);

	for (int64_t done = 0; done < sort->n_buffered; done += block_rows)
	{
		const int64_t count = LESSER(block_rows, sort->n_buffered - done);
		const int64_t offset = (first + done) * (int64_t) sort->row_size;

		check_cancel();
		gather_rows(sort, order + done, count,
		            sort->resident != NULL ? sort->resident + offset : block);
		if (sort->resident == NULL)
			sort->file.write(sort->file.arg, offset, block, count * sort->row_size);
	}
	scope_leave(scope);
	sort->n_sorted += sort->n_buffered;
	sort->n_buffered = 0;
	sort->runs = mem_resize(sort->runs, sort->n_runs + 1, sizeof(SortedRun));
	sort->runs[sort->n_runs++] = (SortedRun){first, sort->n_sorted};
}

ReadingRow *
row_sort_add(RowSort *sort)
{
	if (sort->n_buffered == sort->max_capacity)
		make_run(sort);
	else if (sort->n_buffered == sort->capacity)
	{
		sort->capacity = LESSER(2 * sort->capacity, sort->max_capacity);
		sort->buffer = mem_resize(sort->buffer, sort->capacity, sort->row_size);
	}
	return row_at(sort->buffer, sort->row_size, sort->n_buffered++);
}

void
row_sort_finish(RowSort *sort)
{
	if (sort->n_runs == 0)
		sort->resident = mem_alloc(sort->n_buffered, sort->row_size);
	make_run(sort);

	/* The runs share the buffer. */
	sort->cache_rows = CLAMP(sort->capacity / sort->n_runs, 1, rows_in_bytes(sort, BLOCK_BYTES));
	sort->buffer = mem_resize(sort->buffer, sort->cache_rows * sort->n_runs, sort->row_size);
	for (int32_t r = 0; r < sort->n_runs; r++)
		sort->runs[r].cache = (char *) buffered_row(sort, r * sort->cache_rows);
	sort->heap = NEW_ARRAY(sort->n_runs, SortedRun *);
	row_sort_seek(sort, 0);
}

static void
read_sorted(const RowSort *sort, int64_t row, void *data, size_t size)
{
	const int64_t offset = row * (int64_t) sort->row_size;

	if (sort->resident != NULL)
		memcpy(data, sort->resident + offset, size);
	else
		sort->file.read(sort->file.arg, offset, data, size);
}

/* Returns false at the end of the run. */
static bool
fill_cache(const RowSort *sort, SortedRun *run)
{
	const int64_t count = LESSER(LESSER(run->next_count, sort->cache_rows), run->end - run->unread);

	check_cancel();
	if (count == 0)
		return false;
	read_sorted(sort, run->unread, run->cache, count * sort->row_size);
	run->unread += count;
	run->next_count = 2 * count;
	run->head = run->cache;
	run->cache_end = run->cache + count * sort->row_size;
	return true;
}

static inline bool
precedes(const void *a, const void *b)
{
	const ReadingRow *first = a, *second = b;

	return first->key != second->key ? first->key < second->key
	                                 : first->position < second->position;
}

/* The child in the heap whose next row comes first, or 0 if there is none. */
static inline int32_t
first_child(const RowSort *sort, int32_t parent)
{
	const int32_t left = 2 * parent + 1;

	if (left + 1 >= sort->heap_size)
		return left < sort->heap_size ? left : 0;
	return left + precedes(sort->heap[left + 1]->head, sort->heap[left]->head);
}

static void
sift_run_down(RowSort *sort, int32_t at)
{
	SortedRun *run = sort->heap[at];

	for (int32_t child;
	     (child = first_child(sort, at)) > 0 && precedes(sort->heap[child]->head, run->head);
	     at = child)
		sort->heap[at] = sort->heap[child];
	sort->heap[at] = run;
}

typedef struct KeySearch
{
	const RowSort *sort;
	int32_t key;
} KeySearch;

static bool
has_reached_key(const void *arg, int64_t number)
{
	const KeySearch *search = arg;
	ReadingRow row;

	read_sorted(search->sort, number, &row, sizeof(row));
	return row.key >= search->key;
}

void
row_sort_seek(RowSort *sort, int32_t key)
{
	sort->heap_size = 0;
	for (SortedRun *run = sort->runs; run < sort->runs + sort->n_runs; run++)
	{
		run->unread = key == 0 ? run->first
		                       : first_step_where(run->first, run->end, has_reached_key,
		                                          &(KeySearch){sort, key});
		run->next_count = rows_in_bytes(sort, FIRST_BYTES);
		if (fill_cache(sort, run))
			sort->heap[sort->heap_size++] = run;
	}
	for (int32_t at = sort->heap_size / 2 - 1; at >= 0; at--)
		sift_run_down(sort, at);
}

int64_t
row_sort_read(RowSort *sort, int32_t key, void *rows, int64_t room)
{
	const size_t size = sort->row_size;
	const ReadingRow end_of_key = {INFINITY, key};
	char *next = rows, *end = next + room * size;

	while (next < end && sort->heap_size > 0 && precedes(sort->heap[0]->head, &end_of_key))
	{
		SortedRun *run = sort->heap[0];
		const int32_t rival = first_child(sort, 0);
		const void *limit = rival > 0 && precedes(sort->heap[rival]->head, &end_of_key)
		                        ? (const void *) sort->heap[rival]->head
		                        : &end_of_key;
		const size_t most = LESSER(end - next, run->cache_end - run->head);
		size_t taken = size;

		ASSERT(((const ReadingRow *) run->head)->key == key);
		while (taken < most && !precedes(limit, run->head + taken))
			taken += size;
		memcpy(next, run->head, taken);
		next += taken;
		run->head += taken;
		if (run->head == run->cache_end && !fill_cache(sort, run))
			sort->heap[0] = sort->heap[--sort->heap_size];
		if (sort->heap_size > 0)
			sift_run_down(sort, 0);
	}
	return (next - (char *) rows) / (int64_t) size;
}
