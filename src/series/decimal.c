/*
 * decimal.c
 *	  Clinger's fast path: when the digits and the power of ten are both exact as doubles, their
 *	  product or quotient is the nearest double to the decimal.  Most readings are that short.
 */
#include "series/decimal.h"

#include <ctype.h>
#include <stdlib.h>

#define MAX_EXACT_POWER 22
#define DIGITS_IN_UINT64 19

bool
decimal_to_double(uint64_t digits, int32_t exponent, double *value)
{
	static const double powers[MAX_EXACT_POWER + 1] = {
	    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
	    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

	if (digits > MAX_EXACT_INTEGER || abs(exponent) > MAX_EXACT_POWER)
		return false;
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

	at += n_whole;
	if (*at == '.')
	{
		n_fraction = scan_digits(at + 1, &digits);
		at += 1 + n_fraction;
	}
	if (n_whole > 0 && n_whole + n_fraction <= DIGITS_IN_UINT64 && *at != 'e' && *at != 'E' &&
	    decimal_to_double(digits, (int32_t) -n_fraction, value))
	{
		*value *= 1 - 2 * negative;
		return at;
	}
	if (isspace((unsigned char) *text))
		return text;

	char *end;

	*value = strtod(text, &end);
	return end;
}
