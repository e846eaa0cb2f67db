/*
 * search.c
 *	  Slides a query along a series and gives the distance at each position.
 *
 * A distance follows from a window's statistics and its product with the centred query.  The
 * series is taken in blocks that stay in cache.  Products are summed directly for a short query,
 * and by FFT for a long one, in pieces if it is too long for one transform.
 *
 * The rounding error of a product grows with the norm of its whole block, which a spike can make
 * huge, and it matters most where a distance is near zero.  So each distance carries a bound on its
 * error, and the uncertain ones are measured again: one by one if they are few, and otherwise
 * together, in extended precision and without the values around them.
 *
 * Distances are IMMUTABLE in SQL, so no step here may depend on the SIMD level; see octets.h.
 */
#include "search/search.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "search/moments.h"
#include "search/precise.h"
#include "search/search_kernels.h"
#include "search/subsequences.h"

/* The windows in a block of direct products; its arrays together fit the first-level cache. */
#define DIRECT_BLOCK 512

/* A transform is at least so many query lengths, since one length of each is wasted. */
#define FFT_LENGTHS 4
#define MIN_FFT_SIZE 1024

/* From this length, direct products are checked for a cancel every few positions. */
#define LONG_QUERY 65536

/* Measuring a block in extended precision costs as much as so many transform sizes of values. */
#define PRECISE_COST 32

/* Extended precision is not asked to resolve less than this share of the query's energy. */
#define RESOLUTION 0x1p-53

struct Search
{
	Series query;
	EvenGrid query_grid;
	bool znorm;
	bool whole;    /* the query has no missing value and no gap */
	double unit;   /* what errors are measured against, at most 1 */
	double energy; /* of the query, in the units of a squared distance */
	int64_t crossover;
	QueryChannel *channels;

	int64_t capacity;      /* the most windows in a block */
	Correlator correlator; /* of size 0 if all products are direct */
	SearchBlock block;
	double *centred;

	/* The series at hand, and for each channel of the query its counterpart and that one's gain. */
	const EvenGrid *grid;
	int32_t *counterparts;
	double *gains;
	Precise *precise; /* NULL until this series needs it */
};

/* The size of transform for a query and a series, or 0 for none. */
static int64_t
fft_size_for(int64_t crossover, int64_t length, int64_t series_length)
{
	const int64_t wanted = LESSER(GREATER(FFT_LENGTHS * length, MIN_FFT_SIZE), series_length);
	int64_t size = MAX_LANES;

	if (LESSER(length, series_length - length + 1) < crossover)
		return 0;
	while (size < LESSER(wanted, MAX_FFT_SIZE))
		size *= 2;
	return size;
}

bool
search_suits(const Search *search, int64_t series_length)
{
	return fft_size_for(search->crossover, search->query.length, series_length) <=
	           search->correlator.size &&
	       LESSER(series_length - search->query.length + 1, DIRECT_BLOCK) <=
	           (search->correlator.size > 0 ? DIRECT_BLOCK : 2 * search->capacity);
}

static void
lay_out(Search *search, Arena *arena)
{
	const int64_t length = search->query.length;
	const int64_t n_windows = GREATER(search->capacity, search->correlator.size) + SEARCH_PADDING;
	const int64_t n_values = search->capacity + length + search->correlator.size + SEARCH_PADDING;
	SearchBlock *block = &search->block;

	block->length = length;
	block->values = ARENA_ARRAY(arena, n_values, double);
	block->offsets = ARENA_ARRAY(arena, n_windows, double);
	block->energies = ARENA_ARRAY(arena, n_windows, double);
	block->products = ARENA_ARRAY(arena, n_windows, double);
	block->squares = ARENA_ARRAY(arena, n_windows, double);
	block->errors = ARENA_ARRAY(arena, n_windows, double);
	search->centred = ARENA_ARRAY(arena, n_values, double);
	search->counterparts = ARENA_ARRAY(arena, search->query.channels.count, int32_t);
	search->gains = ARENA_ARRAY(arena, search->query.channels.count, double);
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
	if (search->correlator.size > 0)
	{
		channel->spectra = correlator_new_spectra(&search->correlator);
		correlator_transform(&search->correlator, channel->pattern, channel->spectra);
	}
}

Search *
search_prepare(const EvenGrid *grid, bool znorm, int64_t series_length, FftMode mode,
               int64_t crossover)
{
	Search *search = NEW(Search);
	const Series *query = &grid->series;
	const int64_t length = query->length;
	const int64_t fft_size = fft_size_for(crossover, length, series_length);
	Arena arena = {0};
	double energy = 0;

	*search =
	    (Search){.query = *query, .query_grid = *grid, .znorm = znorm, .crossover = crossover};
	if (fft_size > 0)
		search->correlator = correlator_create(mode, length, fft_size);
	search->capacity = fft_size > 0 ? correlator_capacity(&search->correlator)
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
	search->whole = !isnan(energy) && grid->n_gaps == 0;
	search->energy = znorm ? energy * (double) length : energy;
	search->unit = znorm ? 1 : fmin(sqrt(energy / (double) length), 1);
	return search;
}

void
search_require_whole_query(const Search *search)
{
	const EvenGrid *grid = &search->query_grid;
	const Series *query = &search->query;

	if (search->whole)
		return;
	for (int32_t c = 0; c < query->channels.count; c++)
		for (int64_t step = 0; isnan(search->channels[c].energy) && step < query->length; step++)
			if (isnan(series_value(query, c, step)))
				raise_error(ERROR_DATA, "Cut the query from a stretch that has all its values.",
				            "the query has a missing value at step %lld of channel %s",
				            (long long) grid_source_steps(grid, step, step).first + 1,
				            channel_label(&query->channels, c));
	raise_error(ERROR_DATA, "Cut the query from a stretch without a gap.",
	            "the query has a gap before step %lld",
	            (long long) grid_source_steps(grid, grid->gaps[0], grid->gaps[0]).first + 1);
}

static void
open_series(Search *search, const EvenGrid *grid)
{
	const Series *series = &grid->series;

	ASSERT(series->length >= search->query.length);
	search->grid = grid;
	match_channels(&search->query.channels, &series->channels, search->counterparts);
	for (int32_t c = 0; c < series->channels.count; c++)
		search->gains[c] = channel_gain(series, search->counterparts[c], search->znorm);
	search->precise = NULL;
}

/* Reads count windows from the step first, in the counterpart of the query's channel c. */
static void
read_windows(const Search *search, int32_t c, int64_t first, int64_t count)
{
	check_cancel();
	read_subsequence(&search->grid->series, search->counterparts[c], first,
	                 count + search->query.length - 1, search->gains[c], search->block.values);
}

/* Reads the block's windows in one channel, with their offsets and energies. */
static void
read_block(const Search *search, int32_t c, int64_t first, const SearchBlock *block)
{
	read_windows(search, c, first, block->count);
	moment_kernels()->slide(block->values, block->count, block->length, block->offsets,
	                        block->energies);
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
	const SearchBlock *block = &search->block;
	const double norm =
	    search_kernels()->centre(block->values, block->count + block->length - 1, search->centred);

	correlator_products(&search->correlator, channel->spectra, search->centred, block->count,
	                    block->products);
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

static void resolve_uncertain(Search *search, int64_t first, int64_t count, double *distances);

/*
 * Resolves n_uncertain distances among count windows from the position first.  What extended
 * precision leaves uncertain is much quieter than the rest, so each half is then tried alone.
 */
static void
resolve_run(Search *search, int64_t first, int64_t count, int64_t n_uncertain, double *distances)
{
	SearchBlock run = search->block;

	if (search->correlator.size == 0 ||
	    n_uncertain <= ceil_div(PRECISE_COST * (search->correlator.size + run.length), run.length))
	{
		for (int64_t i = 0; i < count; i++)
			if (distances[i] == UNCERTAIN)
				distances[i] = exact_distance(search, first + i);
		return;
	}
	if (search->precise == NULL)
		search->precise = precise_create(&search->correlator, search->query.channels.count);

	/* The block's squares hold the distances, but its products are no longer needed. */
	run.squares = run.products;
	run.count = count;
	for (int32_t c = 0; c < search->query.channels.count; c++)
	{
		read_block(search, c, first, &run);
		precise_measure(search->precise, &run, &search->channels[c], c, search->znorm);
	}
	search_kernels()->take_roots(&run, search->unit, RESOLUTION * search->energy);
	for (int64_t i = 0; i < count; i++)
		if (distances[i] == UNCERTAIN)
			distances[i] = run.squares[i];
	resolve_uncertain(search, first, count / 2, distances);
	resolve_uncertain(search, first + count / 2, count - count / 2, distances + count / 2);
}

/*
 * Resolves the uncertain ones among count distances, run by run.  The windows that hold a spike or
 * a jump are certain, so ending a run at half a length of certain ones keeps such values out of it.
 */
static void
resolve_uncertain(Search *search, int64_t first, int64_t count, double *distances)
{
	for (int64_t start = 0; start < count; start++)
	{
		int64_t last = start;
		int64_t n_uncertain = 0;

		if (distances[start] != UNCERTAIN)
			continue;
		for (int64_t i = start; i < count && i - last <= search->query.length / 2; i++)
			if (distances[i] == UNCERTAIN)
			{
				last = i;
				n_uncertain++;
			}
		resolve_run(search, first + start, last - start + 1, n_uncertain, distances + start);
		start = last;
	}
}

/* Leaves the distances from the position first in block.squares.  Returns whether any is NaN. */
static bool
search_block(Search *search, int64_t first)
{
	const SearchKernels *kernels = search_kernels();
	SearchBlock *block = &search->block;
	bool any_missing = false;

	block->count =
	    LESSER(search->capacity, search->grid->series.length - block->length + 1 - first);
	for (int32_t c = 0; c < search->query.channels.count; c++)
	{
		const QueryChannel *channel = &search->channels[c];

		read_block(search, c, first, block);

		const double norm = search->correlator.size > 0 && block->count >= search->crossover
		                        ? correlate_by_fft(search, channel)
		                        : correlate_directly(search, channel);

		kernels->measure(block, channel, norm, search->znorm, c > 0);
	}
	blank_gaps(search->grid, first, block->count, block->length, block->squares);
	if (kernels->take_roots(block, search->unit, 0))
		return false;
	resolve_uncertain(search, first, block->count, block->squares);
	for (int64_t i = 0; i < block->count; i++)
		any_missing |= isnan(block->squares[i]);
	return any_missing;
}

bool
search_profile(Search *search, const EvenGrid *grid, double *distances)
{
	const SearchBlock *block = &search->block;
	bool any_missing = false;

	open_series(search, grid);
	for (int64_t first = 0; first + block->length <= grid->series.length; first += block->count)
	{
		any_missing |= search_block(search, first);
		memcpy(distances + first, block->squares, block->count * sizeof(double));
	}
	return any_missing;
}

double
search_nearest(Search *search, const EvenGrid *grid)
{
	const SearchBlock *block = &search->block;
	double least = INFINITY;
	int64_t nearest = -1;

	open_series(search, grid);
	if (!search->whole)
		return NAN;
	if (grid->series.length == block->length)
		return grid->n_gaps > 0 ? NAN : exact_distance(search, 0);
	for (int64_t first = 0; first + block->length <= grid->series.length; first += block->count)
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
