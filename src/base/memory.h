/*
 * memory.h
 *	  Allocation in the current scope (see host.h), with sizes checked for overflow.
 */
#ifndef MTS_MEMORY_H
#define MTS_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/host.h"

/* A cache line, and the widest vector. */
#define VECTOR_ALIGNMENT 64

extern void *mem_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
extern void *mem_alloc_zero(size_t count, size_t size) __attribute__((returns_nonnull));
extern void *mem_copy(const void *source, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* A memcpy() that can be cancelled, for sizes that the user decides. */
extern void mem_copy_to(void *target, const void *source, size_t size);

/* The block stays in the scope that allocated it.  NULL stands for a new one. */
extern void *mem_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
extern void mem_free(void *block);

/* Zeroed and aligned for vectors.  Only the end of its scope frees it. */
extern void *mem_alloc_aligned(size_t count, size_t size) __attribute__((returns_nonnull));

/* The same, not zeroed. */
extern void *mem_alloc_scratch(size_t count, size_t size) __attribute__((returns_nonnull));

/*
 * Whether the process can get size more bytes from the system.  OpenBLAS, FFTW and the C library's
 * threads allocate for themselves, and spin or abort if that fails, so their callers ask first.
 */
extern bool system_has_room(size_t size);
extern void require_system_room(size_t size, const char *purpose);

#define NEW(type) ((type *) mem_alloc_zero(1, sizeof(type)))
#define NEW_ARRAY(count, type) ((type *) mem_alloc(count, sizeof(type)))
#define NEW_ZEROS(count, type) ((type *) mem_alloc_zero(count, sizeof(type)))
#define NEW_SCRATCH(count, type) ((type *) mem_alloc_scratch(count, sizeof(type)))
#define NEW_ALIGNED(count, type) ((type *) mem_alloc_aligned(count, sizeof(type)))

/*
 * Carves aligned arrays out of one block, for code that may not allocate.  With a NULL base it only
 * adds up the size, so that one function can both measure a work area and lay it out.
 */
typedef struct Arena
{
	char *base;
	size_t used;
} Arena;

static inline void *
arena_take(Arena *arena, size_t count, size_t size)
{
	const size_t start = arena->used;

	arena->used += (count * size + VECTOR_ALIGNMENT - 1) / VECTOR_ALIGNMENT * VECTOR_ALIGNMENT;
	return arena->base == NULL ? NULL : arena->base + start;
}

#define ARENA_ARRAY(arena, count, type) ((type *) arena_take(arena, count, sizeof(type)))

#endif
