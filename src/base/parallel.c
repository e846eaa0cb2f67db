/*
 * parallel.c
 *	  The one place that starts threads.
 *
 * Threads live for one loop, with all signals blocked.  The main thread takes tasks like the
 * others, and it alone talks to the host.  If the host unwinds it, the others are stopped and
 * joined first, since the memory that they use is about to be freed.
 */
#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

#include "base/memory.h"
#include "base/numbers.h"

/* Beyond its stack, a thread allocates in the C library and OpenBLAS, which must not fail. */
#define STACK_BYTES ((size_t) 8 << 20)
#define THREAD_BYTES (STACK_BYTES + ((size_t) 4 << 20))

/* While it waits for the last tasks, the main thread yields this many times, and then sleeps. */
#define YIELDS_BEFORE_SLEEP 2000
#define SLEEP_NANOSECONDS 200000

typedef struct Loop Loop;

typedef struct Worker
{
	Loop *loop;
	int32_t index;
	pthread_t thread;
	jmp_buf abandon;
} Worker;

struct Loop
{
	const char *stage;
	int64_t n_tasks;
	ParallelTask run;
	void *arg;
	atomic_int_fast64_t next_task;
	atomic_int_fast64_t n_finished;
	atomic_bool stopping;
	int32_t n_threads;
	Worker threads[MAX_WORKERS - 1];
};

static _Thread_local Worker *this_worker; /* NULL on the main thread */
static _Thread_local bool in_loop;

void
check_cancel(void)
{
	if (this_worker == NULL)
		host_check_cancel();
	else if (atomic_load_explicit(&this_worker->loop->stopping, memory_order_relaxed))
		longjmp(this_worker->abandon, 1);
}

int32_t
parallel_workers(int64_t n_tasks)
{
	const int32_t limit = in_loop ? 1 : host_thread_limit();

	return (int32_t) CLAMP(n_tasks, 1, LESSER(limit, MAX_WORKERS));
}

static void
take_tasks(Loop *loop, int32_t worker)
{
	int64_t task;

	ASSERT(worker < MAX_WORKERS && !in_loop);
	in_loop = true;
	while ((task = loop->next_task++) < loop->n_tasks)
	{
		check_cancel();
		if (worker == 0 && loop->stage != NULL)
			host_progress(loop->stage, (double) task / (double) loop->n_tasks);
		loop->run(loop->arg, task, worker);
		loop->n_finished++;
	}
}

static void *
thread_main(void *arg)
{
	this_worker = arg;
	if (setjmp(this_worker->abandon) == 0)
		take_tasks(this_worker->loop, this_worker->index);
	return NULL;
}

/* If a thread cannot be started, the others take its tasks. */
static void
start_threads(Loop *loop, int32_t count)
{
	sigset_t all;
	sigset_t saved;
	pthread_attr_t attributes;

	if (count == 0 || !system_has_room(count * THREAD_BYTES))
		return;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	for (; loop->n_threads < count; loop->n_threads++)
	{
		Worker *worker = &loop->threads[loop->n_threads];

		worker->loop = loop;
		worker->index = loop->n_threads + 1;
		if (pthread_create(&worker->thread, &attributes, thread_main, worker) != 0)
			break;
	}
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	pthread_attr_destroy(&attributes);
}

static void
join_threads(void *arg)
{
	Loop *loop = arg;

	loop->stopping = true;
	while (loop->n_threads > 0)
		pthread_join(loop->threads[--loop->n_threads].thread, NULL);
	in_loop = false;
}

static void
run_loop(void *arg)
{
	Loop *loop = arg;

	start_threads(loop, parallel_workers(loop->n_tasks) - 1);
	take_tasks(loop, 0);
	for (int64_t waits = 0; loop->n_finished < loop->n_tasks; waits++)
	{
		check_cancel();
		if (waits < YIELDS_BEFORE_SLEEP)
			sched_yield();
		else
			nanosleep(&(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
	}
	join_threads(loop);
}

void
parallel_for(const char *stage, int64_t n_tasks, ParallelTask run, void *arg)
{
	if (in_loop)
	{
		for (int64_t task = 0; task < n_tasks; task++)
		{
			check_cancel();
			run(arg, task, 0);
		}
		return;
	}

	Loop loop = {.stage = stage, .n_tasks = n_tasks, .run = run, .arg = arg};

	host_guard(run_loop, join_threads, &loop);
}
