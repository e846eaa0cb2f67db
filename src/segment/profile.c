/*
 * profile.c
 *	  The classification score profile of ClaSP (Ermshaus, Schäfer and Leser, 2023).
 *
 * For a split, each window is labelled left or right, and its nearest neighbours vote on that
 * label.  The score is the share of votes for "left" among the windows on the left, less that among
 * those on the right.  A vote is wrong only while the split lies between the window and its
 * neighbour, so running counts give the whole profile.  Three sizes of window vote together.
 */
#include "segment/profile.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"
#include "segment/neighbour_kernels.h"

/* A window's features are its shape, as the means of some cells, and three statistics. */
#define MAX_CELLS 16
#define N_STATISTICS 3

/* The shape has length 1.  The statistics weigh little, since they drift more than shapes do. */
#define LEVEL_WEIGHT 0.15
#define SPREAD_WEIGHT 0.1f

#define REFERENCES_PER_WINDOW 12

/* Running sums over one channel of the steps at hand. */
typedef struct RunningSums
{
	double values;
	double squares;
	double jumps; /* the squared differences from the step before */
} RunningSums;

typedef struct ProfileWindows
{
	int64_t size;
	int64_t first; /* may be negative: windows are moved to lie within the steps */
	int64_t stride;
} ProfileWindows;

static void
sum_up(const double *values, int64_t length, RunningSums *sums)
{
	sums[0] = (RunningSums){0};
	for (int64_t i = 0; i < length; i++)
	{
		const double x = values[i] - values[0];
		const double jump = i > 0 ? values[i] - values[i - 1] : 0;

		check_cancel_at(i);
		sums[i + 1] =
		    (RunningSums){sums[i].values + x, sums[i].squares + x * x, sums[i].jumps + jump * jump};
	}
}

/*
 * In a clean periodic series, the nearest windows would be those sampled at the same phase, which
 * drifts along the series and would pass for a change.  So each window is read late by a random
 * part of a step.
 */
static inline double
delay_of(int64_t start)
{
	Random random = {(uint64_t) start};

	return random_uniform(&random);
}

/* A member of the running sums, interpolated at that share of the way to the next step. */
#define DELAYED(sums, member, delay)                                                               \
	((sums)[0].member + (delay) * ((sums)[1].member - (sums)[0].member))

/* The mean variance within windows of that size. */
static double
variance_within(const RunningSums *sums, int64_t length, int64_t size)
{
	const int64_t count = length / size;
	double total = 0;

	for (const RunningSums *low = sums; low < sums + count * size; low += size)
	{
		const double mean = (low[size].values - low->values) / (double) size;

		total += (low[size].squares - low->squares) / (double) size - mean * mean;
	}
	return fmax(total / (double) count, 0);
}

/* Writes the features that one channel gives to each window. */
static void
describe_windows(const RunningSums *sums, int64_t length, double floor, ProfileWindows windows,
                 int32_t channel, WindowFeatures *out)
{
	const int32_t n_cells = (int32_t) LESSER(windows.size, MAX_CELLS);
	const double share = 1 / (double) windows.size;
	const double whole_mean = sums[length].values / (double) length;
	const double whole_variance =
	    fmax(sums[length].squares / (double) length - whole_mean * whole_mean, 0) + floor;
	const double gain = 1 / sqrt(whole_variance);
	const int64_t pitch = out->padded;

	/* A level that wanders far beyond what a window spans would tell any two stretches apart. */
	const double steadiness =
	    (variance_within(sums, length, windows.size) + floor) / whole_variance;
	const double level_gain = LEVEL_WEIGHT * sqrt(fmin(steadiness, 1)) * gain;
	int64_t edges[MAX_CELLS + 1];
	double shares[MAX_CELLS];

	for (int32_t cell = 0; cell <= n_cells; cell++)
		edges[cell] = windows.size * cell / n_cells;
	for (int32_t cell = 0; cell < n_cells; cell++)
		shares[cell] = 1 / (double) (edges[cell + 1] - edges[cell]);
	for (int32_t i = 0; i < out->count; i++)
	{
		const int64_t start =
		    CLAMP(windows.first + i * windows.stride, 0, length - windows.size - 1);
		const double delay = delay_of(start);
		const RunningSums *low = sums + start, *high = low + windows.size;
		const double mean = (DELAYED(high, values, delay) - DELAYED(low, values, delay)) * share;
		const double spread =
		    (DELAYED(high, squares, delay) - DELAYED(low, squares, delay)) * share - mean * mean;
		const double variance = GREATER(spread, 0) + floor;
		const double jumps =
		    (DELAYED(high, jumps, delay) - DELAYED(low + 1, jumps, delay)) * share + floor;
		float *features = out->features + pitch * channel * (n_cells + N_STATISTICS) + i;
		double cells[MAX_CELLS];
		double energy = floor * n_cells;

		for (int32_t cell = 0; cell < n_cells; cell++)
		{
			cells[cell] = (DELAYED(low + edges[cell + 1], values, delay) -
			               DELAYED(low + edges[cell], values, delay)) *
			                  shares[cell] -
			              mean;
			energy += cells[cell] * cells[cell];
		}

		const double scale = 1 / sqrt(energy);

		for (int32_t cell = 0; cell < n_cells; cell++)
			features[cell * pitch] = (float) (cells[cell] * scale);
		features += n_cells * pitch;
		features[0] = (float) ((mean - whole_mean) * level_gain);
		features[pitch] = SPREAD_WEIGHT * logf((float) (variance * gain * gain));
		features[2 * pitch] = SPREAD_WEIGHT * logf((float) (jumps / variance));
		out->centres[i] = (float) start + (float) windows.size / 2;
	}
}

/* The padding beyond a whole group keeps the rows of features off the same cache sets. */
static WindowFeatures
allocate_windows(int64_t count, int32_t n_features)
{
	const int32_t padded = (int32_t) round_up(count, QUERY_GROUP) + MAX_LANES;
	float *block = NEW_ZEROS((size_t) padded * (n_features + 1), float);

	return (WindowFeatures){(int32_t) count, padded, block, block + padded};
}

static float *
biases_of(const WindowFeatures *references, int32_t n_features)
{
	float *biases = NEW_ARRAY(references->padded, float);

	for (int32_t i = 0; i < references->padded; i++)
		biases[i] = i < references->count ? 0 : -INFINITY;
	for (int64_t f = 0; f < n_features; f++)
	{
		const float *row = references->features + f * references->padded;

		for (int32_t i = 0; i < references->count; i++)
			biases[i] -= row[i] * row[i] / 2;
	}
	return biases;
}

/*
 * Fills N_NEIGHBOURS columns of the profile's neighbours.  A missing one counts as the first
 * window, which favours neither side.
 */
static void
find_neighbours(const NeighbourSearch *search, int32_t column, ScoreProfile *profile)
{
	for (int32_t first = 0; first < profile->count; first += QUERY_GROUP)
	{
		float centres[N_NEIGHBOURS][QUERY_GROUP];

		check_cancel();
		neighbour_kernels()->search(search, first, centres);
		for (int32_t query = first; query < LESSER(first + QUERY_GROUP, profile->count); query++)
			for (int k = 0; k < N_NEIGHBOURS; k++)
				profile->neighbours[query][column + k] = (int16_t) CLAMP(
				    (int64_t) centres[k][query - first] / profile->stride, 0, profile->count - 1);
	}
}

static void
vote_with_size(const SegmentTrack *track, int64_t first, int64_t length, int64_t size,
               RunningSums *sums, int32_t column, ScoreProfile *profile)
{
	const ProfileWindows queries = {size, (profile->stride - size) / 2, profile->stride};
	const ProfileWindows references = {size, 0, GREATER(size / REFERENCES_PER_WINDOW, 1)};
	NeighbourSearch search = {
	    .n_features = track->n_channels * ((int32_t) LESSER(size, MAX_CELLS) + N_STATISTICS),
	    .block = (int32_t) round_up(ceil_div(size, references.stride), REFERENCE_GROUP),
	    .exclusion = (float) size};

	search.queries = allocate_windows(profile->count, search.n_features);
	search.references =
	    allocate_windows((length - size) / references.stride + 1, search.n_features);
	for (int32_t c = 0; c < track->n_channels; c++)
	{
		check_cancel();
		sum_up(track_channel(track, c) + first, length, sums);
		describe_windows(sums, length, track->floors[c], queries, c, &search.queries);
		describe_windows(sums, length, track->floors[c], references, c, &search.references);
	}

	float *biases = biases_of(&search.references, search.n_features);

	search.biases = biases;
	find_neighbours(&search, column, profile);
	mem_free(biases);
	mem_free(search.queries.centres);
	mem_free(search.references.centres);
}

void
score_profile(const SegmentTrack *track, int64_t first, int64_t end, int64_t window,
              int32_t max_queries, ScoreProfile *profile)
{
	const int64_t length = end - first;
	const int64_t sizes[] = {GREATER(window / 2, 4), window, 2 * window};
	int32_t crossings[2][MAX_QUERIES + 1] = {0};
	RunningSums *sums = NEW_ARRAY(length + 1, RunningSums);
	double wrong[2] = {0};

	ASSERT(max_queries <= MAX_QUERIES && length >= 4 * window);
	profile->stride = GREATER(ceil_div(length, max_queries), window / 8);
	profile->count = (int32_t) (length / profile->stride);
	for (int i = 0; i < COUNT_OF(sizes); i++)
		vote_with_size(track, first, length, sizes[i], sums, i * N_NEIGHBOURS, profile);
	mem_free(sums);

	/* The wrong votes of windows on the left and on the right, as changes from split to split. */
	for (int32_t query = 0; query < profile->count; query++)
		for (int vote = 0; vote < N_VOTES; vote++)
		{
			const int32_t other = profile->neighbours[query][vote];

			crossings[other < query][LESSER(query, other) + 1]++;
			crossings[other < query][GREATER(query, other) + 1]--;
		}
	for (int32_t split = 1; split < profile->count; split++)
	{
		wrong[0] += crossings[0][split];
		wrong[1] += crossings[1][split];
		profile->scores[split] =
		    1 - (wrong[0] / split + wrong[1] / (profile->count - split)) / N_VOTES;
	}
}

double
profile_drift(const ScoreProfile *profile, int32_t split)
{
	int32_t votes = 0, agreeing = 0;

	for (int32_t query = 0; query < profile->count; query++)
	{
		const int32_t middle = query < split ? split / 2 : (split + profile->count) / 2;

		for (int vote = 0; vote < N_VOTES; vote++)
		{
			const int32_t other = profile->neighbours[query][vote];

			if ((other < split) != (query < split))
				continue;
			votes++;
			agreeing += (other < middle) == (query < middle);
		}
	}
	return 2.0 * agreeing / GREATER(votes, 1) - 1;
}
