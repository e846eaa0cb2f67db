/*
 * train.h
 *	  Trains a network, epoch by epoch.
 */
#ifndef MTS_GRUCM_TRAIN_H
#define MTS_GRUCM_TRAIN_H

#include "methods/grucm/recipe.h"

/*
 * Improves the network's parameters and writes the history to fit->facts.  Returns the factor that
 * calibrates its outputs.
 */
extern double gru_train(Fit *fit, const Network *network, const GruRecipe *recipe);

/* In start.c.  Allocates the parameters, and draws them or takes them from the fit's prior. */
extern void gru_start_parameters(Network *network, const Fit *fit);

#endif
