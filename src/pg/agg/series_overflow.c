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
 * sixth as many groups would fit into work_mem.  A BufFile would do the buffering, but it reads
 * 8 kB for each small block, which makes a statement with interleaved groups half again as slow.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/memory.h"
#include "pg/agg/series_overflow.h"
#include "pg/common/compat.h"
#include "pg/common/temp_file.h"

#define KEPT_CHUNK_SIZE 1024

/* A block is not lengthened past this size, since it is read whole. */
#define MAX_BLOCK_SIZE ((size_t) 256 * 1024)

#define WRITE_SIZE Min((size_t) 64 * 1024, get_hash_memory_limit() / 16)

typedef struct OverflowFile
{
	dlist_node link;
	MemoryContext context; /* of its groups */
	MemoryContextCallback on_reset;
	File file;
	off_t written;
	StringInfoData pending; /* what follows the written bytes */
} OverflowFile;

/* Where a block lies.  It holds the Block of the one before it, and then rows. */
typedef struct Block
{
	off_t offset;
	int64_t n_rows; /* 0 if there is no block */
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
	FileClose(((OverflowFile *) DatumGetPointer(file))->file);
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
	file->file = temp_file_open();
	initStringInfo(&file->pending);
	AggRegisterCallback(fcinfo, close_file, PointerGetDatum(file));
	file->on_reset = (MemoryContextCallback){.func = forget_file, .arg = file};
	MemoryContextRegisterResetCallback(file->context, &file->on_reset);
	dlist_push_head(&open_files, &file->link);
	return file;
}

static void
flush(OverflowFile *file)
{
	StringInfo pending = &file->pending;

	if (pending->len > 0)
		temp_file_write(file->file, file->written, pending->data, pending->len);
	file->written += pending->len;
	resetStringInfo(pending);
}

static size_t
block_size(const Overflow *overflow, Block block)
{
	return sizeof(Block) + block.n_rows * overflow->row_size;
}

static void
write_rows(void *arg, const void *rows, int64_t first, int64_t count)
{
	Overflow *overflow = arg;
	OverflowFile *file = overflow->file;
	const size_t last_size = block_size(overflow, overflow->last);
	const off_t end = file->written + file->pending.len;

	if (file->pending.len + sizeof(Block) + count * overflow->row_size >= WRITE_SIZE)
		flush(file);

	/* Rows that arrive group by group lengthen one block, which is then one read. */
	if (overflow->last.n_rows == 0 || overflow->last.offset + (off_t) last_size != end ||
	    last_size > MAX_BLOCK_SIZE)
	{
		appendBinaryStringInfoNT(&file->pending, (const char *) &overflow->last, sizeof(Block));
		overflow->last = (Block){end};
	}
	appendBinaryStringInfoNT(&file->pending, rows, (int) (count * overflow->row_size));
	overflow->last.n_rows += count;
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

void
overflow_visit(const Overflow *overflow, RowVisitor visit, void *arg)
{
	if (overflow == NULL)
		return;

	int64_t first = overflow->n_rows;

	flush(overflow->file);
	for (Block block = overflow->last; block.n_rows > 0;)
	{
		const size_t size = block_size(overflow, block);
		Block *before = palloc(size);

		CHECK_FOR_INTERRUPTS();
		temp_file_read(overflow->file->file, block.offset, before, size);
		first -= block.n_rows;
		visit(arg, before + 1, first, block.n_rows);
		block = *before;
		pfree(before);
	}
	ASSERT(first == 0);
}
