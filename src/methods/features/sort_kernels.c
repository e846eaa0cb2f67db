/*
 * sort_kernels.c
 *	  Batcher's bitonic sort.  Its comparisons do not depend on the values, so each lane of a vector
 *	  can sort a signal of its own.
 */
#include "methods/features/sort_kernels.h"

#include "base/vector.h"

VECTOR_INLINE void
order_pair(float *steps, int64_t low, int64_t high)
{
	const VFloat a = vf_load(steps + low * MAX_LANES);
	const VFloat b = vf_load(steps + high * MAX_LANES);

	vf_store(steps + low * MAX_LANES, vf_min(a, b));
	vf_store(steps + high * MAX_LANES, vf_max(b, a));
}

/*
 * Merges two sorted halves.  Reversing the first makes the signal bitonic: it falls and then rises.
 * Batcher's network needs a power of two, so imagine +infinity appended up to one.  Those values
 * would never move, so the comparisons with them are left out.
 */
static void
merge_vector(float *steps, int64_t length)
{
	for (int64_t low = 0, high = length / 2 - 1; low < high; low++, high--)
	{
		const VFloat first = vf_load(steps + low * MAX_LANES);

		vf_store(steps + low * MAX_LANES, vf_load(steps + high * MAX_LANES));
		vf_store(steps + high * MAX_LANES, first);
	}
	for (int64_t gap = INT64_C(1) << (63 - __builtin_clzll(length)); gap > 0; gap /= 2)
		for (int64_t low = 0; low + gap < length; low = ((low | gap) + 1) & ~gap)
			order_pair(steps, low, low + gap);
}

static void
sort_vector(float *steps, int64_t length)
{
	if (length > 3)
		sort_vector(steps, length / 2);
	if (length > 2)
		sort_vector(steps + length / 2 * MAX_LANES, length - length / 2);
	merge_vector(steps, length);
}

static void
sort(float *steps, int32_t length, int32_t n_lanes)
{
	for (int32_t lane = 0; lane < n_lanes; lane += FLOAT_LANES)
		sort_vector(steps + lane, length);
}

static void
merge(float *steps, int32_t length, int32_t n_lanes)
{
	for (int32_t lane = 0; lane < n_lanes; lane += FLOAT_LANES)
		merge_vector(steps + lane, length);
}

DEFINE_KERNELS(SortKernels, sort_kernels) = {sort, merge};
