/*
 * failing.c
 *	  Fails each allocation of a call in turn.
 */
#include "failing.h"

#include "base/parallel.h"
#include "base/simd.h"

#define THREADS 2

typedef struct Attempt
{
	Call call;
	const void *input;
	const Writer *expected;
} Attempt;

static void
attempt_call(void *arg)
{
	const Attempt *attempt = arg;
	MemoryScope *scope = scope_enter();
	Writer answer = writer_start();

	attempt->call(attempt->input, &answer);
	assert_int_equal(answer.size, attempt->expected->size);
	assert_memory_equal(answer.data, attempt->expected->data, answer.size);
	scope_leave(scope);
}

static int64_t n_failures;

/* The last attempt is the one that runs out of allocations to fail. */
void
fail_each_allocation(Call call, const void *input)
{
	Writer expected = writer_start();
	Attempt attempt = {call, input, &expected};

	test_host.threads = THREADS;
	call(input, &expected);
	assert_true(expected.size > 0);
	for (int64_t allocation = 1;; allocation++, n_failures++)
	{
		test_host.allocations_until_failure = allocation;
		if (!raises(attempt_call, &attempt))
			break;
		assert_int_equal(test_host.error_code, ERROR_NO_MEMORY);
		assert_int_equal(parallel_workers(THREADS), THREADS);
	}
	assert_true(test_host.allocations_until_failure > 0);
	test_host.allocations_until_failure = 0;
}

/* One SIMD level is enough, because kernels do not allocate. */
int
run_failing_tests(const char *name, const struct CMUnitTest *tests, int32_t count)
{
	test_host_reset();
	simd_level = simd_best_level();

	const int status = _cmocka_run_group_tests(name, tests, count, NULL, NULL);

	print_message("%lld allocations failed in turn\n", (long long) n_failures);
	return status;
}
