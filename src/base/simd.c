/*
 * simd.c
 *	  Finds the widest vectors that this CPU has.  The tests match SIMD_FLAGS in the Makefile.
 */
#include "base/simd.h"

SimdLevel simd_level = SIMD_BASELINE;

SimdLevel
simd_best_level(void)
{
#ifdef __x86_64__
	if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
	    !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("popcnt"))
		return SIMD_BASELINE;
	if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
	    !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl") ||
	    !__builtin_cpu_supports("avx512vnni"))
		return SIMD_AVX2;
	return SIMD_AVX512;
#else
	return SIMD_BASELINE;
#endif
}
