/*
 * model_seeds.h
 *	  The seeds of the targets for models.
 */
#ifndef MTS_FUZZ_MODEL_SEEDS_H
#define MTS_FUZZ_MODEL_SEEDS_H

#include "../unit/fleet.h"

/* Every method has the first ones, and auto also those for its own parts. */
#define N_MODEL_SEEDS 10
#define N_AUTO_SEEDS 13
#define N_CLUSTERS_SEEDS 2

/* The name is that of the method. */
extern Writer model_seed(const char *name, int32_t number);
extern Writer clusters_seed(const char *name, int32_t number);

/* The smaller a model, the more of its bytes are counts and indexes, and the faster it runs. */
extern Settings tiny_options(void);

#endif
