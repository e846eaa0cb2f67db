/*
 * moments_kernels.c
 *	  Window statistics in constant time a window, without ever subtracting a value that has left.
 *
 * The windows that start within half a length of each other share a core of half their values.
 * Each is that core plus a suffix of what lies before it and a prefix of what lies after it, so its
 * sums are made by additions alone.  They are taken about the core's mean, which is so near to the
 * window's own that centring them cancels one bit at most.
 */
#include <math.h>

#include "base/error.h"
#include "base/numbers.h"
#include "search/moments.h"
#include "base/octets.h"

/* Up to this length, summing each window in a lane of its own is faster. */
#define SHORT_WINDOW 24

/* So many vectors of short windows at once hide the latency of their sums. */
#define SHORT_VECTORS 4

/* A squared distance between unit vectors that is less than this is rounding error. */
#define UNIT_ROUNDING 1e-29

typedef struct Sums
{
	double plain;
	double squares;
} Sums;

VECTOR_INLINE Sums
sums_about(const double *values, int64_t count, double centre)
{
	Octet plain = {0};
	Octet squares = {0};
	int64_t i = 0;

	for (; i + OCTET <= count; i += OCTET)
		EACH_PART(p)
		{
			const VDouble deviation = octet_part(values + i, p) - centre;

			plain.parts[p] += deviation;
			squares.parts[p] += deviation * deviation;
		}

	Sums sums = {octet_sum(plain), octet_sum(squares)};

	for (; i < count; i++)
	{
		sums.plain += values[i] - centre;
		sums.squares += (values[i] - centre) * (values[i] - centre);
	}
	return sums;
}

/* Takes two passes, so that the squares are about the mean. */
VECTOR_INLINE Sums
sums_about_mean(const double *values, int64_t count, double *mean)
{
	*mean = values[0] + sums_about(values, count, values[0]).plain / count;
	return sums_about(values, count, *mean);
}

/* The running sums of an octet's deviations from a centre, and of their squares. */
VECTOR_INLINE void
running_moments(const double *values, double centre, bool backwards, VDouble totals[2],
                Octet sums[2])
{
	EACH_PART(p)
	{
		sums[0].parts[p] = octet_part(values, p) - centre;
		sums[1].parts[p] = sums[0].parts[p] * sums[0].parts[p];
	}
	sums[0] = octet_running_sums(sums[0], backwards, &totals[0]);
	sums[1] = octet_running_sums(sums[1], backwards, &totals[1]);
}

VECTOR_INLINE void
slide_group(const double *values, int64_t count, int64_t length, double *offsets, double *energies)
{
	double centre;
	const Sums core = sums_about_mean(values + count, length - 1 - count, &centre);
	VDouble suffixes[2] = {{0}};
	VDouble prefixes[2] = {vd_splat(core.plain), vd_splat(core.squares)};
	Octet sums[2];

	ASSERT(count % OCTET == 0 && 2 * count < length);
	for (int64_t i = count - OCTET; i >= 0; i -= OCTET)
	{
		running_moments(values + i, centre, true, suffixes, sums);
		EACH_PART(p)
		{
			vd_store(offsets + i + p * DOUBLE_LANES, sums[0].parts[p]);
			vd_store(energies + i + p * DOUBLE_LANES, sums[1].parts[p]);
		}
	}
	for (int64_t i = 0; i < count; i += OCTET)
	{
		running_moments(values + i + length - 1, centre, false, prefixes, sums);
		EACH_PART(p)
		{
			const int64_t at = i + p * DOUBLE_LANES;
			const VDouble sum = vd_load(offsets + at) + sums[0].parts[p];
			const VDouble shift = sum * (1.0 / length);

			vd_store(offsets + at, shift + (centre - vd_load(values + at)));
			vd_store(energies + at, vd_load(energies + at) + sums[1].parts[p] - shift * sum);
		}
	}
}

/* Some vectors of short windows, each summed about its first value. */
VECTOR_INLINE void
slide_lanes(int64_t n_vectors, const double *values, int64_t length, double *offsets,
            double *energies)
{
	VDouble plain[SHORT_VECTORS] = {0};
	VDouble squares[SHORT_VECTORS] = {0};

	for (int64_t k = 1; k < length; k++)
		UNROLLED for (int64_t v = 0; v < n_vectors; v++)
		{
			const VDouble deviation =
			    vd_load(values + v * DOUBLE_LANES + k) - vd_load(values + v * DOUBLE_LANES);

			plain[v] += deviation;
			squares[v] += deviation * deviation;
		}
	UNROLLED for (int64_t v = 0; v < n_vectors; v++)
	{
		const VDouble offset = plain[v] * (1.0 / length);

		vd_store(offsets + v * DOUBLE_LANES, offset);
		vd_store(energies + v * DOUBLE_LANES, squares[v] - offset * plain[v]);
	}
}

static void
slide_singly(const double *values, int64_t count, int64_t length, double *offsets, double *energies)
{
	for (int64_t i = 0; i < count; i++)
	{
		double centre;
		const Sums sums = sums_about_mean(values + i, length, &centre);
		const double shift = sums.plain / length;

		offsets[i] = shift + (centre - values[i]);
		energies[i] = sums.squares - shift * sums.plain;
	}
}

static void
slide(const double *values, int64_t count, int64_t length, double *offsets, double *energies)
{
	if (count < OCTET)
	{
		slide_singly(values, count, length, offsets, energies);
		return;
	}

	const int64_t block = (int64_t) SHORT_VECTORS * DOUBLE_LANES;
	const bool is_short = length <= SHORT_WINDOW;
	const int64_t most =
	    is_short ? (count < block ? OCTET : block) : LESSER((length - 1) / 2, count);
	const int64_t group = most / OCTET * OCTET;

	/* The last group overlaps the one before, rather than run past the end. */
	for (int64_t done = 0; done < count; done += group)
	{
		const int64_t size = is_short ? group : LESSER(group, round_up(count - done, OCTET));
		const int64_t i = LESSER(done, count - size);

		if (is_short && size == block)
			slide_lanes(SHORT_VECTORS, values + i, length, offsets + i, energies + i);
		else if (is_short)
			slide_lanes(OCTET_PARTS, values + i, length, offsets + i, energies + i);
		else
			slide_group(values + i, size, length, offsets + i, energies + i);
	}
}

static double
covariance(const double *a, double a_offset, const double *b, double b_offset, int64_t length)
{
	Octet sums = {0};
	int64_t i = 0;

	for (; i + OCTET <= length; i += OCTET)
		EACH_PART(p)
		{
			sums.parts[p] +=
			    (octet_part(a + i, p) - a[0] - a_offset) * (octet_part(b + i, p) - b[0] - b_offset);
		}

	double sum = octet_sum(sums);

	for (; i < length; i++)
		sum += (a[i] - a[0] - a_offset) * (b[i] - b[0] - b_offset);
	return sum;
}

/* A value x of a window counts as (x - first - offset) * gain. */
typedef struct WindowScale
{
	double first;
	double offset;
	double gain;
} WindowScale;

VECTOR_INLINE WindowScale
unit_scaling(const double *values, int64_t length)
{
	const double offset = sums_about(values, length, values[0]).plain / length;
	const double energy = covariance(values, offset, values, offset, length);

	return (WindowScale){values[0], offset, energy == 0 ? 0 : 1 / sqrt(energy)};
}

VECTOR_INLINE double
squared_difference(const double *a, WindowScale p, const double *b, WindowScale q, int64_t length)
{
	Octet sums = {0};
	int64_t i = 0;

	for (; i + OCTET <= length; i += OCTET)
		EACH_PART(part)
		{
			const VDouble difference = (octet_part(a + i, part) - p.first - p.offset) * p.gain -
			                           (octet_part(b + i, part) - q.first - q.offset) * q.gain;

			sums.parts[part] += difference * difference;
		}

	double sum = octet_sum(sums);

	for (; i < length; i++)
	{
		const double difference =
		    (a[i] - p.first - p.offset) * p.gain - (b[i] - q.first - q.offset) * q.gain;

		sum += difference * difference;
	}
	return sum;
}

static double
squared_distance(const double *a, const double *b, int64_t length, bool znorm)
{
	if (!znorm)
		return squared_difference(a, (WindowScale){.gain = 1}, b, (WindowScale){.gain = 1}, length);

	const WindowScale p = unit_scaling(a, length);
	const WindowScale q = unit_scaling(b, length);

	if (p.gain * q.gain == 0)
		return p.gain == q.gain ? 0 : (double) length;

	const double sum = squared_difference(a, p, b, q, length);

	return sum < UNIT_ROUNDING ? 0 : sum * length;
}

static double
masked_distance(const double *a, const double *b, const double *mask, int64_t length)
{
	Octet sums = {0};
	int64_t i = 0;

	for (; i + OCTET <= length; i += OCTET)
		EACH_PART(p)
		{
			const VDouble difference = octet_part(a + i, p) - octet_part(b + i, p);

			sums.parts[p] += octet_part(mask + i, p) * difference * difference;
		}

	double sum = octet_sum(sums);

	for (; i < length; i++)
		sum += mask[i] * (a[i] - b[i]) * (a[i] - b[i]);
	return sum;
}

static MaskedSums
masked_sums(const double *a, const double *b, double origin, const double *mask, int64_t length)
{
	Octet plain = {0};
	Octet squares = {0};
	Octet products = {0};
	int64_t i = 0;

	for (; i + OCTET <= length; i += OCTET)
		EACH_PART(p)
		{
			const VDouble deviation = octet_part(mask + i, p) * (octet_part(b + i, p) - origin);

			plain.parts[p] += deviation;
			squares.parts[p] += deviation * deviation;
			products.parts[p] += deviation * octet_part(a + i, p);
		}

	MaskedSums sums = {octet_sum(plain), octet_sum(squares), octet_sum(products)};

	for (; i < length; i++)
	{
		const double deviation = mask[i] * (b[i] - origin);

		sums.plain += deviation;
		sums.squares += deviation * deviation;
		sums.products += deviation * a[i];
	}
	return sums;
}

static void
magnitudes(const double *values, int64_t count, double *restrict least, double *restrict greatest)
{
	VDouble low = vd_splat(*least);
	VDouble high = vd_splat(*greatest);

	for (int64_t i = 0; i < count; i += DOUBLE_LANES)
	{
		VDouble size = {0};

		if (count >= DOUBLE_LANES)
			size = vd_load(values + LESSER(i, count - DOUBLE_LANES));
		else
			for (int lane = 0; lane < count; lane++)
				size[lane] = values[lane];
		size = vd_abs(size);
		low = vd_min(vd_select(size > 0, size, vd_splat(INFINITY)), low);
		high = vd_max(size, high);
	}
	for (int lane = 0; lane < DOUBLE_LANES; lane++)
	{
		*least = LESSER(*least, low[lane]);
		*greatest = GREATER(*greatest, high[lane]);
	}
}

DEFINE_KERNELS(MomentKernels, moment_kernels) = {slide,           covariance,  squared_distance,
                                                 masked_distance, masked_sums, magnitudes};
