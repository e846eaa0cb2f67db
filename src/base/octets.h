/*
 * octets.h
 *	  Sums that have the same bits at every SIMD level; only *_kernels.c may include it.
 *
 * An octet is eight doubles, held in as many vectors as that takes.  A sum that is kept in an octet
 * adds its terms in one order, whatever the width of a vector.  The Makefile also forbids fused
 * multiply-adds in the files that use this one, since the baseline has none.
 */
#ifndef MTS_OCTETS_H
#define MTS_OCTETS_H

#include "base/vector.h"

#define OCTET 8
#define OCTET_PARTS (OCTET / DOUBLE_LANES)
#define EACH_PART(p) UNROLLED for (int64_t p = 0; (p) < OCTET_PARTS; (p)++)

typedef struct Octet
{
	VDouble parts[OCTET_PARTS];
} Octet;

/* One vector of the octet that starts at values. */
VECTOR_INLINE VDouble
octet_part(const double *values, int64_t part)
{
	return vd_load(values + part * DOUBLE_LANES);
}

VECTOR_INLINE double
octet_sum(Octet octet)
{
	double x[OCTET];

	memcpy(x, &octet, sizeof(x));
	return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
}

/* Lane i of the result is lane from[i] of v. */
VECTOR_INLINE VDouble
shuffle_lanes(VDouble v, VLong from)
{
#ifdef __clang__
	VDouble moved;

	UNROLLED for (int i = 0; i < DOUBLE_LANES; i++) moved[i] = v[from[i] & (DOUBLE_LANES - 1)];
	return moved;
#else
	return __builtin_shuffle(v, from);
#endif
}

/*
 * The running sums of an octet, from either end, on top of a total that is carried on to the next.
 * This is Sklansky's scan: in blocks of 2, 4 and 8, the first half's sum is added to the second
 * half.
 */
VECTOR_INLINE Octet
octet_running_sums(Octet octet, bool backwards, VDouble *total)
{
	const int64_t mirror_lanes = backwards ? DOUBLE_LANES - 1 : 0;
	const int64_t mirror_parts = backwards ? OCTET_PARTS - 1 : 0;
	const int64_t last_lane = (DOUBLE_LANES - 1) ^ mirror_lanes;
	const VLong lane = vl_iota() ^ mirror_lanes;
	VDouble *parts = octet.parts;

	UNROLLED for (int64_t half = 1; half < DOUBLE_LANES; half *= 2)
	{
		const VLong from = ((lane & -half) - 1) ^ mirror_lanes;

		EACH_PART(p)
		{
			parts[p] += (VDouble) ((VLong) shuffle_lanes(parts[p], from) & ((lane & half) != 0));
		}
	}
	UNROLLED for (int64_t half = 1; half < OCTET_PARTS; half *= 2) EACH_PART(p)
	{
		if (p & half)
			parts[p ^ mirror_parts] += parts[((p & -half) - 1) ^ mirror_parts][last_lane];
	}

	const VDouble before = *total;

	*total += parts[(OCTET_PARTS - 1) ^ mirror_parts][last_lane];
	EACH_PART(p)
	{
		parts[p] += before;
	}
	return octet;
}

#endif
