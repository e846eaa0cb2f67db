/*
 * boosting_kernels.c
 *	  The inner loop of boosting.
 */
#include "heads/trees/boosting_kernels.h"

#include "base/vector.h"

static int32_t
sum_one_column(const float *values, const int32_t *rows, int32_t count, float threshold,
               const float *residuals, float *sum)
{
	VFloat sums = {0};
	VInt counts = {0};
	int32_t n_above = 0;
	int32_t i = 0;

	for (; i + FLOAT_LANES <= count; i += FLOAT_LANES)
	{
		VFloat gathered;

		for (int32_t lane = 0; lane < FLOAT_LANES; lane++)
			gathered[lane] = values[rows[i + lane]];

		const VInt above = gathered > threshold;

		sums += (VFloat) ((VInt) vf_load(residuals + i) & above);
		counts -= above;
	}
	*sum = vf_sum(sums);
	for (int32_t lane = 0; lane < FLOAT_LANES; lane++)
		n_above += counts[lane];
	for (; i < count; i++)
	{
		const int32_t above = values[rows[i]] > threshold;

		n_above += above;
		*sum += (float) above * residuals[i];
	}
	return n_above;
}

static int32_t
sum_above(const float *values, const int32_t *rows, int32_t count, float threshold,
          const float *residuals, int32_t width, int32_t *above, float *sums)
{
	int32_t n_above = 0;

	if (width == 1)
		return sum_one_column(values, rows, count, threshold, residuals, sums);
	for (int32_t i = 0; i < count; i++)
	{
		above[n_above] = i * width;
		n_above += values[rows[i]] > threshold;
	}
	for (int32_t k = 0; k < width; k += FLOAT_LANES)
	{
		VFloat even = {0};
		VFloat odd = n_above % 2 == 1 ? vf_load(residuals + above[n_above - 1] + k) : even;

		for (int32_t i = 0; i + 1 < n_above; i += 2)
		{
			even += vf_load(residuals + above[i] + k);
			odd += vf_load(residuals + above[i + 1] + k);
		}
		vf_store(sums + k, even + odd);
	}
	return n_above;
}

DEFINE_KERNELS(BoostingKernels, boosting_kernels) = {sum_above};
