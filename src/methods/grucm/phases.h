/*
 * phases.h
 *	  Runs several parallel loops in a row, on one set of threads.
 */
#ifndef MTS_GRUCM_PHASES_H
#define MTS_GRUCM_PHASES_H

#include "base/parallel.h"

typedef struct Phase
{
	int32_t n_tasks;
	ParallelTask run;
} Phase;

/*
 * Runs the phases n_rounds times over.  No task starts until all those of earlier phases have
 * ended.  worker is below max_workers.
 */
extern void gru_run_phases(const Phase *phases, int32_t n_phases, int32_t n_rounds,
                           int32_t max_workers, void *arg);

#endif
