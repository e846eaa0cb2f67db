/*
 * signal_kernels.c
 *	  Sums are kept in N_SUMS lanes whatever the width of a vector, so their order never varies.
 */
#include "signal/signal_kernels.h"

#include "base/numbers.h"
#include "base/vector.h"

#define N_SUMS 8
#define N_VECTORS (N_SUMS / DOUBLE_LANES)

VECTOR_INLINE double
total_of(const VDouble lanes[N_VECTORS])
{
	double total = 0;

	UNROLLED for (int i = 0; i < N_SUMS; i++) total += lanes[i / DOUBLE_LANES][i % DOUBLE_LANES];
	return total;
}

static double
sum(const double *x, int64_t count)
{
	VDouble sums[N_VECTORS] = {0};
	int64_t i = 0;

	for (; i + N_SUMS <= count; i += N_SUMS)
		UNROLLED for (int64_t v = 0; v < N_VECTORS; v++) sums[v] +=
		    vd_load(x + i + v * DOUBLE_LANES);

	double total = total_of(sums);

	for (; i < count; i++)
		total += x[i];
	return total;
}

static void
extend_range(const double *x, int64_t count, double *min, double *max)
{
	VDouble least = vd_splat(*min), most = vd_splat(*max);
	int64_t i = 0;

	for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES)
	{
		least = vd_min(least, vd_load(x + i));
		most = vd_max(most, vd_load(x + i));
	}
	for (; i < count; i++)
	{
		least = vd_min(least, vd_splat(x[i]));
		most = vd_max(most, vd_splat(x[i]));
	}

	/* Adding 0 turns -0 into 0, since the order of the lanes decides which of them is met. */
	for (int lane = 0; lane < DOUBLE_LANES; lane++)
	{
		*min = LESSER(*min, least[lane]) + 0.0;
		*max = GREATER(*max, most[lane]) + 0.0;
	}
}

static void
add_power_sums(const double *x, int64_t count, double gain, double center, PowerSums *sums)
{
	VDouble powers[4][N_VECTORS] = {0};
	int64_t i = 0;

	for (; i + N_SUMS <= count; i += N_SUMS)
		UNROLLED for (int64_t v = 0; v < N_VECTORS; v++)
		{
			const VDouble d = gain * vd_load(x + i + v * DOUBLE_LANES) - center, square = d * d;

			powers[0][v] += d;
			powers[1][v] += square;
			powers[2][v] += square * d;
			powers[3][v] += square * square;
		}
	sums->first += total_of(powers[0]);
	sums->second += total_of(powers[1]);
	sums->third += total_of(powers[2]);
	sums->fourth += total_of(powers[3]);
	for (; i < count; i++)
	{
		const double d = gain * x[i] - center, square = d * d;

		sums->first += d;
		sums->second += square;
		sums->third += square * d;
		sums->fourth += square * square;
	}
}

static double
centered_products(const double *x, double x_gain, double x_center, const double *y, double y_gain,
                  double y_center, int64_t count)
{
	VDouble sums[N_VECTORS] = {0};
	int64_t i = 0;

	for (; i + N_SUMS <= count; i += N_SUMS)
		UNROLLED for (int64_t v = 0; v < N_VECTORS; v++)
		{
			const int64_t at = i + v * DOUBLE_LANES;

			sums[v] +=
			    (x_gain * vd_load(x + at) - x_center) * (y_gain * vd_load(y + at) - y_center);
		}

	double total = total_of(sums);

	for (; i < count; i++)
		total += (x_gain * x[i] - x_center) * (y_gain * y[i] - y_center);
	return total;
}

static void
taper(const double *x, double center, const double *window, int64_t count, double *restrict tapered)
{
	for (int64_t i = 0; i < count; i++)
		tapered[i] = (x[i] - center) * window[i];
}

static void
add_powers(const double *bins, int64_t count, double *restrict powers)
{
	for (int64_t k = 0; k < count; k++)
		powers[k] += bins[2 * k] * bins[2 * k] + bins[2 * k + 1] * bins[2 * k + 1];
}

DEFINE_KERNELS(SignalKernels, signal_kernels) = {
    .sum = sum,
    .extend_range = extend_range,
    .add_power_sums = add_power_sums,
    .centered_products = centered_products,
    .taper = taper,
    .add_powers = add_powers,
};
