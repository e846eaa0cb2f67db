/*
 * failing.h
 *	  Fails each allocation of a call in turn.  The call must end in that error, with nothing for
 *	  the sanitizer to find, and must afterwards give the answer that it gave before.
 */
#ifndef MTS_TEST_FAILING_H
#define MTS_TEST_FAILING_H

#include "fleet.h"

/* It writes what it finds, so that two runs can be compared. */
typedef void (*Call)(const void *input, Writer *answer);

extern void fail_each_allocation(Call call, const void *input);

/* Runs the tests, and prints how many allocations they failed. */
extern int run_failing_tests(const char *name, const struct CMUnitTest *tests, int32_t count);

#endif
