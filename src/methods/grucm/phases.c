/*
 * phases.c
 *	  Parallel loops that are too short to start threads of their own.
 *
 * The tasks of all phases are numbered, and taken in order.  So a worker only ever waits for tasks
 * that others have begun, and one worker alone never waits.
 */
#include "methods/grucm/phases.h"

#include <sched.h>
#include <stdatomic.h>

typedef struct PhaseJob
{
	const Phase *phases;
	int32_t n_phases;
	int32_t n_rounds;
	void *arg;
	atomic_int next_task;
	atomic_int n_finished;
} PhaseJob;

static void
work_through(void *arg, int64_t task, int32_t worker)
{
	PhaseJob *progress = arg;
	int32_t next = progress->next_task++;
	int32_t first = 0;

	for (int32_t i = 0; i < progress->n_rounds * progress->n_phases; i++)
	{
		const Phase *phase = &progress->phases[i % progress->n_phases];

		for (; next < first + phase->n_tasks; next = progress->next_task++)
		{
			for (check_cancel(); progress->n_finished < first; check_cancel())
				sched_yield();
			phase->run(progress->arg, next - first, worker);
			progress->n_finished++;
		}
		first += phase->n_tasks;
	}
}

void
gru_run_phases(const Phase *phases, int32_t n_phases, int32_t n_rounds, int32_t max_workers,
               void *arg)
{
	parallel_for(NULL, parallel_workers(max_workers), work_through,
	             &(PhaseJob){phases, n_phases, n_rounds, arg});
}
