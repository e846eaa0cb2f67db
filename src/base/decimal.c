/*
 * decimal.c
 *	  The nearest double to a decimal of up to 19 digits, without strtod()'s long arithmetic.
 *
 * When the digits and the power of ten are both exact as doubles, their product or quotient is the
 * answer (Clinger, 1990).  Most readings are that short.  A printed double has 17 digits, which are
 * too many, but one division of integers gives all the bits that rounding needs.
 *
 * With strtod() alone, mts_parse_ts() takes 1.6 times as long and text input 1.8 times.
 */
#include "base/decimal.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#define MAX_EXACT_POWER 22
#define DIGITS_IN_UINT64 19

/*
 * digits / 10^k is digits / 5^k * 2^-k.  The dividend is shifted so that the quotient has 63 or 64
 * bits, and its last bit is set if there is a remainder, so that it rounds as the exact one would.
 */
static double
long_decimal_to_double(uint64_t digits, int32_t k)
{
	uint64_t divisor = 1;

	for (int32_t i = 0; i < k; i++)
		divisor *= 5;

	const int32_t shift = 63 + __builtin_clzll(digits) - __builtin_clzll(divisor);
	const unsigned __int128 dividend = (unsigned __int128) digits << shift;
	const uint64_t quotient = (uint64_t) (dividend / divisor);

	return ldexp((double) (quotient | ((uint64_t) dividend != quotient * divisor)), -shift - k);
}

bool
decimal_to_double(uint64_t digits, int32_t exponent, double *value)
{
	static const double powers[MAX_EXACT_POWER + 1] = {
	    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
	    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

	if (abs(exponent) > MAX_EXACT_POWER || (digits > MAX_EXACT_INTEGER && exponent > 0))
		return false;
	if (digits > MAX_EXACT_INTEGER)
		*value = long_decimal_to_double(digits, -exponent);
	else
		*value =
		    exponent < 0 ? (double) digits / powers[-exponent] : (double) digits * powers[exponent];
	return true;
}

/* Appends a run of digits, which may wrap around, and returns its length. */
static int64_t
scan_digits(const char *text, uint64_t *digits)
{
	int64_t count = 0;

	for (; text[count] >= '0' && text[count] <= '9'; count++)
		*digits = *digits * 10 + (uint64_t) (text[count] - '0');
	return count;
}

const char *
scan_double(const char *text, double *value)
{
	const bool negative = *text == '-';
	const char *at = text + negative;
	uint64_t digits = 0;
	const int64_t n_whole = scan_digits(at, &digits);
	int64_t n_fraction = 0;
	int64_t n_leading_zeros = 0;

	at += n_whole;
	if (*at == '.')
	{
		if (n_whole == 1 && digits == 0)
			for (n_leading_zeros = 1; at[n_leading_zeros] == '0';)
				n_leading_zeros++;
		n_fraction = scan_digits(at + 1, &digits);
		at += 1 + n_fraction;
	}
	if (n_whole > 0 && n_whole + n_fraction - n_leading_zeros <= DIGITS_IN_UINT64 &&
	    n_fraction <= MAX_EXACT_POWER && *at != 'e' && *at != 'E' &&
	    decimal_to_double(digits, (int32_t) -n_fraction, value))
	{
		*value *= 1 - 2 * negative;
		return at;
	}
	if (isspace((unsigned char) *text) ||
	    (*text == '+' && text[1] == '0' && tolower((unsigned char) text[2]) == 'x'))
		return text;

	char *end;

	*value = strtod(text, &end);
	return end;
}
