/*
 * decimal.h
 *	  Decimal numbers as doubles, rounded as strtod() rounds them but several times as fast.
 */
#ifndef MTS_DECIMAL_H
#define MTS_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

/* Every whole number up to this is a double. */
#define MAX_EXACT_INTEGER (INT64_C(1) << 53)

/* Computes digits * 10^exponent, correctly rounded, unless that takes long arithmetic. */
extern bool decimal_to_double(uint64_t digits, int32_t exponent, double *value);

/* As strtod() without white space or hexadecimal.  Returns the number's end, or text if none. */
extern const char *scan_double(const char *text, double *value);

#endif
