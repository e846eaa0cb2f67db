/*
 * series_overflow.c
 *	  Keeps the rows of an aggregate's groups within work_mem.
 *
 * The executor's own spilling does not suit a state that grows with every row.  It stops admitting
 * groups, but those that it has go on growing, and it writes, reads and hashes every other row
 * once more, which takes several times as long as the aggregate does.  So when memory runs short,
 * a group keeps one small chunk, and appends it to a file whenever it is full.  All groups in one
 * memory context share the file, and each block links to the one before it of the same group.
 *
 * A LogicalTape for each group would do the linking, but it holds a buffer of 8 kB, so that only a
 * sixth as many groups would fit into work_mem.
 */
#include "postgres.h"

#include "executor/nodeHash.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "storage/buffile.h"
#include "utils/memutils.h"

#include "base/memory.h"
#include "pg/agg/series_overflow.h"
#include "pg/common/compat.h"

#define KEPT_CHUNK_SIZE 1024

/* A block is not lengthened past this size, since it is read whole. */
#define MAX_BLOCK_SIZE ((size_t) 256 * 1024)

typedef struct OverflowFile
{
	dlist_node link;
	MemoryContext context; /* of its groups */
	MemoryContextCallback on_reset;
	BufFile *file;               /* positioned at its end between calls */
	const Overflow *last_writer; /* whose block ends the file */
} OverflowFile;

/* Where a block lies.  It holds the Block of the one before it, and then rows. */
typedef struct Block
{
	off_t offset;
	int segment;
	int n_rows; /* 0 if there is no block */
} Block;

struct Overflow
{
	OverflowFile *file;
	Block last;
	size_t row_size;
	int64_t n_rows;
};

static dlist_head open_files = DLIST_STATIC_INIT(open_files);

static void
forget_file(void *file)
{
	dlist_delete(&((OverflowFile *) file)->link);
}

static void
close_file(Datum file)
{
	BufFileClose(((OverflowFile *) DatumGetPointer(file))->file);
}

/* The file lasts as long as the groups do.  After an error, its resource owner closes it. */
static OverflowFile *
file_of_groups(FunctionCallInfo fcinfo)
{
	dlist_iter iter;

	dlist_foreach (iter, &open_files)
	{
		if (dlist_container(OverflowFile, link, iter.cur)->context == CurrentMemoryContext)
			return dlist_container(OverflowFile, link, iter.cur);
	}

	OverflowFile *file = NEW(OverflowFile);

	file->context = CurrentMemoryContext;
	file->file = BufFileCreateTemp(false);
	AggRegisterCallback(fcinfo, close_file, PointerGetDatum(file));
	file->on_reset = (MemoryContextCallback){.func = forget_file, .arg = file};
	MemoryContextRegisterResetCallback(file->context, &file->on_reset);
	dlist_push_head(&open_files, &file->link);
	return file;
}

static void
write_rows(void *arg, const void *rows, int64_t first, int64_t count)
{
	Overflow *overflow = arg;
	BufFile *file = overflow->file->file;

	/* Rows that arrive group by group lengthen one block, which is then one read. */
	if (overflow->file->last_writer != overflow ||
	    overflow->last.n_rows * overflow->row_size > MAX_BLOCK_SIZE)
	{
		Block block = {0};

		BufFileTell(file, &block.segment, &block.offset);
		BufFileWrite(file, &overflow->last, sizeof(Block));
		overflow->last = block;
		overflow->file->last_writer = overflow;
	}
	BufFileWrite(file, unconstify(void *, rows), count * overflow->row_size);
	overflow->last.n_rows += (int) count;
}

/*
 * One group may take half of the allowance.  The others together get only an eighth, which leaves
 * room for the groups that are still to come, so that the executor need not spill as well.
 */
static bool
is_short_of_memory(size_t group_size)
{
	const size_t allowance = get_hash_memory_limit();

	return group_size > allowance / 2 ||
	       MemoryContextMemAllocated(CurrentMemoryContext, true) > group_size + allowance / 8;
}

bool
overflow_take(FunctionCallInfo fcinfo, Overflow **overflow, Readings *readings)
{
	if (*overflow == NULL)
	{
		/* A window stays in memory, since its frame is read again for every row. */
		if (readings_size(readings) < KEPT_CHUNK_SIZE / 2 ||
		    AggCheckCallContext(fcinfo, NULL) != AGG_CONTEXT_AGGREGATE ||
		    !is_short_of_memory(readings_size(readings)))
			return false;
		*overflow = NEW(Overflow);
		(*overflow)->file = file_of_groups(fcinfo);
		(*overflow)->row_size = readings->width * sizeof(Cell);
	}
	(*overflow)->n_rows += readings->n_rows;
	readings_check_size(readings->width, (*overflow)->n_rows);
	readings_visit(readings, 0, write_rows, *overflow);
	readings_clear(readings, KEPT_CHUNK_SIZE);
	return true;
}

int64_t
overflow_row_count(const Overflow *overflow)
{
	return overflow != NULL ? overflow->n_rows : 0;
}

/* Reads size bytes at the start of a block. */
static void
read_at(BufFile *file, Block block, void *bytes, size_t size)
{
	if (BufFileSeek(file, block.segment, block.offset, SEEK_SET) != 0 ||
	    BufFileRead(file, bytes, size) != size)
		ereport(ERROR, errcode_for_file_access(),
		        errmsg("could not read the rows of a series from a temporary file"));
}

void
overflow_visit(const Overflow *overflow, RowVisitor visit, void *arg)
{
	if (overflow == NULL)
		return;

	BufFile *file = overflow->file->file;
	int64_t first = overflow->n_rows;
	Block end = {0};

	BufFileTell(file, &end.segment, &end.offset);
	for (Block block = overflow->last; block.n_rows > 0;)
	{
		const size_t size = sizeof(Block) + block.n_rows * overflow->row_size;
		Block *before = palloc(size);

		CHECK_FOR_INTERRUPTS();
		read_at(file, block, before, size);
		first -= block.n_rows;
		visit(arg, before + 1, first, block.n_rows);
		block = *before;
		pfree(before);
	}
	ASSERT(first == 0);
	read_at(file, end, NULL, 0);
}
