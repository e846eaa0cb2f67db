/*
 * module.c
 *	  Loads the library and defines its settings.
 */
#include "postgres.h"

#include <limits.h>

#include "fmgr.h"
#include "utils/guc.h"

#include "base/simd.h"
#include "pg/common/host.h"

#ifndef GUC_ALLOW_IN_PARALLEL
#error "mtsmine needs a newer minor release of this version of PostgreSQL"
#endif

PG_MODULE_MAGIC;

#define SIMD_AUTO (-1)

static int simd_setting = SIMD_AUTO;

static const struct config_enum_entry simd_choices[] = {
    {"auto", SIMD_AUTO, false}, {"baseline", SIMD_BASELINE, false},
    {"avx2", SIMD_AVX2, false}, {"avx512", SIMD_AVX512, false},
    {NULL, 0, false},
};

int pushdown_setting = PUSHDOWN_AUTO;

static const struct config_enum_entry pushdown_choices[] = {
    {"auto", PUSHDOWN_AUTO, false},
    {"off", PUSHDOWN_OFF, false},
    {"always", PUSHDOWN_ALWAYS, false},
    {NULL, 0, false},
};

static bool
check_simd(int *level, void **extra, GucSource source) /* NOLINT(readability-non-const-parameter) */
{
	if (*level <= (int) simd_best_level())
		return true;
	GUC_check_errdetail("The widest level that this CPU has is \"%s\".",
	                    simd_choices[simd_best_level() + 1].name);
	return false;
}

static void
assign_simd(int level, void *extra)
{
	simd_level = level == SIMD_AUTO ? simd_best_level() : (SimdLevel) level;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
PGDLLEXPORT void _PG_init(void);

/*
 * The library may first load in the middle of a parallel query.  Without GUC_ALLOW_IN_PARALLEL, the
 * server would then refuse the values that were configured, and leave the defaults.
 */
void
_PG_init(void)
{
	DefineCustomEnumVariable("mtsmine.simd", "The vector instructions that mtsmine uses.", NULL,
	                         &simd_setting, SIMD_AUTO, simd_choices, PGC_SUSET,
	                         GUC_ALLOW_IN_PARALLEL, check_simd, assign_simd, NULL);
	DefineCustomIntVariable("mtsmine.threads", "The most threads that one fit or join uses.",
	                        "0 means max_parallel_maintenance_workers + 1.", &thread_setting, 0, 0,
	                        1024, PGC_USERSET, GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);
	DefineCustomIntVariable("mtsmine.fit_memory",
	                        "The most memory that the fits of one statement use.", NULL,
	                        &fit_memory_kb, 1024 * 1024, 64, MAX_KILOBYTES, PGC_SUSET,
	                        GUC_UNIT_KB | GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);
	DefineCustomEnumVariable("mtsmine.pushdown",
	                         "Whether a table of readings is worked on where each key's rows are.",
	                         NULL, &pushdown_setting, PUSHDOWN_AUTO, pushdown_choices, PGC_USERSET,
	                         GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);
	MarkGUCPrefixReserved("mtsmine");
}
