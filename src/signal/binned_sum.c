/*
 * binned_sum.c
 *	  Reproducible summation, by binning as Demmel and Nguyen do.
 *
 * A term is cut into digits of 32 bits at fixed binary positions, and each position is summed as an
 * integer, with no carries.  Only the four highest positions that any term reaches are kept, which
 * is at least 32 bits more than the largest term has.  What is dropped is the same in any order.
 */
#include "signal/binned_sum.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"

#define DIGIT_BITS 32
#define FRACTION_BITS 52

/* A double is its significand, as an integer, times 2 to its stored exponent less this. */
#define EXPONENT_BIAS 1075

/* The position of the highest digit of the largest double. */
#define MAX_TOP (0x7fe / DIGIT_BITS + 2)

void
binned_sum_merge(BinnedSum *sum, const BinnedSum *other)
{
	const int32_t top = GREATER(sum->top, other->top);

	ASSERT(sum->count <= MAX_BINNED_TERMS - other->count);
	for (int32_t d = BINNED_SUM_DIGITS - 1; d >= 0; d--)
	{
		const int32_t own = d - (top - sum->top), theirs = d - (top - other->top);

		sum->digits[d] =
		    (own >= 0 ? sum->digits[own] : 0) + (theirs >= 0 ? other->digits[theirs] : 0);
	}
	sum->top = top;
	sum->count += other->count;
}

void
binned_sum_add(BinnedSum *sum, double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));

	const int32_t stored = (int32_t) (bits >> FRACTION_BITS) & 0x7ff, exponent = GREATER(stored, 1);
	const uint64_t one = UINT64_C(1) << FRACTION_BITS;
	const unsigned __int128 wide = (unsigned __int128) ((bits & (one - 1)) | (stored > 0 ? one : 0))
	                               << exponent % DIGIT_BITS;
	const int64_t sign = value < 0 ? -1 : 1;
	const BinnedSum term = {{sign * (uint32_t) (wide >> 2 * DIGIT_BITS),
	                         sign * (uint32_t) (wide >> DIGIT_BITS), sign * (uint32_t) wide},
	                        exponent / DIGIT_BITS + 2,
	                        1};

	binned_sum_merge(sum, &term);
}

double
binned_sum_mean(const BinnedSum *sum)
{
	const __int128 base = (__int128) 1 << DIGIT_BITS, room = (__int128) 1 << (126 - DIGIT_BITS);
	__int128 total = 0;
	int32_t d = 0;

	if (sum->count == 0)
		return NAN;

	/* Once the total is too large to shift, the remaining digits are below its last bit. */
	for (; d < BINNED_SUM_DIGITS && total < room && total > -room; d++)
		total = total * base + sum->digits[d];

	/* Dividing the integer first gives equal terms exactly their own value as the mean. */
	const __int128 quotient = total / sum->count;
	const double rest = (double) (total % sum->count) / sum->count;

	return ldexp((double) quotient + rest, (sum->top - d + 1) * DIGIT_BITS - EXPONENT_BIAS);
}

bool
binned_sum_is_sound(const BinnedSum *sum, int32_t max_terms)
{
	const int64_t max_digit = (int64_t) sum->count * UINT32_MAX;

	if (sum->count < 0 || sum->count > max_terms || sum->top < 0 || sum->top > MAX_TOP)
		return false;
	for (int32_t d = 0; d < BINNED_SUM_DIGITS; d++)
		if (sum->digits[d] < -max_digit || sum->digits[d] > max_digit)
			return false;
	return !isinf(binned_sum_mean(sum));
}
