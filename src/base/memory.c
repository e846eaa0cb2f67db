/*
 * memory.c
 *	  Allocation in the current scope, with sizes checked for overflow.
 */
#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>

#include "base/numbers.h"
#include "base/parallel.h"

/* Touching new pages is slow enough that a huge block must be filled a piece at a time. */
#define PIECE ((size_t) 16 << 20)

static size_t
checked_size(size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 4)
		raise_error(ERROR_LIMIT, "Use fewer or shorter series.",
		            "cannot allocate %zu items of %zu bytes", count, size);
	return total;
}

void *
mem_alloc(size_t count, size_t size)
{
	return host_alloc(checked_size(count, size));
}

void *
mem_alloc_zero(size_t count, size_t size)
{
	const size_t total = checked_size(count, size);
	char *block = host_alloc(total);
	size_t done = 0;

	for (; total - done > PIECE; done += PIECE)
	{
		memset(block + done, 0, PIECE);
		check_cancel();
	}
	memset(block + done, 0, total - done);
	return block;
}

void *
mem_copy(const void *source, size_t count, size_t size)
{
	void *block = mem_alloc(count, size);

	mem_copy_to(block, source, count * size);
	return block;
}

void
mem_copy_to(void *target, const void *source, size_t size)
{
	for (size_t done = 0; done < size; done += PIECE)
	{
		if (done > 0)
			check_cancel();
		memcpy((char *) target + done, (const char *) source + done, LESSER(PIECE, size - done));
	}
}

void *
mem_resize(void *block, size_t count, size_t size)
{
	return block == NULL ? mem_alloc(count, size) : host_resize(block, checked_size(count, size));
}

void
mem_free(void *block)
{
	if (block != NULL)
		host_free(block);
}

static void *
align_block(char *block)
{
	return block + (-(uintptr_t) block & (VECTOR_ALIGNMENT - 1));
}

void *
mem_alloc_aligned(size_t count, size_t size)
{
	return align_block(mem_alloc_zero(checked_size(count, size) + VECTOR_ALIGNMENT, 1));
}

void *
mem_alloc_scratch(size_t count, size_t size)
{
	return align_block(mem_alloc(checked_size(count, size) + VECTOR_ALIGNMENT, 1));
}

/* Pages that are never touched cost nothing, but count against ulimit -v and strict overcommit. */
bool
system_has_room(size_t size)
{
	void *trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return trial != MAP_FAILED && munmap(trial, size) == 0;
}

void
require_system_room(size_t size, const char *purpose)
{
	if (!system_has_room(size))
		raise_error(ERROR_NO_MEMORY,
		            "Check the server's ulimit -v and vm.overcommit_ratio. Fewer mtsmine.threads "
		            "need less.",
		            "out of memory: the system refuses %zu kB for %s", size / 1024, purpose);
}
