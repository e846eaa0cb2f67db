/*
 * simd.h
 *	  Chooses among the builds of each vector kernel.
 *
 * A file named *_kernels.c is written once, against vector.h, and compiled for every level.  It
 * exports one struct of function pointers:
 *
 *		DECLARE_KERNELS(SumKernels, sum_kernels);				in its header
 *		DEFINE_KERNELS(SumKernels, sum_kernels) = {...};		in the file
 *		sum_kernels()->add(...)								in a caller
 *
 * The level can change between two calls, so no stored layout may depend on it: pad to MAX_LANES.
 */
#ifndef MTS_SIMD_H
#define MTS_SIMD_H

/* The floats in the widest vector. */
#define MAX_LANES 16

typedef enum SimdLevel
{
	SIMD_BASELINE, /* SSE2 or NEON */
	SIMD_AVX2,
	SIMD_AVX512
} SimdLevel;

/* The level in use.  The host sets it, never above simd_best_level(). */
extern SimdLevel simd_level;

extern SimdLevel simd_best_level(void);

#ifdef __x86_64__
#define KERNEL_BUILDS(name) name##_baseline, name##_avx2, name##_avx512
#define KERNELS_IN_USE(name)                                                                       \
	(simd_level == SIMD_AVX512 ? &name##_avx512                                                    \
	 : simd_level == SIMD_AVX2 ? &name##_avx2                                                      \
	                           : &name##_baseline)
#else
#define KERNEL_BUILDS(name) name##_baseline
#define KERNELS_IN_USE(name) (&name##_baseline)
#endif

#define DECLARE_KERNELS(type, name)                                                                \
	extern const type KERNEL_BUILDS(name);                                                         \
	static inline __attribute__((unused)) const type *name(void)                                   \
	{                                                                                              \
		return KERNELS_IN_USE(name);                                                               \
	}                                                                                              \
	extern int no_such_variable

#define SIMD_PASTE(name, suffix) name##_##suffix
#define SIMD_NAME(name, suffix) SIMD_PASTE(name, suffix)
#define DEFINE_KERNELS(type, name) const type SIMD_NAME(name, SIMD_SUFFIX)

#endif
