/*
 * warped.c
 *	  The best matches of a query under dynamic time warping, without measuring most windows.
 *
 * The starts of the windows are cut into blocks so long that one match overlaps windows of at most
 * two.  The first k - 1 matches then leave the best window of one of any 2k - 1 blocks alone, so no
 * match is farther than the worst of those.  That limit lets lower bounds rule out nearly every
 * window.  It is tight from the outset, because each block is first sampled at its best Euclidean
 * match, and the most promising blocks are searched first.
 */
#include "search/warped.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "search/envelope.h"
#include "search/moments.h"
#include "search/picker.h"
#include "search/subsequences.h"

/* Shorter blocks would spend their time on starting loops. */
#define MIN_BLOCK_STARTS 256

/* The limit is raised by this much, far more than two ways to sum a distance can differ by. */
#define LIMIT_SLACK 1e-9

typedef struct WarpedSearch
{
	const Series *query;
	const EvenGrid *grid;
	double warp;
	int32_t *counterparts; /* for each channel of the query, that of the series */
	double *gains;

	int32_t n_lengths;
	DtwEnvelope envelopes[2 * WARP_SPEEDS + 1]; /* from the shortest windows to the longest */
	int64_t block_starts;
	DtwBlock block;

	/* For each start, the best of its windows.  The square is NaN if none is within the limit. */
	int64_t n_starts;
	double *squares;
	int32_t *lengths;
	double limit; /* on a squared distance */
} WarpedSearch;

typedef struct BlockSample
{
	int64_t first;
	double distance; /* of one of the block's windows, or infinite */
} BlockSample;

static void
prepare_query(WarpedSearch *search)
{
	const Series *query = search->query;
	const Series *series = &search->grid->series;
	DtwBlock *block = &search->block;
	int64_t previous = MIN_SUBSEQUENCE - 1;

	search->counterparts = NEW_ARRAY(block->n_channels, int32_t);
	search->gains = NEW_ARRAY(block->n_channels, double);
	block->query = NEW_ARRAY(block->n_channels * query->length, double);
	match_channels(&query->channels, &series->channels, search->counterparts);
	for (int32_t c = 0; c < block->n_channels; c++)
	{
		search->gains[c] = channel_gain(series, search->counterparts[c], block->znorm);
		read_whole_channel(query, c, block->znorm, block->query + c * query->length);
	}
	for (int speed = -WARP_SPEEDS; speed <= WARP_SPEEDS; speed++)
	{
		const int64_t length =
		    llround((double) query->length * pow(1 + search->warp, (double) speed / WARP_SPEEDS));

		if (length > previous && length <= series->length)
		{
			search->envelopes[search->n_lengths++].length = previous = length;
			block->run_length =
			    GREATER(block->run_length, dtw_run_length(query->length, length, search->warp));
		}
	}
	for (int32_t i = 0; i < search->n_lengths; i++)
		search->envelopes[i] = dtw_envelope(block, search->envelopes[i].length, search->warp);
}

static void
allocate_work(WarpedSearch *search)
{
	const int64_t longest = search->envelopes[search->n_lengths - 1].length;
	DtwBlock *block = &search->block;

	search->block_starts =
	    round_up(GREATER(2 * longest, MIN_BLOCK_STARTS / block->n_channels), MAX_LANES);
	block->stride = round_up(search->block_starts + longest + INT64_C(2) * MAX_LANES, MAX_LANES);
	block->values = NEW_ALIGNED(block->n_channels * block->stride, double);
	block->offsets = NEW_ALIGNED(block->n_channels * block->stride, double);
	block->scales = NEW_ALIGNED(block->n_channels * block->stride, double);
	block->lows = NEW_ALIGNED(block->n_channels * block->stride, double);
	block->highs = NEW_ALIGNED(block->n_channels * block->stride, double);
	block->row_bounds = NEW_ALIGNED(block->n_channels * (longest + 2) * MAX_LANES, double);
	block->column_bounds = NEW_ALIGNED(block->n_channels * (longest + 2) * MAX_LANES, double);
	block->row = NEW_ALIGNED((longest + 2) * MAX_LANES, double);
	block->costs = NEW_ALIGNED((longest + 2) * MAX_LANES, double);

	search->n_starts = search->grid->series.length - search->envelopes[0].length + 1;
	search->squares = NEW_ZEROS(search->n_starts + MAX_LANES, double);
	search->lengths = NEW_ARRAY(search->n_starts, int32_t);
}

/*
 * Finds the best window at each of count starts, among those that lie before the step end.  Returns
 * the least distance, or infinity.
 */
static double
search_starts(const WarpedSearch *search, int64_t first, int64_t count, int64_t end)
{
	const DtwBlock *block = &search->block;
	const int64_t n_values =
	    LESSER(count + search->envelopes[search->n_lengths - 1].length - 1, end - first);
	double *squares = search->squares + first;
	double least = INFINITY;

	for (int32_t c = 0; c < block->n_channels; c++)
		read_subsequence(&search->grid->series, search->counterparts[c], first, n_values,
		                 search->gains[c], block->values + c * block->stride);
	dtw_kernels()->bound_runs(block);
	for (int64_t i = 0; i < count; i++)
		squares[i] = NAN;
	for (int32_t i = 0; i < search->n_lengths && search->envelopes[i].length <= n_values; i++)
	{
		const int64_t length = search->envelopes[i].length;
		const int64_t n_windows = LESSER(count, n_values - length + 1);

		check_cancel();
		for (int64_t at = 0; at < block->n_channels * block->stride; at += block->stride)
			moment_kernels()->slide(block->values + at, n_windows, length, block->offsets + at,
			                        block->scales + at);
		blank_gaps(search->grid, first, n_windows, length, block->scales);
		dtw_kernels()->warp_windows(block, &search->envelopes[i], n_windows, search->limit, squares,
		                            search->lengths + first);
	}
	for (int64_t i = 0; i < count; i++)
		least = LESSER(squares[i], least);
	return sqrt(least);
}

static double
window_distance(const WarpedSearch *search, int64_t first, int64_t length)
{
	const Series window = series_slice(&search->grid->series, first, length);

	return dtw_distance(search->query, &window, search->warp, search->block.znorm);
}

static int
compare_samples(const void *a, const void *b)
{
	const BlockSample *x = a;
	const BlockSample *y = b;

	return (x->distance > y->distance) - (x->distance < y->distance);
}

/* Samples each block, and sorts them.  Counts in picks the windows of the query's own length. */
static BlockSample *
sample_blocks(const WarpedSearch *search, Search *euclidean, int64_t n_blocks, Picks *picks)
{
	BlockSample *samples = NEW_ARRAY(n_blocks, BlockSample);
	double *distances = search->squares;

	search_profile(euclidean, search->grid, distances);
	for (int64_t b = 0; b < n_blocks; b++)
	{
		const int64_t first = b * search->block_starts;
		double least = INFINITY;
		int64_t nearest = -1;

		check_cancel();
		for (int64_t i = first; i < LESSER(first + search->block_starts, picks->n_windows); i++)
		{
			picks->n_compared += !isnan(distances[i]);
			if (distances[i] < least)
			{
				least = distances[i];
				nearest = i;
			}
		}
		samples[b] = (BlockSample){
		    first, nearest < 0 ? INFINITY : window_distance(search, nearest, picks->length)};
	}
	qsort(samples, n_blocks, sizeof(BlockSample), compare_samples);
	return samples;
}

/* Searches every block, under a limit that falls but never rules out one of the k matches. */
static void
search_blocks(WarpedSearch *search, const BlockSample *samples, int64_t n_blocks, int64_t k)
{
	const int64_t n_bounds = LESSER(2 * k - 1, n_blocks + 1);
	double *bounds = NEW_ARRAY(n_bounds, double);

	/* The least distance known in each of the best blocks.  A picker passes over infinity. */
	for (int64_t b = 0; b < n_bounds; b++)
		bounds[b] = b < n_blocks ? fmin(samples[b].distance, DBL_MAX) : DBL_MAX;

	Picker worst = picker_start(bounds, n_bounds, 1, true);

	for (int64_t b = 0; b < n_blocks; b++)
	{
		const int64_t first = samples[b].first;
		const int64_t slot = b < n_bounds ? b : picker_best(&worst);
		const double limit =
		    bounds[picker_best(&worst)] * (1 + LIMIT_SLACK) + search->block.znorm * LIMIT_SLACK;

		search->limit = limit * limit + DBL_MIN;
		bounds[slot] =
		    fmin(bounds[slot], search_starts(search, first,
		                                     LESSER(search->block_starts, search->n_starts - first),
		                                     search->grid->series.length));
		picker_update(&worst, slot);
	}
}

/* Where a start's best window runs into an earlier match, its shorter windows get their turn. */
static void
pick_matches(const WarpedSearch *search, int64_t k, Picks *picks)
{
	Picker picker =
	    picker_start(search->squares, search->n_starts, search->envelopes[0].length, false);
	char *taken = NEW_ZEROS(search->grid->series.length, char);
	int64_t first;

	picks->items = NEW_ARRAY(k, Pick);
	while (picks->count < k && (first = picker_best(&picker)) >= 0)
	{
		const int64_t length = search->lengths[first];
		const char *overlap = memchr(taken + first, true, length);

		check_cancel();
		if (overlap != NULL)
		{
			search_starts(search, first, 1, overlap - taken);
			picker_update(&picker, first);
			continue;
		}
		picks->items[picks->count++] = (Pick){.window = first,
		                                      .length = length,
		                                      .neighbour = -1,
		                                      .distance = window_distance(search, first, length)};
		memset(taken + first, true, length);
		picker_exclude(&picker, first);
	}
}

Picks
find_warped_matches(Search *euclidean, const Series *query, const EvenGrid *grid, int64_t k,
                    double warp, bool znorm)
{
	WarpedSearch search = {.query = query,
	                       .grid = grid,
	                       .warp = warp,
	                       .block = {.n_channels = query->channels.count,
	                                 .query_length = query->length,
	                                 .znorm = znorm}};
	Picks picks = {.length = query->length, .n_windows = grid->series.length - query->length + 1};

	if (query->length > MAX_WARPED_STEPS ||
	    query->length * query->channels.count > MAX_WARPED_VALUES)
		raise_error(ERROR_LIMIT, "Use a longer step or fewer channels; see mts_resample().",
		            "with warp, a query may have at most %d steps and %d values, not %lld and %lld",
		            MAX_WARPED_STEPS, MAX_WARPED_VALUES, (long long) query->length,
		            (long long) query->length * query->channels.count);
	prepare_query(&search);
	allocate_work(&search);

	const int64_t n_blocks = ceil_div(search.n_starts, search.block_starts);
	const int64_t most = LESSER(k, grid->series.length / search.envelopes[0].length);

	if (most > 0)
	{
		search_blocks(&search, sample_blocks(&search, euclidean, n_blocks, &picks), n_blocks, most);
		pick_matches(&search, most, &picks);
	}
	else
		picks.n_compared = picks.n_windows; /* none was wanted, so none is reported as left out */
	return picks;
}
