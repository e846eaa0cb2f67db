/*
 * support.h
 *	  What every unit test has: cmocka, a host for the core, and a run at each SIMD level.
 */
#ifndef MTS_TEST_SUPPORT_H
#define MTS_TEST_SUPPORT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"

/* The host's settings and last error.  They are reset, and all memory freed, after each test. */
typedef struct TestHost
{
	int32_t threads;
	int64_t checks_until_cancel;       /* 0 for never; a cancel raises the message "cancelled" */
	int64_t allocations_until_failure; /* 0 for never; a failure raises ERROR_NO_MEMORY */
	ErrorCode error_code;
	char error_message[512];
} TestHost;

extern TestHost test_host;

/* Runs body, and returns whether it raised an error. */
extern bool raises(void (*body)(void *), void *arg);

extern void test_host_reset(void);
extern int run_at_every_simd_level(const char *name, const struct CMUnitTest *tests, int32_t count);

#define RUN_TESTS(tests) run_at_every_simd_level(__FILE__, tests, COUNT_OF(tests))

#define assert_close(actual, expected, tolerance)                                                  \
	check_close(actual, expected, tolerance, __FILE__, __LINE__)
extern void check_close(double actual, double expected, double tolerance, const char *file,
                        int line);

#endif
