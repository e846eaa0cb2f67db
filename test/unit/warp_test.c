/*
 * warp_test.c
 *	  Dynamic time warping and warped searches against the plain recurrence; the embedding's bound.
 */
#include "support.h"

#include "search/dtw.h"
#include "search/embedding.h"
#include "search/warped.h"

#define MOST_STEPS 80
#define MOST_CHANNELS 3

typedef enum ValueKind
{
	NOISE,
	WALK,
	OFFSET,
	SPIKES,
	CYCLES,
	N_KINDS
} ValueKind;

static Series
draw_series(ValueKind kind, int32_t n_channels, int64_t length, Random *random)
{
	double *values = NEW_ARRAY(n_channels * length, double);
	double level = 0;

	for (int64_t i = 0; i < n_channels * length; i++)
	{
		const double noise = random_normal(random);

		level += noise;
		values[i] = kind == WALK     ? level
		            : kind == OFFSET ? 1e9 + level
		            : kind == CYCLES ? sin((double) i / 2) + noise / 20
		                             : noise * (kind == SPIKES && i % 37 == 20 ? 1e6 : 1);
	}
	return series_of(values, n_channels, length);
}

static void
normalise(const Series *series, bool znorm, double values[][MOST_STEPS])
{
	for (int32_t c = 0; c < series->channels.count; c++)
	{
		double mean = 0;
		double variance = 0;

		for (int64_t i = 0; i < series->length; i++)
		{
			values[c][i] = series_value(series, c, i) - (znorm ? series_value(series, c, 0) : 0);
			mean += values[c][i] / (double) series->length;
		}
		for (int64_t i = 0; i < series->length; i++)
			variance += (values[c][i] - mean) * (values[c][i] - mean) / (double) series->length;
		for (int64_t i = 0; znorm && i < series->length; i++)
			values[c][i] = variance == 0 ? 0 : (values[c][i] - mean) / sqrt(variance);
	}
}

static double
plain_dtw(const Series *a, const Series *b, double warp, bool znorm)
{
	const int64_t n = a->length;
	const int64_t m = b->length;
	double x[MOST_CHANNELS][MOST_STEPS] = {{0}};
	double y[MOST_CHANNELS][MOST_STEPS] = {{0}};
	double sums[MOST_STEPS + 1][MOST_STEPS + 1] = {{0}};

	if (n < m)
		return plain_dtw(b, a, warp, znorm);
	normalise(a, znorm, x);
	normalise(b, znorm, y);
	for (int64_t i = 0; i <= n; i++)
		for (int64_t j = 0; j <= m; j++)
			sums[i][j] = i + j == 0 ? 0 : INFINITY;
	for (int64_t i = 0; i < n; i++)
	{
		const int64_t centre = i == 0 ? 0 : llround((double) (i * (m - 1)) / (double) (n - 1));
		const int64_t radius = llround(warp * (double) n);

		for (int64_t j = GREATER(centre - radius, 0); j <= LESSER(centre + radius, m - 1); j++)
		{
			double cost = 0;

			for (int32_t c = 0; c < a->channels.count; c++)
				cost += (x[c][i] - y[c][j]) * (x[c][i] - y[c][j]);
			if (isnan(cost))
				return NAN;
			sums[i + 1][j + 1] = cost + LESSER(sums[i][j], LESSER(sums[i][j + 1], sums[i + 1][j]));
		}
	}
	return sqrt(sums[n][m]);
}

static void
pairs_equal_the_recurrence(void **state)
{
	const double warps[] = {0, 0.02, 0.1, 0.35, 1};
	Random random = random_start(1, 0);

	for (int32_t trial = 0; trial < 600; trial++)
	{
		const int32_t n_channels = 1 + trial % MOST_CHANNELS;
		const int64_t n = 1 + random_below(&random, trial % 4 == 0 ? 4 : MOST_STEPS);
		const int64_t m = trial % 7 == 0 ? n : 1 + random_below(&random, MOST_STEPS);
		const ValueKind kind = random_below(&random, N_KINDS);
		const Series a = draw_series(kind, n_channels, n, &random);
		const Series b = draw_series(kind, n_channels, m, &random);
		const double warp = warps[trial % COUNT_OF(warps)];
		const double normalised = dtw_distance(&a, &b, warp, true);
		const SimdLevel level = simd_level;

		assert_true(dtw_distance(&a, &b, warp, false) == plain_dtw(&a, &b, warp, false));
		assert_close(normalised, plain_dtw(&a, &b, warp, true), 1e-11);
		assert_true(dtw_distance(&a, &a, warp, true) == 0);
		simd_level = SIMD_BASELINE;
		assert_true(dtw_distance(&b, &a, warp, true) == normalised);
		simd_level = level;
	}
}

/* Every window of every length that a search tries, at its distance. */
static Picks
measure_all_windows(const Series *query, const EvenGrid *grid, double warp, bool znorm)
{
	Picks all = {.items = NEW_ARRAY((2 * WARP_SPEEDS + 1) * grid->series.length, Pick)};

	for (int64_t speed = -WARP_SPEEDS, previous = 2; speed <= WARP_SPEEDS; speed++)
	{
		const int64_t length =
		    llround((double) query->length * pow(1 + warp, (double) speed / WARP_SPEEDS));

		for (int64_t first = 0; length > previous && first + length <= grid->series.length; first++)
		{
			const Series window = series_slice(&grid->series, first, length);

			if (grid->n_gaps == 0 || grid->gaps[0] <= first || grid->gaps[0] >= first + length)
				all.items[all.count++] =
				    (Pick){first, length, -1, plain_dtw(query, &window, warp, znorm)};
		}
		previous = GREATER(previous, length);
	}
	return all;
}

/* Each match must be a window that is still free, and as near as any such. */
static void
check_search(const Series *query, const EvenGrid *grid, double warp, bool znorm)
{
	const EvenGrid query_grid = {.series = *query};
	const Picks all = measure_all_windows(query, grid, warp, znorm);
	const int64_t counts[] = {1, 2, 4, INT64_MAX};
	Search *search =
	    search_prepare(&query_grid, znorm, grid->series.length, FFT_FAST, FFT_CROSSOVER);
	const Picks none = find_warped_matches(search, query, grid, 0, warp, znorm);

	assert_int_equal(none.count, 0);
	assert_int_equal(none.n_compared, none.n_windows);
	for (int32_t n = 0; n < COUNT_OF(counts); n++)
	{
		const Picks picks = find_warped_matches(search, query, grid, counts[n], warp, znorm);
		Pick *left = mem_copy(all.items, all.count, sizeof(Pick));

		for (int64_t rank = 0; rank < picks.count; rank++)
		{
			const Pick pick = picks.items[rank];
			double least = INFINITY;
			double own = NAN;

			for (Pick *other = left; other < left + all.count; other++)
			{
				least = LESSER(other->distance, least);
				if (other->window == pick.window && other->length == pick.length)
					own = other->distance;
				if (other->window < pick.window + pick.length &&
				    pick.window < other->window + other->length)
					other->distance = NAN;
			}
			assert_close(pick.distance, least, 1e-9 * (1 + least));
			assert_close(pick.distance, own, 1e-9 * (1 + least));
		}
		for (int64_t i = 0; picks.count < counts[n] && i < all.count; i++)
			assert_true(isnan(left[i].distance));
	}
}

static void
searches_match_brute_force(void **state)
{
	const double warps[] = {0.01, 0.1, 0.25, 1};
	Random random = random_start(2, 0);

	for (int32_t trial = 0; trial < 20; trial++)
	{
		const double warp = warps[trial % COUNT_OF(warps)];
		const int32_t n_channels = 1 + trial % MOST_CHANNELS;
		const int64_t length = 3 + random_below(&random, warp < 0.2 ? 25 : 8);
		const int64_t steps = trial % 7 == 6 ? length + trial / 7 : 1200 / n_channels;
		const int64_t gap = steps / 3;
		const Series query = draw_series(trial % N_KINDS, n_channels, length, &random);
		const EvenGrid grid = {.series = draw_series(trial % N_KINDS, n_channels, steps, &random),
		                       .n_gaps = trial % 2,
		                       .gaps = &gap};
		double *values = (double *) grid.series.values;

		if (steps > 100)
		{
			for (int64_t i = 40; i < 80; i++)
				values[i] = values[39];
			values[n_channels * steps - 50] = NAN;
		}
		check_search(&query, &grid, warp, random_below(&random, 3) > 0);
	}
}

static void
embeddings_never_exceed_the_distance(void **state)
{
	Random random = random_start(3, 0);

	for (int32_t trial = 0; trial < 1000; trial++)
	{
		const int32_t n_channels = 1 + trial % MOST_CHANNELS;
		const int64_t length = 1 + random_below(&random, MOST_STEPS);
		const int32_t dims = 2 * n_channels + (int32_t) random_below(&random, 70);
		float *embeddings[2];
		Series pair[2];
		double squares = 0;

		for (int i = 0; i < 2; i++)
		{
			pair[i] = draw_series(random_below(&random, N_KINDS), n_channels, length, &random);
			if (trial % 10 == i)
				memset((double *) pair[i].values, 0, length * sizeof(double));
			embeddings[i] = NEW_ARRAY(dims, float);
			assert_true(embed_series(&pair[i], dims, embeddings[i]));
		}
		for (int32_t i = 0; i < dims; i++)
			squares += pow((double) embeddings[0][i] - embeddings[1][i], 2);

		const double distance = plain_dtw(&pair[0], &pair[1], 0, true);
		const double rounding = 2e-7 * sqrt((double) (n_channels * length));

		assert_true(sqrt(squares) <= distance + rounding);
		if (dims >= n_channels * length)
			assert_close(sqrt(squares), distance, rounding);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(pairs_equal_the_recurrence),
	    cmocka_unit_test(searches_match_brute_force),
	    cmocka_unit_test(embeddings_never_exceed_the_distance),
	};

	return RUN_TESTS(tests);
}
