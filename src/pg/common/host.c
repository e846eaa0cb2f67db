/*
 * host.c
 *	  Gives the core PostgreSQL's memory contexts, errors, interrupts and activity reports.
 */
#include "postgres.h"

#include <sys/mman.h>
#include <unistd.h>

#include "lib/ilist.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "utils/backend_status.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "base/host.h"
#include "pg/common/host.h"

#define ACTIVITY_INTERVAL_MS 250
#define NOTICE_INTERVAL_MS 5000

/* Adding up the memory visits every fit, so it is done only after so many new bytes per fit. */
#define UNCHECKED_BYTES ((size_t) 8 * 1024)

#define HUGE_PAGE_SIZE ((size_t) 2 << 20)

int fit_memory_kb;
int thread_setting;

typedef struct FitContext
{
	dlist_node link;
	MemoryContext context;
	MemoryContextCallback on_delete;
} FitContext;

static const char fit_context_name[] = "mtsmine fit";
static dlist_head fit_contexts = DLIST_STATIC_INIT(fit_contexts);
static size_t n_fit_contexts;

/* The fit whose progress is shown, if statement is not NULL. */
static struct
{
	char *statement;
	TimestampTz last_activity;
	TimestampTz last_notice;
} progress;

static void
forget_fit_context(void *arg)
{
	Assert(n_fit_contexts > 0);
	dlist_delete(&((FitContext *) arg)->link);
	n_fit_contexts--;
}

MemoryContext
fit_context_create(MemoryContext parent)
{
	/* Small blocks, because a statement may fit thousands of small groups at once. */
	MemoryContext context = AllocSetContextCreateInternal(
	    parent, fit_context_name, 0, ALLOCSET_SMALL_INITSIZE, (Size) 256 * 1024);
	FitContext *entry = MemoryContextAlloc(context, sizeof(FitContext));

	entry->context = context;
	entry->on_delete = (MemoryContextCallback){.func = forget_fit_context, .arg = entry};
	MemoryContextRegisterResetCallback(context, &entry->on_delete);
	dlist_push_head(&fit_contexts, &entry->link);
	n_fit_contexts++;
	return context;
}

static bool
within_fit(MemoryContext context)
{
	if (dlist_is_empty(&fit_contexts))
		return false;
	while (context != NULL && context->name != fit_context_name)
		context = context->parent;
	return context != NULL;
}

static void
check_fit_memory(size_t size, const char *purpose)
{
	size_t needed = size;
	dlist_iter iter;

	dlist_foreach (iter, &fit_contexts)
	{
		needed +=
		    MemoryContextMemAllocated(dlist_container(FitContext, link, iter.cur)->context, true);
	}
	if (needed / 1024 > (size_t) fit_memory_kb)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
		        errmsg("fitting needs at least %zu kB of memory, but mtsmine.fit_memory is %d kB",
		               needed / 1024, fit_memory_kb),
		        errdetail("The statement's fits hold %zu kB and need %zu kB more for %s.",
		                  (needed - size) / 1024, size / 1024, purpose),
		        errhint("Fit on fewer rows or with fewer features, or have a superuser raise "
		                "mtsmine.fit_memory."));
}

static void
count_allocation(MemoryContext context, size_t size, const char *purpose)
{
	static size_t unchecked;

	if (!within_fit(context))
		return;
	unchecked += size;
	if (unchecked >= n_fit_contexts * UNCHECKED_BYTES)
	{
		unchecked = 0;
		check_fit_memory(size, purpose);
	}
}

void
host_require(size_t size, const char *purpose)
{
	count_allocation(CurrentMemoryContext, size, purpose);
}

/*
 * Faulting in a fresh array 4 kB at a time takes longer than most passes over it.  This is only
 * advice, which the system may refuse, and it covers no memory outside the block.
 */
static void
advise_huge_pages(char *block, size_t size)
{
#ifdef MADV_HUGEPAGE
	const size_t lead = -(uintptr_t) block % HUGE_PAGE_SIZE;

	if (size >= lead + HUGE_PAGE_SIZE)
		(void) madvise(block + lead, TYPEALIGN_DOWN(HUGE_PAGE_SIZE, size - lead), MADV_HUGEPAGE);
#endif
}

void *
host_alloc(size_t size)
{
	host_require(size, "the next step");

	char *block = MemoryContextAllocHuge(CurrentMemoryContext, size);

	advise_huge_pages(block, size);
	return block;
}

void *
host_resize(void *block, size_t size)
{
	count_allocation(GetMemoryChunkContext(block), size - Min(size, GetMemoryChunkSpace(block)),
	                 "the next step");
	return repalloc_huge(block, size);
}

void
host_free(void *block)
{
	pfree(block);
}

MemoryScope *
scope_enter(void)
{
	MemoryContext context =
	    AllocSetContextCreate(CurrentMemoryContext, "mtsmine scope", ALLOCSET_DEFAULT_SIZES);

	MemoryContextSwitchTo(context);
	return (MemoryScope *) context;
}

void
scope_leave(MemoryScope *scope)
{
	MemoryContext context = (MemoryContext) scope;

	MemoryContextSwitchTo(MemoryContextGetParent(context));
	MemoryContextDelete(context);
}

void
host_raise(ErrorCode code, const char *message, const char *hint)
{
	static const int sqlstates[] = {
	    [ERROR_DATA] = ERRCODE_DATA_EXCEPTION,
	    [ERROR_OUT_OF_RANGE] = ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
	    [ERROR_TIME_OVERFLOW] = ERRCODE_DATETIME_VALUE_OUT_OF_RANGE,
	    [ERROR_PARAMETER] = ERRCODE_INVALID_PARAMETER_VALUE,
	    [ERROR_BAD_TEXT] = ERRCODE_INVALID_TEXT_REPRESENTATION,
	    [ERROR_BAD_BYTES] = ERRCODE_INVALID_BINARY_REPRESENTATION,
	    [ERROR_UNSUPPORTED] = ERRCODE_FEATURE_NOT_SUPPORTED,
	    [ERROR_NO_MEMORY] = ERRCODE_OUT_OF_MEMORY,
	    [ERROR_LIMIT] = ERRCODE_PROGRAM_LIMIT_EXCEEDED,
	    [ERROR_LIBRARY] = ERRCODE_SYSTEM_ERROR,
	};

	ereport(ERROR, errcode(sqlstates[code]), errmsg("%s", message), errhint("%s", hint));
	pg_unreachable();
}

void
host_check_cancel(void)
{
	CHECK_FOR_INTERRUPTS();
}

typedef struct Guard
{
	void (*cleanup)(void *);
	void *arg;
} Guard;

static void
run_cleanup(int code, Datum arg)
{
	const Guard *guard = (const Guard *) DatumGetPointer(arg);

	guard->cleanup(guard->arg);
}

/* PG_FINALLY would not do: pg_terminate_backend() frees memory and exits without unwinding. */
void
host_guard(void (*body)(void *), void (*cleanup)(void *), void *arg)
{
	Guard guard = {cleanup, arg};

	PG_ENSURE_ERROR_CLEANUP(run_cleanup, PointerGetDatum(&guard));
	{
		body(arg);
	}
	PG_END_ENSURE_ERROR_CLEANUP(run_cleanup, PointerGetDatum(&guard));
}

/* The server takes a new text for a new statement, and so forgets the identifiers of this one. */
static void
report_activity(const char *activity)
{
	const uint64 query_id = pgstat_get_my_query_id();
#if PG_VERSION_NUM >= 180000
	const int64 plan_id = pgstat_get_my_plan_id();
#endif

	pgstat_report_activity(STATE_RUNNING, activity);
	pgstat_report_query_id(query_id, true);
#if PG_VERSION_NUM >= 180000
	pgstat_report_plan_id(plan_id, true);
#endif
}

void
run_with_progress(void (*body)(void *), void *arg)
{
	const TimestampTz start = GetCurrentTimestamp();

	progress.statement = pstrdup(MyBEEntry != NULL ? MyBEEntry->st_activity_raw : "");
	progress.last_activity = progress.last_notice = start;
	PG_TRY();
	{
		body(arg);
	}
	PG_FINALLY();
	{
		if (progress.last_activity != start)
			report_activity(progress.statement);
		progress.statement = NULL;
	}
	PG_END_TRY();
}

void
host_notice(const char *message)
{
	ereport(NOTICE, errmsg_internal("%s", message));
}

void
host_progress(const char *stage, double fraction)
{
	if (progress.statement == NULL)
		return;

	const TimestampTz now = GetCurrentTimestamp();
	const int percent = (int) (100 * fraction);

	if (TimestampDifferenceExceeds(progress.last_activity, now, ACTIVITY_INTERVAL_MS))
	{
		char *activity = psprintf("/* mtsmine: %s, %d%% */ %s", stage, percent, progress.statement);

		progress.last_activity = now;
		report_activity(activity);
		pfree(activity);
	}
	if (TimestampDifferenceExceeds(progress.last_notice, now, NOTICE_INTERVAL_MS))
	{
		progress.last_notice = now;
		ereport(NOTICE, errmsg("mtsmine: %s, %d%%", stage, percent), errhidecontext(true));
	}
}

/* SQL_ASCII gives no meaning to bytes above 127, so they pass as they are. */
static int
model_encoding(void)
{
	return GetDatabaseEncoding() == PG_SQL_ASCII ? PG_SQL_ASCII : PG_UTF8;
}

const char *
host_text_to_utf8(const char *text)
{
	return pg_server_to_any(text, (int) strlen(text), model_encoding());
}

char *
host_text_from_utf8(char *text, int32_t length)
{
	if (!pg_verify_mbstr(model_encoding(), text, length, true))
		return NULL;
	return pg_any_to_server(text, length, model_encoding());
}

int32_t
host_thread_limit(void)
{
	static long n_cores;

	if (n_cores == 0)
		n_cores = sysconf(_SC_NPROCESSORS_ONLN);

	const int wanted = thread_setting > 0 ? thread_setting : max_parallel_maintenance_workers + 1;

	return (int32_t) Max(Min(wanted, n_cores), 1);
}
