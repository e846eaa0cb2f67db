/*
 * batches.h
 *	  Deals rows into the batches of one epoch.
 */
#ifndef MTS_GRUCM_BATCHES_H
#define MTS_GRUCM_BATCHES_H

#include "methods/grucm/recipe.h"

typedef struct RowList
{
	int32_t count;
	int32_t *rows; /* positions in the training set */
} RowList;

typedef struct Batches
{
	int32_t count;
	RowList *batches;
} Batches;

/* Allocates batches of about equal size, in random order. */
extern Batches gru_batches(const TrainingSet *set, RowList rows, const GruRecipe *recipe,
                           Random *random);

#endif
