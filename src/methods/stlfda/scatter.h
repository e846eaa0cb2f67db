/*
 * scatter.h
 *	  The local Fisher scatter matrices of one mode.
 */
#ifndef MTS_STLFDA_SCATTER_H
#define MTS_STLFDA_SCATTER_H

#include "methods/stlfda/tensor.h"

/* How alike the rows of each class are. */
typedef struct Affinities
{
	int32_t n_classes;
	const int32_t *starts; /* as from training_set_class_starts() */
	float **laplacians;    /* for each class, diag(row sums of A) - A */
} Affinities;

/* The rows' tensors unfolded along one mode: n_rows by per_row by size. */
typedef struct Fibres
{
	int32_t n_rows;
	int32_t per_row;
	int32_t size;
	float *values;
} Fibres;

/* Two symmetric matrices. */
typedef struct Scatter
{
	int32_t size;
	double *between;
	double *within;
} Scatter;

/* Local scaling gives each row a width of its own; otherwise there is one for all. */
extern Affinities affinities_of(const TrainingSet *set, const TensorFormat *format,
                                bool local_scaling);

/* The values are not cleared. */
extern Fibres fibres_alloc(int32_t n_rows, int32_t per_row, int32_t size);

/* The mean of count rows from first; zero if there are none. */
extern void fibres_mean(const Fibres *fibres, int32_t first, int32_t count, float *mean);

extern Scatter scatter_of(const Fibres *fibres, const Affinities *affinities);

#endif
