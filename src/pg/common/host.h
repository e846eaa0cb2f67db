/*
 * host.h
 *	  The server's side of base/host.h: the settings, and the limit on the memory of fits.
 */
#ifndef MTS_PG_HOST_H
#define MTS_PG_HOST_H

extern int fit_memory_kb;
extern int thread_setting;

/* Whether a table of readings is worked on key by key, where its rows are. */
enum
{
	PUSHDOWN_OFF,
	PUSHDOWN_AUTO,
	PUSHDOWN_ALWAYS
};
extern int pushdown_setting;

/*
 * A child of parent whose contents count against mtsmine.fit_memory, together with those of every
 * other such context that is alive.  The core's allocations in it are checked before they are made.
 */
extern MemoryContext fit_context_create(MemoryContext parent);

/* Runs a fit with its progress shown, and puts pg_stat_activity back afterwards. */
extern void run_with_progress(void (*body)(void *), void *arg);

#endif
