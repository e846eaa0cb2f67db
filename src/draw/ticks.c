/*
 * ticks.c
 *	  Round numbers and round lengths of time, for the ticks of an axis.
 *
 * Strides are long doubles, in which the range of any two doubles neither overflows nor vanishes.
 */
#include "draw/ticks.h"

#include <float.h>
#include <math.h>

#include "base/numbers.h"
#include "base/text.h"
#include "draw/columns.h"

#define SECOND INT64_C(1000000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define MEAN_MONTH (365.2425 / 12 * DAY)

/* Labels with more digits than these before or after the point get an exponent. */
#define MAX_WHOLE_DIGITS 10
#define MAX_FRACTION_DIGITS 6

static int32_t
decimal_exponent(long double positive)
{
	return (int32_t) floorl(log10l(positive));
}

/* The least of 1, 2 and 5 times a power of ten that reaches least; *exponent gets the power. */
static long double
round_stride(long double least, int32_t *exponent)
{
	*exponent = decimal_exponent(least);

	const long double unit = powl(10, *exponent);

	if (least <= 5 * unit)
		return least <= unit ? unit : least <= 2 * unit ? 2 * unit : 5 * unit;
	++*exponent;
	return 10 * unit;
}

/* A multiple of 10^exponent, written in the way that suits numbers up to largest. */
static const char *
number_label(long double value, int32_t exponent, long double largest)
{
	const int32_t leading = decimal_exponent(largest);

	if (leading < MAX_WHOLE_DIGITS && -exponent <= MAX_FRACTION_DIGITS)
		return format_text("%.*Lf", GREATER(-exponent, 0), value);
	return format_text("%.*Lg", GREATER(leading - exponent, 0) + 1, value);
}

/* A stride below 1 is inexact, but its reciprocal is a whole number, so 3 of 0.1 give 0.3. */
static long double
stride_multiple(long double stride, int64_t k)
{
	return stride < 1 ? k / rintl(1 / stride) : k * stride;
}

Ticks
number_ticks(double low, double high, int32_t n_parts, bool whole)
{
	Ticks ticks = {0};

	if (low < high)
	{
		const long double largest = GREATER(fabs(low), fabs(high));
		const long double finest = whole ? 1 : 4 * GREATER(largest * DBL_EPSILON, DBL_TRUE_MIN);
		int32_t exponent;
		const long double stride =
		    round_stride(GREATER(((long double) high - low) / n_parts, finest), &exponent);

		/* Ticks are compared as doubles, so that 0.3 gets one where the range ends at 0.3. */
		for (int64_t k = (int64_t) floorl(low / stride); ticks.count < MAX_TICKS; k++)
		{
			const double value = (double) stride_multiple(stride, k);

			if (value > high)
				break;
			if (value >= low)
				ticks.ticks[ticks.count++] =
				    (Tick){share_of_range(value, low, high),
				           number_label(stride_multiple(stride, k), exponent, largest)};
		}
	}
	if (ticks.count == 0)
		ticks.ticks[ticks.count++] =
		    (Tick){share_of_range(low, low, high), format_text("%.*g", DBL_DIG, low)};
	return ticks;
}

TimeStride
time_stride(double microseconds)
{
	static const int64_t clock_strides[] = {
	    2 * SECOND, 5 * SECOND,  10 * SECOND, 15 * SECOND, 30 * SECOND, MINUTE,   2 * MINUTE,
	    5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR,        2 * HOUR, 3 * HOUR,
	    6 * HOUR,   12 * HOUR,   DAY,         2 * DAY,     4 * DAY,     7 * DAY,  14 * DAY};
	static const int32_t month_strides[] = {1, 2, 3, 6, 12};
	int32_t exponent;

	if (microseconds <= SECOND)
		return (TimeStride){.microseconds =
		                        llrintl(round_stride(GREATER(microseconds, 1), &exponent))};
	for (int32_t i = 0; i < COUNT_OF(clock_strides); i++)
		if (microseconds <= (double) clock_strides[i])
			return (TimeStride){.microseconds = clock_strides[i]};
	for (int32_t i = 0; i < COUNT_OF(month_strides); i++)
		if (microseconds <= month_strides[i] * MEAN_MONTH)
			return (TimeStride){.months = month_strides[i]};
	return (TimeStride){
	    .months = 12 * (int32_t) lrintl(round_stride(microseconds / (12 * MEAN_MONTH), &exponent))};
}
