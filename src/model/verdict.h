/*
 * verdict.h
 *	  All that a model of any kind says of one window of readings.
 */
#ifndef MTS_VERDICT_H
#define MTS_VERDICT_H

#include "model/model.h"
#include "readings/cutter.h"

/* What the model's task does not give is -1, NULL or NaN, and so is all if there is a problem. */
typedef struct Verdict
{
	const char *problem;
	int32_t label;
	const double *probabilities; /* of all labels */
	double value;
	ValueRange range;
	double anomaly;
	Answer answer;
	const char *description; /* see judge_locate_anomalies() */
} Verdict;

#define NO_VERDICT ((Verdict){.label = -1, .value = NAN, .range = {NAN, NAN}, .anomaly = NAN})

/* Bad data are a problem, and a mistake such as the wrong channels is an error. */
extern Verdict verdict_of(const Model *model, const WindowBatch *batch, int32_t window);

/* How to cut a series: as in training, or else into windows as long as the longest training row. */
extern TableRecipe verdict_recipe(const Model *model, const Series *series);

#endif
