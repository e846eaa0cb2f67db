/*
 * optimizer.h
 *	  Improves a network one batch at a time, on several threads.
 */
#ifndef MTS_GRUCM_OPTIMIZER_H
#define MTS_GRUCM_OPTIMIZER_H

#include "methods/grucm/recipe.h"

typedef struct Optimizer Optimizer;

/* It works on the network's own parameters, and on examples of up to max_length frames. */
extern Optimizer *gru_optimizer(const Network *network, const GruRecipe *recipe,
                                int32_t max_length);

/* Replaces the network's parameters, and forgets all earlier batches. */
extern void gru_optimizer_restart(Optimizer *optimizer, const float *parameters);

typedef struct Update
{
	GruExample *batch; /* which gets reordered */
	int32_t count;     /* at most the recipe's batch size */
	double rate;
	double loss; /* comes back: the sum over the batch */
} Update;

/* Makes updates in turn.  Threads are started once for all of them. */
extern void gru_optimizer_update(Optimizer *optimizer, Update *updates, int32_t count);

/* The network's outputs for each example, without noise. */
extern void gru_optimizer_evaluate(Optimizer *optimizer, const GruExample *examples, int32_t count,
                                   double *outputs);

#endif
