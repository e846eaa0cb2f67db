/*
 * probe.c
 *	  A server module for these tests.  Above all, it finds the longest stretch of a call without a
 *	  check for interrupts.
 *
 * A timer on the backend's own CPU time raises InterruptPending with no request behind it, and
 * CHECK_FOR_INTERRUPTS() lowers it again.  While it stays up, a cancel would have had to wait.
 * Since the clock is not the wall's, other load on the machine does not count.
 */
#include "postgres.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <math.h>
#include <signal.h>
#include <time.h>

#include "catalog/pg_type.h"
#include "common/pg_prng.h"
#include "fmgr.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"

PG_MODULE_MAGIC;

#define TICK_NANOSECONDS 1000000
#define MS_BETWEEN_STACKS 15
#define MAX_STACKS 32
#define MAX_FRAMES 24

/* The handler and the kernel's trampoline. */
#define OWN_FRAMES 2

typedef struct Stack
{
	int depth;
	void *frames[MAX_FRAMES];
} Stack;

typedef struct Stretch
{
	double start_ms;
	double ms;
	int n_stacks;
	Stack stacks[MAX_STACKS];
} Stretch;

static Stretch current;
static Stretch longest;
static timer_t timer;

static double
cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

/* A stretch includes the tick in which it ends, so it errs on the long side. */
static void
on_tick(int signal_number)
{
	const double now = cpu_ms();

	current.ms = now - current.start_ms;
	if (!InterruptPending)
	{
		if (current.ms > longest.ms)
			longest = current;
		current.start_ms = now;
		current.n_stacks = 0;
		InterruptPending = true;
	}
	else if (current.n_stacks < MAX_STACKS &&
	         current.ms > (current.n_stacks + 1) * MS_BETWEEN_STACKS)
	{
		Stack *stack = &current.stacks[current.n_stacks++];

		stack->depth = backtrace(stack->frames, MAX_FRAMES);
	}
}

PG_FUNCTION_INFO_V1(probe_start);
Datum
probe_start(PG_FUNCTION_ARGS)
{
	const struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
	const struct itimerspec period = {{0, TICK_NANOSECONDS}, {0, TICK_NANOSECONDS}};
	struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGVTALRM};

	/* The first call loads the unwinder, which a signal handler must not do. */
	backtrace(current.stacks[0].frames, 1);
	longest = current = (Stretch){.start_ms = cpu_ms()};
	if (sigaction(SIGVTALRM, &action, NULL) != 0 ||
	    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0 ||
	    timer_settime(timer, 0, &period, NULL) != 0)
		elog(ERROR, "could not start the probe's timer: %m");
	PG_RETURN_VOID();
}

/* The milliseconds, and then a line for each stack, of frames written as file|offset|symbol. */
PG_FUNCTION_INFO_V1(probe_stop);
Datum
probe_stop(PG_FUNCTION_ARGS)
{
	StringInfoData report;

	timer_delete(timer);
	on_tick(SIGVTALRM);
	initStringInfo(&report);
	appendStringInfo(&report, "%.1f", longest.ms);
	for (const Stack *stack = longest.stacks; stack < longest.stacks + longest.n_stacks; stack++)
	{
		appendStringInfoChar(&report, '\n');
		for (int i = OWN_FRAMES; i < stack->depth; i++)
		{
			Dl_info place;

			if (dladdr(stack->frames[i], &place) != 0)
				appendStringInfo(&report, "%s|%zx|%s\t", place.dli_fname,
				                 (uintptr_t) stack->frames[i] - (uintptr_t) place.dli_fbase - 1,
				                 place.dli_sname != NULL ? place.dli_sname : "");
		}
	}
	PG_RETURN_TEXT_P(cstring_to_text(report.data));
}

/* Channels by steps of a noisy wave of the given speed.  SQL would take longer than the tests. */
PG_FUNCTION_INFO_V1(noisy_wave);
Datum
noisy_wave(PG_FUNCTION_ARGS)
{
	const int sizes[] = {PG_GETARG_INT32(0), PG_GETARG_INT32(1)};
	const int count = ArrayGetNItems(2, sizes);
	Datum *values = palloc(count * sizeof(Datum));
	pg_prng_state random;

	pg_prng_seed(&random, PG_GETARG_INT32(3));
	for (int i = 0; i < count; i++)
		values[i] = Float4GetDatum(
		    (float) (sin(PG_GETARG_FLOAT8(2) * (i % sizes[1])) + 2 * pg_prng_double(&random)));
	PG_RETURN_ARRAYTYPE_P(construct_md_array(values, NULL, 2, (int *) sizes, (int[]){1, 1},
	                                         FLOAT4OID, sizeof(float), true, TYPALIGN_INT));
}

/* For Valgrind to find.  A block this large is a malloc() of its own. */
PG_FUNCTION_INFO_V1(read_past_block);
Datum
read_past_block(PG_FUNCTION_ARGS)
{
	const Size size = 65536;
	const volatile char *block = palloc0(size);

	PG_RETURN_INT32(block[size]);
}
