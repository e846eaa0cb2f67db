/*
 * knn_search.h
 *	  Finds the stored rows that are nearest to a query: overall, and in each class.
 */
#ifndef MTS_KNN_SEARCH_H
#define MTS_KNN_SEARCH_H

#include "heads/head.h"
#include "heads/knn/knn_kernels.h"

typedef struct KnnIndex
{
	int32_t n_features;
	int32_t n_rows;
	int32_t n_classes;
	const int32_t *starts; /* class k has rows starts[k] to starts[k + 1] - 1 */
	const float *features;
	double *means;
	float *centre; /* the means, rounded */
	Sketches sketches;
} KnnIndex;

typedef struct Neighbor
{
	float distance; /* squared */
	int32_t row;
	int32_t label;
} Neighbor;

/* The earlier row wins a tie, and a row at an infinite distance is never a voter. */
typedef struct Neighbors
{
	int32_t n_voters;
	Neighbor voters[MAX_NEIGHBORS]; /* the nearest first */
	Neighbor nearest[MAX_LABELS];   /* of each class; row 0, at infinity, if it has none */
} Neighbors;

/* Neither array is copied. */
extern KnnIndex knn_index(const float *features, int32_t n_features, const int32_t *starts,
                          int32_t n_classes);

static inline const float *
knn_row(const KnnIndex *index, int64_t row)
{
	return index->features + row * index->n_features;
}

/* ignored is NULL, or has a flag for each row. */
extern void knn_search(const KnnIndex *index, const float *query, int32_t max_voters,
                       const bool *ignored, Neighbors *found);

#endif
