/*
 * search.c
 *	  Slides a query along a series and gives the distance at each position.
 *
 * A distance follows from a window's statistics and its product with the centred query.  The
 * series is taken in blocks that stay in cache.  Products are summed directly for a short query,
 * and by FFT for a long one, in pieces if it is too long for one transform.
 *
 * The rounding error of a product grows with the norm of its whole block, which a spike can make
 * huge.  So each distance carries a bound on its error, and the few that are in doubt are measured
 * again from their own values.
 */
#include "search/search.h"

#include <math.h>
#include <string.h>

#include "base/fft.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "search/moments.h"
#include "search/search_kernels.h"
#include "search/subsequences.h"

/* The windows in a block of direct products; its arrays together fit the first-level cache. */
#define DIRECT_BLOCK 512

/* A transform is at least so many query lengths, since one length of each is wasted. */
#define FFT_LENGTHS 4
#define MIN_FFT_SIZE 1024

/* From this length, direct products are checked for a cancel every few positions. */
#define LONG_QUERY 65536

/* The last window whose distance was in doubt. */
typedef struct Doubt
{
	int64_t position; /* -1 if there has been none */
	int64_t period;   /* it equals the window so many steps before; or 0 */
	double distance;
} Doubt;

struct Search
{
	Series query;
	bool znorm;
	bool whole;  /* the query has no missing value and no gap */
	double unit; /* what errors are measured against, at most 1 */
	int64_t crossover;
	QueryChannel *channels;

	int64_t capacity; /* the most windows in a block */
	int64_t fft_size; /* 0 if all products are direct */
	int64_t piece;    /* the steps of the query in one transform */
	SearchBlock block;
	double *centred;
	double *spectrum;
	double *spectrum_sums;

	/* The series at hand, and for each channel of the query its counterpart and that one's gain. */
	const Series *series;
	int32_t *counterparts;
	double *gains;
	Gaps gaps;
	Doubt doubt;
};

static bool
uses_fft(const Search *search, int64_t n_windows)
{
	return LESSER(search->query.length, n_windows) >= search->crossover;
}

/* The size of transform for a series, or 0 for none. */
static int64_t
fft_size_for(const Search *search, int64_t series_length)
{
	const int64_t length = search->query.length;
	const int64_t wanted = LESSER(GREATER(FFT_LENGTHS * length, MIN_FFT_SIZE), series_length);
	int64_t size = MAX_LANES;

	if (!uses_fft(search, series_length - length + 1))
		return 0;
	while (size < LESSER(wanted, MAX_FFT_SIZE))
		size *= 2;
	return size;
}

bool
search_suits(const Search *search, int64_t series_length)
{
	return fft_size_for(search, series_length) <= search->fft_size &&
	       LESSER(series_length - search->query.length + 1, DIRECT_BLOCK) <=
	           (search->fft_size > 0 ? DIRECT_BLOCK : 2 * search->capacity);
}

static void
lay_out(Search *search, Arena *arena)
{
	const int64_t length = search->query.length;
	const int64_t n_windows = GREATER(search->capacity, search->fft_size) + SEARCH_PADDING;
	const int64_t n_values = search->capacity + length + search->fft_size + SEARCH_PADDING;
	const int64_t n_bins = search->fft_size > 0 ? spectrum_size(search->fft_size) : 0;
	SearchBlock *block = &search->block;

	block->length = length;
	block->values = ARENA_ARRAY(arena, n_values, double);
	block->offsets = ARENA_ARRAY(arena, n_windows, double);
	block->energies = ARENA_ARRAY(arena, n_windows, double);
	block->products = ARENA_ARRAY(arena, n_windows, double);
	block->squares = ARENA_ARRAY(arena, n_windows, double);
	block->errors = ARENA_ARRAY(arena, n_windows, double);
	search->centred = ARENA_ARRAY(arena, n_values, double);
	search->spectrum = ARENA_ARRAY(arena, n_bins, double);
	search->spectrum_sums = ARENA_ARRAY(arena, n_bins, double);
	search->counterparts = ARENA_ARRAY(arena, search->query.channels.count, int32_t);
	search->gains = ARENA_ARRAY(arena, search->query.channels.count, double);
}

/* The spectra are scaled so that the inverse transform needs no scaling. */
static void
transform_pattern(const Search *search, QueryChannel *channel)
{
	const int64_t length = search->query.length;
	const int64_t size = search->fft_size;
	double *spectrum = channel->spectra =
	    NEW_ALIGNED(ceil_div(length, search->piece) * spectrum_size(size), double);

	for (int64_t done = 0; done < length; done += search->piece, spectrum += spectrum_size(size))
	{
		check_cancel();
		memset(search->centred, 0, size * sizeof(double));
		for (int64_t k = 0; k < LESSER(search->piece, length - done); k++)
			search->centred[k] = channel->pattern[done + k] / (double) size;
		fft_forward(size, search->centred, spectrum);
	}
}

static void
prepare_channel(const Search *search, int32_t c, QueryChannel *channel)
{
	const int64_t length = search->query.length;
	double *values = channel->values = NEW_ARRAY(2 * length, double);
	double gain = 1;

	read_subsequence(&search->query, c, 0, length, channel_gain(&search->query, c, search->znorm),
	                 values);
	moment_kernels()->slide(values, 1, length, &channel->offset, &channel->energy);
	check_cancel();
	if (search->znorm && channel->energy > 0)
	{
		gain = 1 / sqrt(channel->energy);
		channel->energy = 1;
	}
	channel->pattern = values + length;
	for (int64_t k = 0; k < length; k++)
	{
		check_cancel_at(k);
		channel->pattern[k] = (values[k] - values[0] - channel->offset) * gain;
	}
	if (search->fft_size > 0)
		transform_pattern(search, channel);
}

Search *
search_prepare(const Series *query, bool znorm, int64_t series_length, int64_t crossover)
{
	Search *search = NEW(Search);
	const int64_t length = query->length;
	Arena arena = {0};
	double energy = 0;

	*search = (Search){.query = *query, .znorm = znorm, .crossover = crossover};
	search->fft_size = fft_size_for(search, series_length);
	search->piece = search->fft_size < MAX_FFT_SIZE ? length : LESSER(length, MAX_FFT_SIZE / 2);
	search->capacity = search->fft_size > 0 ? search->fft_size - search->piece + 1
	                                        : LESSER(series_length - length + 1, DIRECT_BLOCK);
	lay_out(search, &arena);
	arena = (Arena){.base = mem_alloc_aligned(arena.used, 1)};
	lay_out(search, &arena);

	search->channels = NEW_ARRAY(query->channels.count, QueryChannel);
	for (int32_t c = 0; c < query->channels.count; c++)
	{
		prepare_channel(search, c, &search->channels[c]);
		energy += search->channels[c].energy;
	}
	search->whole = !isnan(energy) && series_gaps(query).count == 0;
	search->unit = znorm ? 1 : fmin(sqrt(energy / (double) length), 1);
	return search;
}

void
search_require_whole_query(const Search *search)
{
	const Series *query = &search->query;

	if (search->whole)
		return;
	for (int32_t c = 0; c < query->channels.count; c++)
		for (int64_t step = 0; isnan(search->channels[c].energy) && step < query->length; step++)
			if (isnan(series_value(query, c, step)))
				raise_error(ERROR_DATA, "Cut the query from a stretch that has all its values.",
				            "the query has a missing value at step %lld of channel %s",
				            (long long) step + 1, channel_label(&query->channels, c));
	raise_error(ERROR_DATA, "Cut the query from a stretch without a gap.",
	            "the query has a gap before step %lld",
	            (long long) series_gaps(query).steps[0] + 1);
}

static void
open_series(Search *search, const Series *series)
{
	search->series = series;
	match_channels(&search->query.channels, &series->channels, search->counterparts);
	for (int32_t c = 0; c < series->channels.count; c++)
		search->gains[c] = channel_gain(series, search->counterparts[c], search->znorm);
	search->gaps = series_gaps(series);
	search->doubt = (Doubt){.position = -1};
}

/* Reads count windows from the step first, in the counterpart of the query's channel c. */
static void
read_windows(const Search *search, int32_t c, int64_t first, int64_t count)
{
	check_cancel();
	read_subsequence(search->series, search->counterparts[c], first,
	                 count + search->query.length - 1, search->gains[c], search->block.values);
}

/* These two fill the block's products, and return the norm that bounds their error. */
static double
correlate_directly(const Search *search, const QueryChannel *channel)
{
	const SearchKernels *kernels = search_kernels();
	const SearchBlock *block = &search->block;
	const double norm =
	    kernels->centre(block->values, block->count + block->length - 1, search->centred);
	const int64_t stride = block->length < LONG_QUERY ? block->count : MAX_LANES;

	for (int64_t i = 0; i < block->count; i += stride)
	{
		check_cancel();
		kernels->correlate(search->centred + i, LESSER(stride, block->count - i), channel->pattern,
		                   block->length, block->products + i);
	}
	return norm;
}

static double
correlate_by_fft(const Search *search, const QueryChannel *channel)
{
	const SearchKernels *kernels = search_kernels();
	const SearchBlock *block = &search->block;
	const int64_t size = search->fft_size;
	const int64_t n_values = block->count + block->length - 1;
	const double norm = kernels->centre(block->values, n_values, search->centred);
	const double *pattern = channel->spectra;

	memset(search->centred + n_values, 0,
	       ((block->length - 1) / search->piece * search->piece + size - n_values) *
	           sizeof(double));
	for (int64_t done = 0; done < block->length; done += search->piece)
	{
		check_cancel();
		fft_forward(size, search->centred + done, search->spectrum);
		kernels->multiply(search->spectrum, pattern, spectrum_size(size), done > 0,
		                  search->spectrum_sums);
		pattern += spectrum_size(size);
	}
	fft_inverse(size, search->spectrum_sums, block->products);
	return norm;
}

/* The distance at one position, from its own values.  It leaves the block's distances alone. */
static double
exact_distance(const Search *search, int64_t position)
{
	double sum = 0;

	for (int32_t c = 0; c < search->query.channels.count; c++)
	{
		read_windows(search, c, position, 1);
		sum += moment_kernels()->squared_distance(search->channels[c].values, search->block.values,
		                                          search->query.length, search->znorm);
	}
	return sqrt(sum);
}

static bool
stretches_are_equal(const Series *series, int64_t a, int64_t b, int64_t count)
{
	const size_t size = value_size(series->narrow);
	const char *values = series->values;

	for (int32_t c = 0; c < series->channels.count; c++, values += series->stride * size)
		if (memcmp(values + a * size, values + b * size, count * size) != 0)
			return false;
	return true;
}

/*
 * In a periodic series, every repeat of the query may be in doubt.  Each is a copy of the one
 * before, which can be seen from its last period alone.
 */
static double
resolve_doubt(Search *search, int64_t position)
{
	const Doubt last = search->doubt;
	const int64_t length = search->query.length;
	const int64_t period = position - last.position;
	const int64_t seen = period == last.period ? GREATER(length - period, 0) : 0;

	if (last.position >= 0 &&
	    stretches_are_equal(search->series, last.position + seen, position + seen, length - seen))
		search->doubt = (Doubt){position, period, last.distance};
	else
		search->doubt = (Doubt){position, 0, exact_distance(search, position)};
	return search->doubt.distance;
}

/* Leaves the distances from the position first in block.squares.  Returns whether any is NaN. */
static bool
search_block(Search *search, int64_t first)
{
	const SearchKernels *kernels = search_kernels();
	SearchBlock *block = &search->block;
	bool any_missing = false;

	block->count = LESSER(search->capacity, search->series->length - block->length + 1 - first);
	for (int32_t c = 0; c < search->query.channels.count; c++)
	{
		const QueryChannel *channel = &search->channels[c];

		read_windows(search, c, first, block->count);
		moment_kernels()->slide(block->values, block->count, block->length, block->offsets,
		                        block->energies);

		const double norm = search->fft_size > 0 && uses_fft(search, block->count)
		                        ? correlate_by_fft(search, channel)
		                        : correlate_directly(search, channel);

		kernels->measure(block, channel, norm, search->znorm, c > 0);
	}
	blank_gaps(&search->gaps, first, block->count, block->length, block->squares);
	if (kernels->settle(block, search->unit))
		return false;
	for (int64_t i = 0; i < block->count; i++)
	{
		if (block->squares[i] < 0)
			block->squares[i] = resolve_doubt(search, first + i);
		any_missing |= isnan(block->squares[i]);
	}
	return any_missing;
}

bool
search_profile(Search *search, const Series *series, double *distances)
{
	const SearchBlock *block = &search->block;
	bool any_missing = false;

	open_series(search, series);
	for (int64_t first = 0; first + block->length <= series->length; first += block->count)
	{
		any_missing |= search_block(search, first);
		memcpy(distances + first, block->squares, block->count * sizeof(double));
	}
	return any_missing;
}

double
search_nearest(Search *search, const Series *series)
{
	const SearchBlock *block = &search->block;
	double least = INFINITY;
	int64_t nearest = -1;

	open_series(search, series);
	if (!search->whole)
		return NAN;
	if (series->length == block->length)
		return search->gaps.count > 0 ? NAN : exact_distance(search, 0);
	for (int64_t first = 0; first + block->length <= series->length; first += block->count)
	{
		search_block(search, first);
		for (int64_t i = 0; i < block->count; i++)
			if (block->squares[i] < least)
			{
				least = block->squares[i];
				nearest = first + i;
			}
	}
	return nearest < 0 ? NAN : exact_distance(search, nearest);
}
