/*
 * judge.h
 *	  The verdicts on a batch of windows.  A method that scores steps does so once for all of them.
 */
#ifndef MTS_JUDGE_H
#define MTS_JUDGE_H

#include "model/verdict.h"

/* The scores of a series' steps.  If there is a problem, the rest is not set. */
typedef struct StepScores
{
	Problem problem;
	Sample sample;
	const float *scores; /* of the sample's steps; NaN where nothing was read */
} StepScores;

/* These two need a method that scores steps. */
extern StepScores model_score_steps(const Model *model, const Series *series);

/* Of count steps from first: the highest score or NaN, and how many are scored, and alarms. */
typedef struct StepTally
{
	double highest;
	int32_t n_scored;
	int32_t n_alarms;
} StepTally;

extern StepTally steps_tally(const StepScores *steps, int64_t first, int64_t count);

/* How many steps to either side of a window bear on its verdict.  Its batch should have them. */
extern int32_t model_reach(const Model *model);

typedef struct Judge
{
	const Model *model;
	const WindowBatch *batch;
	int64_t origin; /* of the scored steps, in the batch's stretch */
	StepScores steps;
	const Evidence *const *anomalies; /* that each step is part of; or NULL */
} Judge;

/* Prepares to judge count windows from first.  What it needs is kept in the current scope. */
extern Judge judge_start(const Model *model, const WindowBatch *batch, int32_t first,
                         int32_t count);

/*
 * A fault also raises the scores around it.  After this call, a window is an anomaly only if a
 * fault itself lies in it, and its verdict describes that.
 */
extern void judge_locate_anomalies(Judge *judge);

extern Verdict judge_window(const Judge *judge, int32_t window);

#endif
