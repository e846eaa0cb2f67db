/*
 * dtw.c
 *	  The distance between two series when either may run ahead of the other.
 *
 * With cost(i, j) the squared difference of two steps, summed over the channels,
 *
 *		D(i, j) = cost(i, j) + min(D(i - 1, j), D(i, j - 1), D(i - 1, j - 1)).
 *
 * Each cell is computed just so, which gives the same bits at every SIMD level.
 */
#include "search/dtw.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "search/dtw_kernels.h"
#include "search/subsequences.h"

void
dtw_check_warp(double warp)
{
	if (!(warp >= 0 && warp <= 1))
		raise_error(ERROR_PARAMETER, "It is a share of the length: 0.1 allows a tenth.",
		            "warp must be from 0 to 1, not %g", warp);
}

DtwBand
dtw_band(int64_t a_length, int64_t b_length, double warp)
{
	const int64_t longer = GREATER(a_length, b_length);

	return (DtwBand){longer, LESSER(a_length, b_length), llround(warp * (double) longer)};
}

static void
check_band_size(const DtwBand *band, int32_t n_channels)
{
	const double cells =
	    (double) band->longer * (double) LESSER(2 * band->radius + 1, band->shorter) * n_channels;

	if (cells > MAX_DTW_CELLS)
		raise_error(ERROR_LIMIT, "Use a smaller warp, or a longer step; see mts_resample().",
		            "warping may compare at most %.0e pairs of values, not %.2g", MAX_DTW_CELLS,
		            cells);
}

static void
reverse_values(double *values, int64_t count)
{
	for (int64_t i = 0, j = count - 1; i < j; i++, j--)
	{
		const double value = values[i];

		values[i] = values[j];
		values[j] = value;
	}
}

/* Returns false if a value is missing. */
static bool
read_pair(const Series *longer, const Series *shorter, const int32_t *counterparts, bool znorm,
          const DtwPair *pair)
{
	for (int32_t c = 0; c < pair->n_channels; c++)
	{
		double *reversed = pair->reversed + c * shorter->length;

		if (!read_whole_channel(longer, c, znorm, pair->longer + c * longer->length) ||
		    !read_whole_channel(shorter, counterparts[c], znorm, reversed))
			return false;
		reverse_values(reversed, shorter->length);
	}
	return true;
}

/*
 * With each step of the longer series, the band's centre moves on by 1 + slope antidiagonals, give
 * or take its rounding.  An antidiagonal has the steps whose centres are within the radius of it.
 */
static int64_t
widest_antidiagonal(const DtwBand *band)
{
	const int64_t n_spanned = 2 * band->radius + 1;

	return LESSER(band->shorter,
	              n_spanned * (band->longer - 1) / GREATER(band->longer + band->shorter - 2, 1) +
	                  1);
}

static void
lay_out_pair(DtwPair *pair, Arena *arena)
{
	pair->longer = ARENA_ARRAY(arena, pair->n_channels * pair->band.longer + DTW_PADDING, double);
	pair->reversed =
	    ARENA_ARRAY(arena, pair->n_channels * pair->band.shorter + DTW_PADDING, double);
	pair->cells = ARENA_ARRAY(arena, dtw_pair_room(pair), double);
	pair->corners = ARENA_ARRAY(arena, dtw_pair_room(pair), double);
}

double
dtw_distance(const Series *a, const Series *b, double warp, bool znorm)
{
	const Series *longer = a->length >= b->length ? a : b;
	const Series *shorter = longer == a ? b : a;
	DtwPair pair = {.band = dtw_band(a->length, b->length, warp), .n_channels = a->channels.count};
	MemoryScope *scope = scope_enter();
	int32_t *counterparts = NEW_ARRAY(longer->channels.count, int32_t);
	Arena arena = {0};
	double squares = NAN;

	match_channels(&longer->channels, &shorter->channels, counterparts);
	check_whole_size(longer);
	check_band_size(&pair.band, pair.n_channels);
	pair.width = widest_antidiagonal(&pair.band);
	lay_out_pair(&pair, &arena);
	arena = (Arena){.base = mem_alloc_aligned(arena.used, 1)};
	lay_out_pair(&pair, &arena);
	if (shorter->length > 0 && read_pair(longer, shorter, counterparts, znorm, &pair))
		squares = dtw_kernels()->warp_pair(&pair);
	scope_leave(scope);
	return sqrt(squares);
}
