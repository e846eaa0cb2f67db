/*
 * search_kernels.c
 *	  Sliding products, and the distances that follow from them.
 */
#include "search/search_kernels.h"

#include <float.h>
#include <math.h>

#include "base/numbers.h"
#include "base/octets.h"

/* Enough sums in flight to hide the latency of two multiply-add units. */
#define PRODUCT_VECTORS 8

/* A product is off by at most about this much, times the norms of its two sides. */
#define PRODUCT_ERROR (2 * DBL_EPSILON)

/* The error allowed in a distance: in units of the data, near zero, and relative to its square. */
#define TOLERANCE 2e-5
#define ZERO_TOLERANCE 3e-5
#define RELATIVE_TOLERANCE 1e-12

static double
centre(const double *values, int64_t count, double *centred)
{
	const int64_t whole = count / OCTET * OCTET;
	Octet sums = {0};
	Octet squares = {0};
	VLong present = {0};

	for (int64_t i = 0; i < whole; i += OCTET)
		EACH_PART(p)
		{
			const VDouble value = octet_part(values + i, p);
			const VLong known = value < INFINITY;

			sums.parts[p] += vd_select(known, value, (VDouble){0});
			present -= known;
		}

	/* Any level will do, as the pattern sums to zero; one near the values loses the fewest bits. */
	const int64_t n_present = vl_sum(present);
	const double level = n_present > 0 ? octet_sum(sums) / n_present : 0;

	for (int64_t i = 0; i < whole; i += OCTET)
		EACH_PART(p)
		{
			const VDouble value = octet_part(values + i, p);
			const VDouble deviation = vd_select(value < INFINITY, value - level, (VDouble){0});

			vd_store(centred + i + p * DOUBLE_LANES, deviation);
			squares.parts[p] += deviation * deviation;
		}

	double energy = octet_sum(squares);

	for (int64_t i = whole; i < count; i++)
	{
		centred[i] = isnan(values[i]) ? 0 : values[i] - level;
		energy += centred[i] * centred[i];
	}
	return sqrt(energy);
}

VECTOR_INLINE void
correlate_vectors(const double *values, const double *pattern, int64_t length, int64_t n_vectors,
                  double *products)
{
	VDouble sums[PRODUCT_VECTORS] = {{0}};

	for (int64_t k = 0; k < length; k++)
		UNROLLED for (int64_t v = 0; v < n_vectors; v++) sums[v] +=
		    pattern[k] * vd_load(values + k + v * DOUBLE_LANES);
	UNROLLED for (int64_t v = 0; v < n_vectors; v++) vd_store(products + v * DOUBLE_LANES, sums[v]);
}

static void
correlate(const double *values, int64_t count, const double *pattern, int64_t length,
          double *products)
{
	const int64_t stride = (int64_t) PRODUCT_VECTORS * DOUBLE_LANES;

	for (int64_t i = 0; i < count; i += stride)
		if (count - i > stride / 2)
			correlate_vectors(values + i, pattern, length, PRODUCT_VECTORS, products + i);
		else
			correlate_vectors(values + i, pattern, length, PRODUCT_VECTORS / 2, products + i);
}

/* In vectors, because GCC fuses a plain loop of complex products even where that is forbidden. */
static void
multiply(const double *spectrum, const double *pattern, int64_t n_doubles, bool add, double *sums)
{
	const VLong lane = vl_iota();
	const VLong negate_odd = ((lane & 1) != 0) & INT64_MIN;

	for (int64_t i = 0; i < n_doubles; i += DOUBLE_LANES)
	{
		const VDouble x = vd_load(spectrum + i);
		const VDouble y = vd_load(pattern + i);
		const VDouble crossed = shuffle_lanes(x, lane ^ 1) * shuffle_lanes(y, lane | 1);
		const VDouble product =
		    x * shuffle_lanes(y, lane & ~1) + (VDouble) ((VLong) crossed ^ negate_odd);

		vd_store(sums + i, add ? vd_load(sums + i) + product : product);
	}
}

/*
 * With product p, and energies e for the window and q for the pattern, a squared distance is
 *
 *		length * (1 + q - 2 p / sqrt(e))				if normalised; length * q if e is 0
 *		e + q - 2 p + length * (shift between the means)^2	if raw.
 */
static void
measure(const SearchBlock *shared, const QueryChannel *query, double norm, bool znorm, bool add)
{
	const SearchBlock block = *shared;
	const double length = (double) block.length;
	const double q = query->energy;
	const double first = query->values[0];
	const double offset = query->offset;
	const double product_error = 2 * PRODUCT_ERROR * sqrt(q) * norm;

	/* Over a flat stretch, the roundings of a sum all fall the same way. */
	const double energy_error = DBL_EPSILON * (4 + length / 8) * q;

	for (int64_t i = 0; i < block.count; i += DOUBLE_LANES)
	{
		const VDouble energy = vd_load(block.energies + i);
		const VDouble product = vd_load(block.products + i);
		VDouble square;
		VDouble error;

		if (znorm)
		{
			const VLong flat = energy == 0;
			const VDouble gain = vd_select(flat, (VDouble){0}, 1 / vd_sqrt(energy));

			square = length * vd_select(flat, vd_splat(q), 1 + q - 2 * product * gain);
			error = length * (product_error * gain + energy_error);
		}
		else
		{
			const VDouble shift =
			    (vd_load(block.values + i) - first) + (vd_load(block.offsets + i) - offset);

			square = energy + q - 2 * product + length * shift * shift;
			error = vd_splat(product_error + energy_error);
		}
		vd_store(block.squares + i, add ? vd_load(block.squares + i) + square : square);
		vd_store(block.errors + i, add ? vd_load(block.errors + i) + error : error);
	}
}

/* An error e in a square d^2 moves the distance by less than both e / d and sqrt(e). */
static bool
take_roots(const SearchBlock *shared, double unit, double accepted_error)
{
	const SearchBlock block = *shared;
	const double negligible = fmax(ZERO_TOLERANCE * unit * ZERO_TOLERANCE * unit, accepted_error);
	VLong lacking = {0};

	for (int64_t i = 0; i < block.count; i += DOUBLE_LANES)
	{
		const VDouble square = vd_load(block.squares + i);
		const VDouble error = vd_load(block.errors + i);
		const VDouble root = vd_sqrt(vd_select(square <= error, (VDouble){0}, square));
		const VDouble allowed =
		    vd_max(vd_splat(negligible), root * (TOLERANCE * unit + RELATIVE_TOLERANCE * root));
		const VDouble distance = vd_select(error > allowed, vd_splat(UNCERTAIN), root);

		vd_store(block.squares + i, distance);
		lacking |= ~(distance >= 0) & (vl_iota() < block.count - i);
	}
	return vl_sum(lacking) == 0;
}

DEFINE_KERNELS(SearchKernels, search_kernels) = {centre, correlate, multiply, measure, take_roots};
