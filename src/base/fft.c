/*
 * fft.c
 *	  The only caller of FFTW.  Plans are made on first use.  Those for powers of two are all kept,
 *	  and of the others the latest few.
 */
#include "base/fft.h"

#include <fftw3.h>

#include "base/memory.h"

#define N_RECENT_SIZES 16

typedef enum Direction
{
	FORWARD,
	INVERSE,
	N_DIRECTIONS
} Direction;

typedef struct CachedPlan
{
	int64_t size;
	fftw_plan plan;
} CachedPlan;

typedef struct PlanCache
{
	CachedPlan powers_of_two[MAX_SMOOTH_FFT_ORDER + 1];
	CachedPlan recent[N_RECENT_SIZES];
	int32_t oldest;
} PlanCache;

/* FFTW_ESTIMATE leaves the arrays alone while it plans, and always picks the same algorithm. */
static const unsigned plan_flags[N_FFT_MODES] = {
    [FFT_FAST] = FFTW_ESTIMATE, [FFT_REPRODUCIBLE] = FFTW_ESTIMATE | FFTW_NO_SIMD};

bool
fft_takes_size(int64_t size)
{
	if (size <= MAX_FFT_SIZE)
		return true;
	if (size > INT64_C(1) << MAX_SMOOTH_FFT_ORDER)
		return false;
	for (int64_t factor = 2; factor <= 7; factor++)
		while (size % factor == 0)
			size /= factor;
	return size == 1;
}

/*
 * FFTW ends the process if it cannot allocate, and it allocates less than this.  It does so to
 * plan, and also to run a plan whose size is odd, has a large prime factor, or is very large.
 */
static void
require_room_for_fftw(int64_t size)
{
	require_system_room(((size_t) 4 << 20) + (is_power_of_two(size) ? 32 : 256) * size,
	                    "a plan of FFTW");
}

/* The entry of that size, or else the one to replace. */
static CachedPlan *
cache_entry(PlanCache *cache, int64_t size)
{
	if (is_power_of_two(size))
		return &cache->powers_of_two[__builtin_ctzll(size)];
	for (int32_t i = 0; i < N_RECENT_SIZES; i++)
		if (cache->recent[i].size == size)
			return &cache->recent[i];
	cache->oldest = (cache->oldest + 1) % N_RECENT_SIZES;
	return &cache->recent[cache->oldest];
}

static fftw_plan
plan_for(FftMode mode, Direction direction, int64_t size, double *values, fftw_complex *bins)
{
	static PlanCache caches[N_FFT_MODES][N_DIRECTIONS];

	ASSERT(size >= 1 && fft_takes_size(size));

	CachedPlan *entry = cache_entry(&caches[mode][direction], size);

	if (entry->size == size)
		return entry->plan;
	require_room_for_fftw(size);

	fftw_plan plan = direction == FORWARD
	                     ? fftw_plan_dft_r2c_1d((int) size, values, bins, plan_flags[mode])
	                     : fftw_plan_dft_c2r_1d((int) size, bins, values, plan_flags[mode]);

	if (plan == NULL)
		raise_error(ERROR_LIBRARY, "Check the installation of FFTW.",
		            "FFTW cannot plan a transform of %lld values", (long long) size);
	if (entry->plan != NULL)
		fftw_destroy_plan(entry->plan);
	*entry = (CachedPlan){size, plan};
	return plan;
}

FftWork
fft_work_create(int64_t size)
{
	const FftWork work = {NEW_SCRATCH(size, double), NEW_SCRATCH(spectrum_size(size), double)};

	if (!is_power_of_two(size) || size > MAX_FFT_SIZE)
		require_room_for_fftw(size);
	return work;
}

void
fft_prepare(FftMode mode, int64_t size)
{
	MemoryScope *scope = scope_enter();
	const FftWork work = fft_work_create(size);

	ASSERT(is_power_of_two(size) && size <= MAX_FFT_SIZE);
	plan_for(mode, FORWARD, size, work.values, (fftw_complex *) work.spectrum);
	plan_for(mode, INVERSE, size, work.values, (fftw_complex *) work.spectrum);
	scope_leave(scope);
}

void
fft_forward(FftMode mode, int64_t size, double *values, double *spectrum)
{
	fftw_complex *bins = (fftw_complex *) spectrum;

	fftw_execute_dft_r2c(plan_for(mode, FORWARD, size, values, bins), values, bins);
}

void
fft_inverse(FftMode mode, int64_t size, double *spectrum, double *values)
{
	fftw_complex *bins = (fftw_complex *) spectrum;

	fftw_execute_dft_c2r(plan_for(mode, INVERSE, size, values, bins), bins, values);
}
