/*
 * support.c
 *	  Runs a file's tests at each SIMD level that this CPU has.
 */
#include "support.h"

#include "base/simd.h"

void
check_close(double actual, double expected, double tolerance, const char *file, int line)
{
	if (fabs(actual - expected) <= tolerance)
		return;
	print_error("%.10g is not within %g of %.10g\n", actual, tolerance, expected);
	_fail(file, line);
}

static int
reset_host(void **state)
{
	test_host_reset();
	return 0;
}

int
run_at_every_simd_level(const char *name, const struct CMUnitTest *tests, int32_t count)
{
	struct CMUnitTest *wrapped = test_calloc(count, sizeof(struct CMUnitTest));
	int failures = 0;

	for (int32_t i = 0; i < count; i++)
	{
		wrapped[i] = tests[i];
		wrapped[i].teardown_func = reset_host;
	}
	test_host_reset();
	for (simd_level = SIMD_BASELINE; simd_level <= simd_best_level(); simd_level++)
	{
		print_message("%s, SIMD level %d\n", name, simd_level);
		failures += _cmocka_run_group_tests(name, wrapped, count, NULL, NULL);
	}
	test_free(wrapped);
	return failures;
}
