/*
 * host.c
 *	  The host of the core in unit tests.  Each allocation is its own malloc(), so that the
 *	  sanitizer sees every overrun.
 */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

/* Precedes each allocation, and links it into the ring of its scope. */
typedef struct Block
{
	struct Block *previous;
	struct Block *next;
} Block;

struct MemoryScope
{
	Block ring;
	MemoryScope *parent;
};

TestHost test_host;

static MemoryScope *current_scope;
static jmp_buf *error_handler;
static _Thread_local bool on_main_thread;

static void
count_allocation(void)
{
	if (!on_main_thread)
		abort();
	if (test_host.allocations_until_failure > 0 && --test_host.allocations_until_failure == 0)
		host_raise(ERROR_NO_MEMORY, "out of memory", "");
}

static void *
link_block(Block *block, Block *previous)
{
	if (block == NULL)
		abort();
	*block = (Block){previous, previous->next};
	block->previous->next = block->next->previous = block;
	return block + 1;
}

static Block *
unlink_block(void *data)
{
	Block *block = (Block *) data - 1;

	block->previous->next = block->next;
	block->next->previous = block->previous;
	return block;
}

void *
host_alloc(size_t size)
{
	count_allocation();
	return link_block(malloc(sizeof(Block) + size), &current_scope->ring);
}

void *
host_resize(void *block, size_t size)
{
	count_allocation();

	Block *old = unlink_block(block);
	Block *previous = old->previous;

	return link_block(realloc(old, sizeof(Block) + size), previous);
}

void
host_free(void *block)
{
	free(unlink_block(block));
}

void
host_require(size_t size, const char *purpose)
{
	if (size > (size_t) 1 << 30)
		host_raise(ERROR_LIMIT, purpose, "");
}

MemoryScope *
scope_enter(void)
{
	count_allocation();

	MemoryScope *scope = malloc(sizeof(MemoryScope));

	if (scope == NULL)
		abort();
	*scope = (MemoryScope){{&scope->ring, &scope->ring}, current_scope};
	return current_scope = scope;
}

/* Frees the scopes within outer. */
static void
unwind_to(const MemoryScope *outer)
{
	while (current_scope != outer)
	{
		MemoryScope *scope = current_scope;

		for (Block *block = scope->ring.next, *next; block != &scope->ring; block = next)
		{
			next = block->next;
			free(block);
		}
		current_scope = scope->parent;
		free(scope);
	}
}

void
scope_leave(MemoryScope *scope)
{
	unwind_to(scope->parent);
}

static _Noreturn void
throw_error(void)
{
	if (error_handler != NULL)
		longjmp(*error_handler, 1);
	fail_msg("unexpected error: %s", test_host.error_message);
	abort();
}

void
host_raise(ErrorCode code, const char *message, const char *hint)
{
	test_host.error_code = code;
	snprintf(test_host.error_message, sizeof(test_host.error_message), "%s", message);
	throw_error();
}

static bool
catch_error(void (*body)(void *), void *arg)
{
	jmp_buf *const outer = error_handler;
	jmp_buf handler;

	if (setjmp(handler) != 0)
	{
		error_handler = outer;
		return true;
	}
	error_handler = &handler;
	body(arg);
	error_handler = outer;
	return false;
}

bool
raises(void (*body)(void *), void *arg)
{
	const MemoryScope *scope = current_scope;
	const bool raised = catch_error(body, arg);

	unwind_to(scope);
	return raised;
}

void
host_guard(void (*body)(void *), void (*cleanup)(void *), void *arg)
{
	if (catch_error(body, arg))
	{
		cleanup(arg);
		throw_error();
	}
}

void
host_check_cancel(void)
{
	if (test_host.checks_until_cancel > 0 && --test_host.checks_until_cancel == 0)
		host_raise(ERROR_DATA, "cancelled", "");
}

void
host_notice(const char *message)
{
	assert_non_null(message);
}

void
host_progress(const char *stage, double fraction)
{
	assert_true(fraction >= 0 && fraction <= 1);
}

const char *
host_text_to_utf8(const char *text)
{
	return text;
}

char *
host_text_from_utf8(char *text, int32_t length)
{
	return memchr(text, 0, length) == NULL ? text : NULL;
}

int32_t
host_thread_limit(void)
{
	return test_host.threads;
}

void
test_host_reset(void)
{
	on_main_thread = true;
	error_handler = NULL;
	test_host = (TestHost){.threads = 1};
	unwind_to(NULL);
	scope_enter();
}
