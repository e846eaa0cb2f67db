/*
 * training_job.h
 *	  What mts_train and mts_cross_validate share: their arguments, and the source that these name.
 */
#ifndef MTS_TRAINING_JOB_H
#define MTS_TRAINING_JOB_H

#include "model/model.h"
#include "pg/table/series_source.h"

#define REFIT_OPTION "refit"

/* The arguments of both functions, counted from the source. */
enum
{
	ARG_SOURCE,
	ARG_METHOD,
	ARG_SERIES,
	ARG_LABEL,
	ARG_TARGET,
	ARG_GROUP_BY,
	ARG_ORDER_BY,
	ARG_DEPLOY_OR_FOLDS,
	ARG_OPTIONS,
	ARG_SPLIT,
	ARG_METRIC,
	ARG_LENGTH,
	ARG_STRIDE,
	ARG_CHANNELS,
	ARG_SENSOR,
	ARG_VALUE,
	ARG_STEP,
	ARG_KINDS
};

typedef struct Job
{
	FunctionCallInfo fcinfo;
	SourceColumns columns;
	FitRequest request;
	bool refit;
	const char *split; /* as asked for, or NULL */
	const Metric *metric;
	Source source;
} Job;

/* Checks the arguments, of which the source is at first, connects to SPI and reads the rows. */
extern Job job_start(FunctionCallInfo fcinfo, int first);

/* Closes the source and the connection, and returns what the function must. */
extern Datum job_finish(const Job *job);

#endif
