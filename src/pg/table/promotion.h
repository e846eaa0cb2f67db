/*
 * promotion.h
 *	  Decides whether a new version deserves to replace the live one.
 */
#ifndef MTS_PROMOTION_H
#define MTS_PROMOTION_H

#include "pg/registry/model_table.h"
#include "pg/table/trial.h"

/* A new version, as measured on the held-out rows. */
typedef struct Candidate
{
	const Source *source;
	const bool *held_out;
	Predictions predictions;
	Jsonb *metrics;
} Candidate;

typedef struct Verdict
{
	bool deserved;
	const char *reason;
	Jsonb *live_metrics; /* NULL if there was no comparison */
} Verdict;

/* The name must be locked, so that the verdict still holds when it is acted on. */
extern Verdict judge_candidate(FunctionCallInfo fcinfo, const NamedModel *named,
                               const Candidate *candidate);

#endif
