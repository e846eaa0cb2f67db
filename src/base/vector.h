/*
 * vector.h
 *	  The vectors that kernels are written against; only *_kernels.c may include it.
 *
 * These are the compiler's generic vectors, so arithmetic, comparison and indexing work as for
 * scalars, and a * b + c is fused where the CPU can.  A comparison gives -1 or 0 in each lane.
 * This file adds what the operators lack.  Loads and stores need no alignment.
 */
#ifndef MTS_VECTOR_H
#define MTS_VECTOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/simd.h"

#ifdef __x86_64__
#include <immintrin.h>
#else
#include <math.h>
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define VECTOR_REGISTERS 32
#define X86(operation) _mm512_##operation
typedef __m512i X86Integers;
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define VECTOR_REGISTERS 16
#define X86(operation) _mm256_##operation
typedef __m256i X86Integers;
#elif defined(__x86_64__)
#define VECTOR_BYTES 16
#define VECTOR_REGISTERS 16
#define X86(operation) _mm_##operation
typedef __m128i X86Integers;
#else
#define VECTOR_BYTES 16
#define VECTOR_REGISTERS 32
#endif

enum
{
	FLOAT_LANES = VECTOR_BYTES / 4,
	DOUBLE_LANES = VECTOR_BYTES / 8
};

typedef float VFloat __attribute__((vector_size(VECTOR_BYTES)));
typedef double VDouble __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t VInt __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t VLong __attribute__((vector_size(VECTOR_BYTES)));
typedef int16_t VShort __attribute__((vector_size(VECTOR_BYTES)));

#define VECTOR_INLINE static inline __attribute__((always_inline, unused))
#define UNROLLED _Pragma("GCC unroll 32")

/* Defines prefix_load, _store, _splat, _select (mask ? a : b), _iota (0, 1, ...) and _sum. */
#define DEFINE_VECTOR_BASICS(prefix, Vector, Mask, scalar)                                         \
	VECTOR_INLINE Vector prefix##_load(const scalar from[])                                        \
	{                                                                                              \
		Vector v;                                                                                  \
		memcpy(&v, from, sizeof(v));                                                               \
		return v;                                                                                  \
	}                                                                                              \
	VECTOR_INLINE void prefix##_store(scalar to[], Vector v)                                       \
	{                                                                                              \
		memcpy(to, &v, sizeof(v));                                                                 \
	}                                                                                              \
	VECTOR_INLINE Vector prefix##_splat(scalar x)                                                  \
	{                                                                                              \
		return x - (Vector){0};                                                                    \
	}                                                                                              \
	VECTOR_INLINE Vector prefix##_select(Mask mask, Vector a, Vector b)                            \
	{                                                                                              \
		return (Vector) ((mask & (Mask) a) | (~mask & (Mask) b));                                  \
	}                                                                                              \
	VECTOR_INLINE Vector prefix##_iota(void)                                                       \
	{                                                                                              \
		static const scalar counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};   \
		return prefix##_load(counting);                                                            \
	}                                                                                              \
	VECTOR_INLINE scalar prefix##_sum(Vector v)                                                    \
	{                                                                                              \
		typedef scalar Piece __attribute__((vector_size(16)));                                     \
		Piece pieces[VECTOR_BYTES / 16];                                                           \
		memcpy(pieces, &v, sizeof(v));                                                             \
		UNROLLED for (int i = 1; i < VECTOR_BYTES / 16; i++) pieces[0] += pieces[i];               \
		scalar sum = pieces[0][0];                                                                 \
		UNROLLED for (size_t i = 1; i < 16 / sizeof(scalar); i++) sum += pieces[0][i];             \
		return sum;                                                                                \
	}

DEFINE_VECTOR_BASICS(vf, VFloat, VInt, float)
DEFINE_VECTOR_BASICS(vd, VDouble, VLong, double)
DEFINE_VECTOR_BASICS(vi, VInt, VInt, int32_t)
DEFINE_VECTOR_BASICS(vl, VLong, VLong, int64_t)

/*
 * Defines prefix_min and _max (which give b where either is NaN), _sqrt, and _above: the lanes
 * where a > b, as the bits of an integer.
 */
#ifdef __x86_64__
#ifdef __AVX512F__
#define X86_ABOVE(suffix, Vector, a, b) _mm512_cmp_##suffix##_mask(a, b, _CMP_GT_OQ)
#else
#define X86_ABOVE(suffix, Vector, a, b) X86(movemask_##suffix)((Vector) ((a) > (b)))
#endif
#define DEFINE_VECTOR_MATH(prefix, Vector, suffix, lanes)                                          \
	VECTOR_INLINE Vector prefix##_min(Vector a, Vector b)                                          \
	{                                                                                              \
		return X86(min_##suffix)(a, b);                                                            \
	}                                                                                              \
	VECTOR_INLINE Vector prefix##_max(Vector a, Vector b)                                          \
	{                                                                                              \
		return X86(max_##suffix)(a, b);                                                            \
	}                                                                                              \
	VECTOR_INLINE Vector prefix##_sqrt(Vector v)                                                   \
	{                                                                                              \
		return X86(sqrt_##suffix)(v);                                                              \
	}                                                                                              \
	VECTOR_INLINE uint32_t prefix##_above(Vector a, Vector b)                                      \
	{                                                                                              \
		return X86_ABOVE(suffix, Vector, a, b);                                                    \
	}
#else
#define DEFINE_VECTOR_MATH(prefix, Vector, suffix, lanes)                                          \
	VECTOR_INLINE Vector prefix##_min(Vector a, Vector b)                                          \
	{                                                                                              \
		return prefix##_select(a < b, a, b);                                                       \
	}                                                                                              \
	VECTOR_INLINE Vector prefix##_max(Vector a, Vector b)                                          \
	{                                                                                              \
		return prefix##_select(a > b, a, b);                                                       \
	}                                                                                              \
	VECTOR_INLINE Vector prefix##_sqrt(Vector v)                                                   \
	{                                                                                              \
		UNROLLED for (int i = 0; i < (lanes); i++) v[i] = sqrt(v[i]);                              \
		return v;                                                                                  \
	}                                                                                              \
	VECTOR_INLINE uint32_t prefix##_above(Vector a, Vector b)                                      \
	{                                                                                              \
		uint32_t bits = 0;                                                                         \
		UNROLLED for (int i = 0; i < (lanes); i++) bits |= (uint32_t) (a[i] > b[i]) << i;          \
		return bits;                                                                               \
	}
#endif

DEFINE_VECTOR_MATH(vf, VFloat, ps, FLOAT_LANES)
DEFINE_VECTOR_MATH(vd, VDouble, pd, DOUBLE_LANES)

VECTOR_INLINE VFloat
vf_abs(VFloat v)
{
	return (VFloat) ((VInt) v & INT32_MAX);
}

VECTOR_INLINE VDouble
vd_abs(VDouble v)
{
	return (VDouble) ((VLong) v & INT64_MAX);
}

/* DOUBLE_LANES floats, widened. */
VECTOR_INLINE VDouble
vd_load_floats(const float *from)
{
#if defined(__AVX512F__)
	return _mm512_cvtps_pd(_mm256_loadu_ps(from));
#elif defined(__AVX2__)
	return _mm256_cvtps_pd(_mm_loadu_ps(from));
#else
	return (VDouble){from[0], from[1]};
#endif
}

/* Adds one to counts in the lanes where a > b. */
VECTOR_INLINE VInt
vi_count_above(VInt counts, VFloat a, VFloat b)
{
#ifdef __AVX512F__
	return (VInt) _mm512_mask_sub_epi32((__m512i) counts, vf_above(a, b), (__m512i) counts,
	                                    _mm512_set1_epi32(-1));
#else
	return counts - (a > b);
#endif
}

/* With a and b laid end to end as x, lane i is x[2i] + x[2i + 1]. */
VECTOR_INLINE VInt
vi_pair_sums(VInt a, VInt b)
{
#if defined(__AVX512F__)
	const VInt even = 2 * vi_iota();

	return (VInt) _mm512_permutex2var_epi32((__m512i) a, (__m512i) even, (__m512i) b) +
	       (VInt) _mm512_permutex2var_epi32((__m512i) a, (__m512i) (even + 1), (__m512i) b);
#elif defined(__AVX2__)
	return (VInt) _mm256_permute4x64_epi64(_mm256_hadd_epi32((__m256i) a, (__m256i) b),
	                                       _MM_SHUFFLE(3, 1, 2, 0));
#else
	return (VInt){a[0], a[2], b[0], b[2]} + (VInt){a[1], a[3], b[1], b[3]};
#endif
}

/* Lane i is the sum of the lanes of vectors[i]. */
VECTOR_INLINE VInt
vi_sums(const VInt vectors[FLOAT_LANES])
{
	VInt sums[FLOAT_LANES];

	UNROLLED for (int i = 0; i < FLOAT_LANES; i++) sums[i] = vectors[i];
	UNROLLED for (int n = FLOAT_LANES / 2; n > 0; n /= 2)
	{
		UNROLLED for (int64_t i = 0; i < n; i++) sums[i] =
		    vi_pair_sums(sums[2 * i], sums[2 * i + 1]);
	}
	return sums[0];
}

/* Lane i is sums[i] + a[2i] * b[2i] + a[2i + 1] * b[2i + 1]. */
VECTOR_INLINE VInt
vi_add_pair_products(VInt sums, VShort a, VShort b)
{
#if defined(__AVX512F__)
	return (VInt) _mm512_dpwssd_epi32((__m512i) sums, (__m512i) a, (__m512i) b);
#elif defined(__x86_64__)
	return sums + (VInt) X86(madd_epi16)((X86Integers) a, (X86Integers) b);
#else
	UNROLLED for (int i = 0; i < FLOAT_LANES; i++) sums[i] +=
	    a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1];
	return sums;
#endif
}

#endif
