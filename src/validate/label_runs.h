/*
 * label_runs.h
 *	  Gathers examples into runs, each of which is one piece of evidence however many rows it has.
 */
#ifndef MTS_LABEL_RUNS_H
#define MTS_LABEL_RUNS_H

#include "validate/examples.h"

typedef struct LabelRun
{
	int32_t label;
	int32_t rows;
} LabelRun;

typedef struct LabelRuns
{
	int32_t count;
	LabelRun *items;
} LabelRuns;

/* Each chosen example is in one run.  The order of the examples plays no part. */
extern LabelRuns label_runs_of(const Examples *examples, const bool *chosen);

#endif
