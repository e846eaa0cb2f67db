/*
 * host.h
 *	  What the core needs from the program that it runs in.
 *
 * The core never sees PostgreSQL, so that it can run under sanitizers and fuzzers.  These
 * functions are supplied at link time: by src/pg/common/host.c in the server, and by
 * test/unit/host.c in the tests.  Only the main thread may call them.
 */
#ifndef MTS_HOST_H
#define MTS_HOST_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Memory belongs to the current scope.  These raise an error rather than return NULL. */
extern void *host_alloc(size_t size) __attribute__((returns_nonnull));
extern void *host_resize(void *block, size_t size) __attribute__((returns_nonnull));
extern void host_free(void *block);

/* During a fit, raises ERROR_LIMIT unless size more bytes are within the fit's allowance. */
extern void host_require(size_t size, const char *purpose);

/* Scopes nest.  Leaving one frees all that was allocated in it, and so does an error. */
typedef struct MemoryScope MemoryScope;
extern MemoryScope *scope_enter(void);
extern void scope_leave(MemoryScope *scope);

extern _Noreturn void host_raise(ErrorCode code, const char *message, const char *hint);

/* Raises an error if the user has cancelled.  The core calls check_cancel() instead. */
extern void host_check_cancel(void);

/* Runs body.  If an error or the end of the process cuts it short, cleanup runs first. */
extern void host_guard(void (*body)(void *), void (*cleanup)(void *), void *arg);

/* Shows how far a stage of a fit has got, from 0 to 1.  Cheap enough to call for every tile. */
extern void host_progress(const char *stage, double fraction);

/* Tells the user of something that the call has left out. */
extern void host_notice(const char *message);

/*
 * Models hold UTF-8, so that they can move between databases.  These convert from and to the host's
 * encoding; the second gives NULL if the length bytes at text are not valid.
 */
extern const char *host_text_to_utf8(const char *text);
extern char *host_text_from_utf8(char *text, int32_t length);

/* How many threads one call may use, the main one included. */
extern int32_t host_thread_limit(void);

#endif
