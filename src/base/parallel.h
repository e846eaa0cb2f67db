/*
 * parallel.h
 *	  Threads, cancellation and progress.
 */
#ifndef MTS_PARALLEL_H
#define MTS_PARALLEL_H

#include <stdint.h>

#define MAX_WORKERS 64

/*
 * One piece of a parallel loop.  It may run on another thread, so it must not allocate, raise an
 * error or call the host.  worker, below parallel_workers(), picks its work area.  Results may
 * depend on task but never on worker, so that any number of threads gives the same bytes.
 */
typedef void (*ParallelTask)(void *arg, int64_t task, int32_t worker);

/* How many work areas a loop of n_tasks needs. */
extern int32_t parallel_workers(int64_t n_tasks);

/*
 * Runs tasks 0 to n_tasks - 1, and reports progress under the name stage unless that is NULL.
 * Starting a thread costs tens of microseconds, so a loop should hold much more work than that.
 * Called from within a task, it runs its own tasks in turn, as worker 0.
 */
extern void parallel_for(const char *stage, int64_t n_tasks, ParallelTask run, void *arg);

/*
 * Does not return if the user has cancelled.  It may be called anywhere, also in a task, which is
 * then abandoned.  Every loop that can run for 50 ms must call it; parallel_for() does between
 * tasks.
 */
extern void check_cancel(void);

/* Checks when done is a multiple of period.  So done must grow in steps that divide period. */
static inline void
check_cancel_every(int64_t done, int64_t period)
{
	if (done % period == 0 && done > 0)
		check_cancel();
}

#define CANCEL_PERIOD 65536

/* For a loop whose iterations are too short to afford a call in each.  turn counts them. */
static inline void
check_cancel_at(int64_t turn)
{
	check_cancel_every(turn + 1, CANCEL_PERIOD);
}

/* The same for a loop whose turn grows by stride, from any start. */
static inline void
check_cancel_in_strides(int64_t turn, int64_t stride)
{
	if ((turn & (CANCEL_PERIOD - 1)) >= CANCEL_PERIOD - stride)
		check_cancel();
}

#endif
