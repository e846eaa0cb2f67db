/*
 * statistics_kernels.c
 *	  The sums from which a channel's statistics follow.
 */
#include "methods/features/statistics_kernels.h"

#include <math.h>

#include "base/numbers.h"
#include "base/vector.h"

/* Fourth powers are summed at this scale, at which the largest values cannot overflow a float. */
#define FOURTHS_UNIT 0x1p-24F

static double
sum(const float *x, int32_t count)
{
	VDouble sums = {0};
	double rest = 0;
	int32_t i = 0;

	for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES)
		sums += vd_load_floats(x + i);
	for (; i < count; i++)
		rest += x[i];
	return vd_sum(sums) + rest;
}

static void
add_sums(const float *x, int32_t count, float centre, float first_time, ChannelSums *sums)
{
	VFloat squares = {0};
	VFloat cubes = {0};
	VFloat fourths = {0};
	VFloat moments = {0};
	VFloat times = {0};
	VFloat least = times + sums->least;
	VFloat greatest = times + sums->greatest;
	int32_t i = 0;

	for (int32_t lane = 0; lane < FLOAT_LANES; lane++)
		times[lane] = first_time + (float) lane;
	for (; i + FLOAT_LANES <= count; i += FLOAT_LANES, times += (float) FLOAT_LANES)
	{
		const VFloat d = vf_load(x + i) - centre;

		squares += d * d;
		cubes += d * d * d;
		fourths += (FOURTHS_UNIT * d * d) * (d * d);
		moments += d * times;
		least = vf_min(least, vf_load(x + i));
		greatest = vf_max(greatest, vf_load(x + i));
	}

	ChannelSums total = {sums->squares + vf_sum(squares),
	                     sums->cubes + vf_sum(cubes),
	                     sums->fourths + (double) vf_sum(fourths) / FOURTHS_UNIT,
	                     sums->moment + vf_sum(moments),
	                     least[0],
	                     greatest[0]};

	for (int32_t lane = 1; lane < FLOAT_LANES; lane++)
	{
		total.least = LESSER(total.least, least[lane]);
		total.greatest = GREATER(total.greatest, greatest[lane]);
	}
	for (; i < count; i++)
	{
		const double d = x[i] - centre;

		total.squares += d * d;
		total.cubes += d * d * d;
		total.fourths += d * d * d * d;
		total.moment += d * (first_time + (float) i);
		total.least = LESSER(total.least, x[i]);
		total.greatest = GREATER(total.greatest, x[i]);
	}
	*sums = total;
}

static void
add_step_sums(const float *x, int32_t count, StepSums *sums)
{
	VFloat squares = {0};
	VFloat cubes = {0};
	VFloat bends = {0};
	int32_t i = 0;

	for (; i + FLOAT_LANES <= count; i += FLOAT_LANES)
	{
		const VFloat d = vf_load(x + i) - vf_load(x + i - 1);

		squares += d * d;
		cubes += d * d * d;
		bends += vf_abs(d - (vf_load(x + i - 1) - vf_load(x + i - 2)));
	}
	sums->squares += vf_sum(squares);
	sums->cubes += vf_sum(cubes);
	sums->bends += vf_sum(bends);
	for (; i < count; i++)
	{
		const double d = x[i] - x[i - 1];

		sums->squares += d * d;
		sums->cubes += d * d * d;
		sums->bends += fabs(d - (x[i - 1] - x[i - 2]));
	}
}

static double
sum_of_distances(const float *x, const float *y, int32_t count)
{
	VFloat sums = {0};
	float rest = 0;
	int32_t i = 0;

	for (; i + FLOAT_LANES <= count; i += FLOAT_LANES)
		sums += vf_abs(vf_load(x + i) - vf_load(y + i));
	for (; i < count; i++)
		rest += fabsf(x[i] - y[i]);
	return vf_sum(sums) + rest;
}

static double
sum_of_products(const float *x, float x_centre, const float *y, float y_centre, int32_t count)
{
	VFloat sums = {0};
	float rest = 0;
	int32_t i = 0;

	for (; i + FLOAT_LANES <= count; i += FLOAT_LANES)
		sums += (vf_load(x + i) - x_centre) * (vf_load(y + i) - y_centre);
	for (; i < count; i++)
		rest += (x[i] - x_centre) * (y[i] - y_centre);
	return vf_sum(sums) + rest;
}

DEFINE_KERNELS(StatisticsKernels, statistics_kernels) = {sum, add_sums, add_step_sums,
                                                         sum_of_distances, sum_of_products};
