/*
 * curve_kernels.c
 *	  Follows a curve along evenly spaced positions, a vector of them at a time.
 *
 * Merging readings and positions one by one takes a branch that jitter makes unpredictable.  Here
 * the nearby readings are held in two vectors, and each lane finds its own among them by bisection.
 */
#include "series/curve_kernels.h"

#include "base/octets.h"
#include "base/parallel.h"

#define NEARBY (INT64_C(2) * DOUBLE_LANES)

/* The positions or the values of NEARBY readings in a row. */
typedef struct Nearby
{
	VDouble low;
	VDouble high;
} Nearby;

VECTOR_INLINE Nearby
load_nearby(const double *from)
{
	return (Nearby){vd_load(from), vd_load(from + DOUBLE_LANES)};
}

/* Readings are taken modulo NEARBY. */
VECTOR_INLINE VDouble
pick(Nearby nearby, VLong readings)
{
#ifdef __clang__
	return vd_select((readings & DOUBLE_LANES) != 0, shuffle_lanes(nearby.high, readings),
	                 shuffle_lanes(nearby.low, readings));
#else
	return __builtin_shuffle(nearby.low, nearby.high, readings);
#endif
}

/* As curve_seek() from the first nearby reading, or if strictly, the last before the position. */
VECTOR_INLINE VLong
seek(Nearby at, VDouble positions, bool strictly)
{
	VLong readings = {0};

	UNROLLED for (int64_t leap = NEARBY / 2; leap > 0; leap /= 2)
	{
		const VDouble there = pick(at, readings + leap);

		readings += (strictly ? there < positions : there <= positions) & leap;
	}
	return readings;
}

/* As curve_value(). */
VECTOR_INLINE VDouble
value_at(Nearby at, Nearby values, VLong readings, VDouble positions)
{
	const VDouble left = pick(at, readings), right = pick(at, readings + 1);
	const VDouble from = pick(values, readings), to = pick(values, readings + 1);
	const VDouble share = (positions / 2 - left / 2) / (right / 2 - left / 2);

	return vd_select(positions <= left, from,
	                 vd_select(from == to, to, from * (1 - share) + to * share));
}

/* As curve_mean() of a line. */
VECTOR_INLINE VDouble
mean_over(Nearby at, Nearby values, VLong readings, VDouble from, VDouble to)
{
	const VDouble first = value_at(at, values, readings, from), per_length = 1 / (to - from);
	VDouble excess = {0}, before = {0}, position = from;

	for (VDouble there; there = pick(at, readings + 1), vd_above(to, there);)
	{
		const VLong inside = there < to;
		const VDouble next = pick(values, readings + 1) / 4 - first / 4;

		excess =
		    vd_select(inside, excess + (there - position) * per_length * (before + next), excess);
		position = vd_select(inside, there, position);
		before = vd_select(inside, next, before);
		readings -= inside;
	}
	excess += (to - position) * per_length *
	          (before + (value_at(at, values, readings, to) / 4 - first / 4));
	return vd_select((per_length >= DBL_MIN) & (per_length <= DBL_MAX),
	                 vd_min(vd_max(first + excess + excess, vd_splat(-DBL_MAX)), vd_splat(DBL_MAX)),
	                 first);
}

/* The positions of a vector from first on, moved by some steps. */
VECTOR_INLINE VDouble
positions_from(const EvenPositions *positions, int64_t first, double shift)
{
	return positions->start + ((double) first + vd_iota() + shift) * positions->step;
}

/*
 * Moves *reading to where the nearby readings enclose all from the first lane of from to the last
 * lane of to, and loads their positions.  Returns false if they do not.
 */
VECTOR_INLINE bool
enclose(const Curve *curve, int64_t *reading, VDouble from, VDouble to, Nearby *at)
{
	const int64_t last_start = curve->count - NEARBY;

	if (last_start < 0)
		return false;

	const Nearby old = load_nearby(curve->at + LESSER(*reading, last_start));
	const int64_t n_before =
	    __builtin_popcount(vd_above(vd_splat(from[0]), old.low) |
	                       vd_above(vd_splat(from[0]), old.high) << DOUBLE_LANES);
	const int64_t start = LESSER(LESSER(*reading, last_start) + n_before - 1, last_start);

	if (n_before == 0 || !(curve->at[start + NEARBY - 1] > to[DOUBLE_LANES - 1]))
		return false;
	*at = load_nearby(curve->at + start);
	*reading = start;
	return true;
}

static int64_t
fill_cells(const Curve *given, const EvenPositions *even, int64_t first, int64_t *reading,
           double near, double *values, uint8_t *far)
{
	typedef uint8_t Flags __attribute__((vector_size(DOUBLE_LANES)));
	const Curve curve = *given;
	const EvenPositions positions = *even;
	int64_t start = *reading;

	for (Nearby at; first + DOUBLE_LANES <= positions.count; first += DOUBLE_LANES)
	{
		const VDouble middle = positions_from(&positions, first, 0);
		const VDouble from = middle - positions.step / 2, to = middle + positions.step / 2;

		if (!enclose(&curve, &start, from, to, &at))
			break;

		const Nearby read = load_nearby(curve.values + start);
		const VLong before = seek(at, from, false), nearest = seek(at, middle, false);
		const VLong first_in_cell = before - (pick(at, before) < from);
		const VDouble second =
		    vd_select(first_in_cell < NEARBY - 1, pick(at, first_in_cell + 1), to);
		const VLong is_far =
		    (middle - pick(at, nearest) > near) & (pick(at, nearest + 1) - middle > near);
		const Flags flags = __builtin_convertvector(is_far & 1, Flags);
		VDouble value = value_at(at, read, nearest, middle);

		if (vd_above(to, second))
			value = vd_select(second < to, mean_over(at, read, before, from, to), value);
		vd_store(values + first, value);
		memcpy(far + first, &flags, sizeof(flags));
		check_cancel_in_strides(first, DOUBLE_LANES);
	}
	*reading = start;
	return first;
}

static int64_t
count_before_cells(const Curve *given, const EvenPositions *even, int64_t first, int64_t *reading,
                   int64_t *counts)
{
	const Curve curve = *given;
	const EvenPositions positions = *even;
	int64_t start = *reading;

	for (Nearby at; first + DOUBLE_LANES <= positions.count; first += DOUBLE_LANES)
	{
		const VDouble edges = positions_from(&positions, first, -0.5);

		if (!enclose(&curve, &start, edges, edges, &at))
			break;
		vl_store(counts + first, seek(at, edges, true) + (start + 1));
		check_cancel_in_strides(first, DOUBLE_LANES);
	}
	*reading = start;
	return first;
}

static int64_t
sample(const Curve *given, const EvenPositions *even, int64_t first, int64_t *reading,
       const BinnedLines *lines, int64_t offset)
{
	const Curve curve = *given;
	const EvenPositions positions = *even;
	int64_t start = *reading;

	for (Nearby at; first + DOUBLE_LANES <= positions.count; first += DOUBLE_LANES)
	{
		const VDouble from = positions_from(&positions, first, 0), to = from + positions.step;

		if (!enclose(&curve, &start, from, to, &at))
			break;

		const VLong readings = seek(at, from, false);
		const VLong crowded = (readings + 3 < NEARBY) & (pick(at, readings + 3) <= to);

		if (vl_sum(crowded) != 0)
			break;
		for (int32_t line = 0; line < lines->count; line++)
			vd_store(
			    lines->means[line] + first,
			    value_at(at, load_nearby(lines->values[line] + offset + start), readings, from));
		check_cancel_in_strides(first, DOUBLE_LANES);
	}
	*reading = start;
	return first;
}

/*
 * The mean is linear in the values, so all lines share the weights of each spacing: its mass, for
 * the value at its start, and its moment, for the rise over it.  Summing differences from the first
 * value keeps a flat stretch flat.
 */
static bool
bin_mean(const Curve *curve, int64_t first, int64_t last, double a, double b, double h,
         const BinnedLines *lines, int64_t bin)
{
	if (last + OCTET >= curve->count)
		return false;
	a = GREATER(a, curve->at[first]);

	const double per_length = 1 / (b + h - a);
	const VDouble from = vd_splat(a), to = vd_splat(b), zero = vd_splat(0);
	const VDouble end_mass = vd_splat(h / 2 * per_length);
	bool finite = isnormal(per_length) && a <= b;

	for (int64_t reading = first; reading <= last; reading += OCTET)
	{
		Octet masses, moments;

		EACH_PART(p)
		{
			const VDouble left = octet_part(curve->at + reading, p);
			const VDouble right = octet_part(curve->at + reading + 1, p);
			const VDouble start = vd_max(left, from), end = vd_min(right, to);
			const VDouble inside = vd_max(end - start, zero) * per_length;
			const VDouble at_a = vd_select((left <= from) & (from < right), end_mass, zero);
			const VDouble at_b = vd_select((left <= to) & (to < right), end_mass, zero);

			masses.parts[p] = inside + at_a + at_b;
			moments.parts[p] =
			    ((inside / 2 + at_a) * (start - left) + (inside / 2 + at_b) * (end - left)) /
			    (right - left);
		}
		for (int32_t line = 0; line < lines->count; line++)
		{
			const double *values = lines->values[line];
			double *mean = &lines->means[line][bin];
			Octet terms;

			EACH_PART(p)
			{
				const VDouble left = octet_part(values + reading, p);

				terms.parts[p] = masses.parts[p] * (left - values[first]) +
				                 moments.parts[p] * (octet_part(values + reading + 1, p) - left);
			}
			*mean = (reading == first ? 0 : *mean) + octet_sum(terms);
		}
		check_cancel_in_strides(reading, OCTET);
	}
	for (int32_t line = 0; line < lines->count; line++)
	{
		lines->means[line][bin] += lines->values[line][first];
		finite &= isfinite(lines->means[line][bin]);
	}
	return finite;
}

DEFINE_KERNELS(CurveKernels, curve_kernels) = {fill_cells, count_before_cells, sample, bin_mean};
