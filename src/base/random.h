/*
 * random.h
 *	  Seeded random numbers (SplitMix64).  There is no global state, so fits cannot disturb each
 *	  other.
 */
#ifndef MTS_RANDOM_H
#define MTS_RANDOM_H

#include <stdint.h>

typedef struct Random
{
	uint64_t state;
} Random;

/* A bijection in which each bit of x affects every bit of the result; also a good hash. */
static inline uint64_t
mix_bits(uint64_t x)
{
	x = (x ^ (x >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
	x = (x ^ (x >> 27)) * UINT64_C(0x94D049BB133111EB);
	return x ^ (x >> 31);
}

/* Streams of one seed are independent.  Give each parallel task its own. */
static inline Random
random_start(uint64_t seed, uint64_t stream)
{
	return (Random){mix_bits(mix_bits(seed + 1) + stream)};
}

static inline uint64_t
random_bits(Random *random)
{
	return mix_bits(random->state += UINT64_C(0x9E3779B97F4A7C15));
}

/* Uniform in [0, bound). */
static inline int64_t
random_below(Random *random, int64_t bound)
{
	return (int64_t) (((__uint128_t) random_bits(random) * (uint64_t) bound) >> 64);
}

/* Uniform in [0, 1). */
static inline double
random_uniform(Random *random)
{
	return (double) (random_bits(random) >> 11) * 0x1p-53;
}

extern double random_normal(Random *random);
extern void random_shuffle(Random *random, int32_t *items, int32_t count);

/* Allocates 0 to count - 1, shuffled. */
extern int32_t *random_permutation(Random *random, int32_t count);

#endif
