/*
 * series_overflow.c
 *	  Keeps the groups of a hash aggregate within work_mem.
 *
 * The executor's own remedy does not suit a state that grows with every row.  It stops admitting
 * groups, but those that it has go on growing, and it writes, reads and hashes every other row
 * once more, which takes several times as long as the aggregate does.  So when memory runs short,
 * a group keeps one small chunk, and appends it to a file whenever it is full.  All groups of a
 * plan node share the file, and each block links to the one before it of the same group.
 */
#include "postgres.h"

#include "commands/tablespace.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "pg/agg/series_overflow.h"

/* What a group keeps in memory: its chunk, and all in all with its entry in the hash table. */
#define KEPT_CHUNK_SIZE 1024
#define KEPT_GROUP_SIZE 1400

#define MAX_BLOCK_SIZE ((size_t) 1 << 20)
#define WRITE_SIZE Min((size_t) 64 * 1024, get_hash_memory_limit() / 16)

typedef struct OverflowFile
{
	File file;
	off_t written;
	StringInfoData pending; /* what follows the written bytes */
} OverflowFile;

/* Where a block lies.  A block is the link to the one before it, and then rows. */
typedef struct Link
{
	off_t offset;
	size_t size; /* 0 if there is no block */
} Link;

struct Overflow
{
	OverflowFile *file;
	Link last;
	int64_t n_rows;
};

/* Some of the allowance is set aside for the groups that are still expected. */
static bool
is_short_of_memory(const AggState *node)
{
	const double limit = (double) get_hash_memory_limit();
	const double reserved = (double) ((const Agg *) node->ss.ps.plan)->numGroups * KEPT_GROUP_SIZE;
	const double used = (double) MemoryContextMemAllocated(CurrentMemoryContext, true);

	return used > Max(Min(limit - reserved, limit / 2), limit / 8);
}

static void
close_file(Datum file)
{
	FileClose(((OverflowFile *) DatumGetPointer(file))->file);
}

/* The file lasts as long as the groups do.  After an error, its resource owner closes it. */
static OverflowFile *
file_of_groups(ExprContext *groups)
{
	for (const ExprContext_CB *entry = groups->ecxt_callbacks; entry != NULL; entry = entry->next)
		if (entry->function == close_file)
			return (OverflowFile *) DatumGetPointer(entry->arg);

	OverflowFile *file = palloc0(sizeof(OverflowFile));

	PrepareTempTablespaces();
	file->file = OpenTemporaryFile(false);
	initStringInfo(&file->pending);
	RegisterExprContextCallback(groups, close_file, PointerGetDatum(file));
	return file;
}

static void
flush(OverflowFile *file)
{
	StringInfo pending = &file->pending;

	if (pending->len == 0)
		return;
	errno = ENOSPC; /* the cause of a short write */
	if (FileWrite(file->file, pending->data, pending->len, file->written,
	              WAIT_EVENT_BUFFILE_WRITE) != pending->len)
		ereport(ERROR, errcode_for_file_access(),
		        errmsg("could not write to file \"%s\": %m", FilePathName(file->file)));
	file->written += pending->len;
	resetStringInfo(pending);
}

static void
write_block(Overflow *overflow, const Cell *start, const Cell *end)
{
	OverflowFile *file = overflow->file;
	const size_t rows_size = (end - start) * sizeof(Cell);

	if (file->pending.len + sizeof(Link) + rows_size >= WRITE_SIZE)
		flush(file);

	const off_t offset = file->written + file->pending.len;

	/* Rows that arrive group by group lengthen one block, which is then one read. */
	if (overflow->last.size == 0 || overflow->last.size > MAX_BLOCK_SIZE ||
	    overflow->last.offset + (off_t) overflow->last.size != offset)
	{
		appendBinaryStringInfoNT(&file->pending, (const char *) &overflow->last, sizeof(Link));
		overflow->last = (Link){offset, sizeof(Link)};
	}
	appendBinaryStringInfoNT(&file->pending, (const char *) start, (int) rows_size);
	overflow->last.size += rows_size;
}

bool
overflow_take(FunctionCallInfo fcinfo, Overflow **overflow, Readings *readings)
{
	if (*overflow == NULL)
	{
		const AggState *node = (const AggState *) fcinfo->context;

		/* Other plans hold one group at a time, and its result must fit into memory anyway. */
		if (readings_size(readings) < KEPT_CHUNK_SIZE / 2 || !IsA(node, AggState) ||
		    node->curaggcontext != node->hashcontext || !is_short_of_memory(node))
			return false;
		*overflow = palloc0(sizeof(Overflow));
		(*overflow)->file = file_of_groups(node->hashcontext);
	}
	(*overflow)->n_rows += readings->n_rows;
	readings_check_size(readings->width, (*overflow)->n_rows);
	for (const Chunk *chunk = readings->first; chunk != NULL; chunk = chunk->next)
	{
		CHECK_FOR_INTERRUPTS();
		write_block(*overflow, chunk->cells, chunk_rows_end(readings, chunk));
	}
	readings_clear(readings, KEPT_CHUNK_SIZE);
	return true;
}

/* Reads a block's rows so that they stop at end, and returns the link to the block before. */
static Link
read_block(const OverflowFile *file, Link block, char *end)
{
	const size_t rows_size = block.size - sizeof(Link);
	Link *bytes = palloc(block.size);

	errno = EIO; /* the cause of a short read */
	if (FileRead(file->file, (char *) bytes, (int) block.size, block.offset,
	             WAIT_EVENT_BUFFILE_READ) != (int) block.size)
		ereport(ERROR, errcode_for_file_access(),
		        errmsg("could not read file \"%s\": %m", FilePathName(file->file)));
	memcpy(end - rows_size, bytes + 1, rows_size);

	const Link before = *bytes;

	pfree(bytes);
	return before;
}

Readings
overflow_restore(const Overflow *overflow, const Readings *readings)
{
	if (overflow == NULL)
		return *readings;

	Readings all = {.width = readings->width};
	char *end = (char *) (readings_add_many(&all, overflow->n_rows) + overflow->n_rows * all.width);

	flush(overflow->file);
	for (Link block = overflow->last; block.size > 0;)
	{
		const Link before = read_block(overflow->file, block, end);

		CHECK_FOR_INTERRUPTS();
		end -= block.size - sizeof(Link);
		block = before;
	}
	for (const Chunk *chunk = readings->first; chunk != NULL; chunk = chunk->next)
		readings_append(&all, chunk->cells, chunk_rows_end(readings, chunk));
	return all;
}
