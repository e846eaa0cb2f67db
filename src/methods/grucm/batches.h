/*
 * batches.h
 *	  Deals rows into the batches of one epoch.
 */
#ifndef MTS_GRUCM_BATCHES_H
#define MTS_GRUCM_BATCHES_H

#include "methods/grucm/recipe.h"

typedef struct Rows
{
	int32_t count;
	int32_t *rows; /* positions in the training set */
} Rows;

typedef struct Batches
{
	int32_t count;
	Rows *batches;
} Batches;

/* Allocates batches of about equal size, in random order. */
extern Batches gru_batches(const TrainingSet *set, Rows rows, const Recipe *recipe, Random *random);

#endif
