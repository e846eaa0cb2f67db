/*
 * neighbour_kernels.c
 *	  Each lane holds a query, so that the nearest references are kept without a branch.
 *
 * The nearest reference r to a query q has the greatest closeness q.r - r.r / 2.
 */
#include "segment/neighbour_kernels.h"

#include <math.h>

#include "base/numbers.h"
#include "base/vector.h"

#define QUERY_VECTORS 2
#define EACH_VECTOR(v) UNROLLED for (int64_t v = 0; (v) < QUERY_VECTORS; (v)++)
#define EACH_REFERENCE(r) UNROLLED for (int64_t r = 0; (r) < REFERENCE_GROUP; (r)++)

typedef struct Nearest
{
	VFloat closeness;
	VFloat centre;
} Nearest;

/* Leaves the nearer in held, and returns the other. */
VECTOR_INLINE Nearest
keep_nearer(Nearest *held, Nearest other)
{
	const VInt nearer = other.closeness > held->closeness;
	const Nearest loser = {vf_select(nearer, held->closeness, other.closeness),
	                       vf_select(nearer, held->centre, other.centre)};

	held->closeness = vf_max(other.closeness, held->closeness);
	held->centre = vf_select(nearer, other.centre, held->centre);
	return loser;
}

VECTOR_INLINE void
compare_group(const NeighbourSearch *search, int32_t query, int32_t reference, Nearest *best)
{
	const float *queries = search->queries.features + query;
	const float *references = search->references.features + reference;
	VFloat sums[REFERENCE_GROUP][QUERY_VECTORS];

	EACH_REFERENCE(r)
	EACH_VECTOR(v) sums[r][v] = vf_splat(search->biases[reference + r]);
	for (int32_t f = 0; f < search->n_features; f++)
	{
		EACH_REFERENCE(r)
		EACH_VECTOR(v) sums[r][v] += vf_load(queries + v * FLOAT_LANES) * references[r];
		queries += search->queries.padded;
		references += search->references.padded;
	}
	EACH_REFERENCE(r)
	EACH_VECTOR(v)
	{
		const VFloat centre = vf_splat(search->references.centres[reference + r]);
		const VFloat apart =
		    vf_abs(vf_load(search->queries.centres + query + v * FLOAT_LANES) - centre);

		keep_nearer(&best[v],
		            (Nearest){vf_select(apart > search->exclusion, sums[r][v], vf_splat(-INFINITY)),
		                      centre});
	}
}

static void
search_group(const NeighbourSearch *search, int32_t first, float centres[N_NEIGHBOURS][QUERY_GROUP])
{
	const Nearest none = {vf_splat(-INFINITY), vf_splat(-1)};
	const int32_t count = search->references.count;

	for (int32_t lane = 0; lane < QUERY_GROUP; lane += QUERY_VECTORS * FLOAT_LANES)
	{
		Nearest nearest[N_NEIGHBOURS][QUERY_VECTORS];

		for (int k = 0; k < N_NEIGHBOURS; k++)
			EACH_VECTOR(v) nearest[k][v] = none;
		for (int32_t block = 0; block < count; block += search->block)
		{
			Nearest best[QUERY_VECTORS] = {none, none};

			for (int32_t r = block; r < LESSER(block + search->block, count); r += REFERENCE_GROUP)
				compare_group(search, first + lane, r, best);
			for (int k = 0; k < N_NEIGHBOURS; k++)
				EACH_VECTOR(v) best[v] = keep_nearer(&nearest[k][v], best[v]);
		}
		for (int k = 0; k < N_NEIGHBOURS; k++)
			EACH_VECTOR(v) vf_store(centres[k] + lane + v * FLOAT_LANES, nearest[k][v].centre);
	}
}

DEFINE_KERNELS(NeighbourKernels, neighbour_kernels) = {search_group};
