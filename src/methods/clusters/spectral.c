/*
 * spectral.c
 *	  Spectral clustering (Ng, Jordan and Weiss, 2002): k-means on the rows of a graph's first k
 *	  eigenvectors, each scaled to a length of 1.
 *
 * Two signs speak for a number of clusters, and each errs by itself.  The silhouette prefers two
 * broad clusters to the finer ones within them.  The gap after eigenvalue k also opens where chance
 * has left a thin place in a small cluster.  So the number is that with the greatest product.
 */
#include "methods/clusters/spectral.h"

#include <math.h>

#include "base/array_kernels.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "methods/clusters/graph.h"
#include "validate/silhouette.h"

/* Keeps the odds of a silhouette finite where all members of each cluster are equal. */
#define LEAST_DOUBT 1e-6

/* A cluster hangs together by about log n neighbours, but they must fit into it. */
static int32_t
choose_neighbours(int32_t n_points, int32_t k)
{
	return CLAMP(LESSER((int32_t) lround(log2(n_points)), n_points / k - 1), 1,
	             MAX_GRAPH_NEIGHBOURS);
}

static Points
embed_points(const Subspace *vectors, int32_t k)
{
	const Points embedded = points_zeros(vectors->order, k);

	for (int64_t i = 0; i < vectors->order; i++)
	{
		const double *row = vectors->values + i * vectors->width;
		double square = 0;

		for (int32_t j = 0; j < k; j++)
			square += row[j] * row[j];
		for (int32_t j = 0; j < k && square > 0; j++)
			point_at(&embedded, i)[j] = (float) (row[j] / sqrt(square));
	}
	return embedded;
}

static double
mean_silhouette(const Partition *partition, const Points *points)
{
	const int32_t k = partition->centres.count;
	float squares[MAX_CLUSTERS];
	double scores[MAX_CLUSTERS];
	double sum = 0;

	for (int32_t i = 0; i < points->count; i++)
	{
		array_kernels()->distances(partition->centres.values, k, point_at(points, i), points->dims,
		                           squares);
		for (int32_t c = 0; c < k; c++)
			scores[c] = -squares[c];
		sum += silhouette_of(scores, k, partition->clusters[i]);
	}
	return sum / points->count;
}

/* The odds of the silhouette, times the logarithm of the ratio across the gap. */
static double
merit_of(const Partition *partition, const Points *points, const double *eigenvalues)
{
	const int32_t k = partition->centres.count;
	const double silhouette = mean_silhouette(partition, points);

	ASSERT(k < points->count);
	return silhouette / (1 - silhouette + LEAST_DOUBT) * log(eigenvalues[k] / eigenvalues[k - 1]);
}

Partition
spectral_partition(const Points *points, int32_t least, int32_t most, Random *random)
{
	ASSERT(least >= 2 && least <= most && most <= points->count);

	const GraphSpectrum spectrum =
	    graph_spectrum(points, choose_neighbours(points->count, least), most + 1, random);
	Partition best = {0};
	double best_merit = 0;

	for (int32_t k = least; k <= most; k++)
	{
		const Points embedded = embed_points(&spectrum.vectors, k);
		const Partition partition =
		    partition_about_means(points, partition_by_k_means(&embedded, k, random), k);
		const double merit = least < most ? merit_of(&partition, points, spectrum.eigenvalues) : 0;

		mem_free(embedded.values);
		if (k == least || merit > best_merit)
		{
			best = partition;
			best_merit = merit;
		}
	}
	return best;
}
