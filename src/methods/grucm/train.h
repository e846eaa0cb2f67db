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

#endif
