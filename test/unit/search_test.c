/*
 * search_test.c
 *	  Window statistics, searches, joins and picks, against brute force in long double.
 */
#include "support.h"

#include "base/fft.h"
#include "search/mining.h"
#include "search/moments.h"
#include "search/picker.h"
#include "search/search.h"

#define ALWAYS_FFT 1
#define NEVER_FFT INT64_MAX
#define TOLERANCE 5e-5

typedef enum Kind
{
	NOISE,
	WALK,
	SPIKES,
	OFFSET,
	TINY,
	FLAT_STRETCHES,
	PERIODIC,
	LOUD_PERIODIC,
	LOUD_COPIES,
	FADING,
	COUNTER,
	OVERLOADS,
	HOLES,
	N_KINDS
} Kind;

static double
next_value(Kind kind, int64_t i, double before, Random *random)
{
	const double noise = random_normal(random);

	switch (kind)
	{
		case WALK:
			return before + noise;
		case SPIKES:
			return i % 97 == 20 ? 1e8 * (2 + noise) : noise;
		case OFFSET:
			return 1e9 + noise;
		case TINY:
			return 1e-9 * noise;
		case FLAT_STRETCHES:
			return i / 45 % 2 ? before : round(noise) + 0.1;
		case PERIODIC:
			return (double) (i % 7 * (i % 7)) / 10;
		case LOUD_PERIODIC:
			return (double) (i % 3) * 1e4 + (i % 301 == 200 ? 1e-3 : 0);
		case LOUD_COPIES:
			return i % 100 < 50 ? 1e7 * sin((double) (i % 100 * (i % 100))) + 1e-3 * noise
			                    : 1e7 * noise;
		case FADING:
			return noise * pow(0.7, (double) (i % 110));
		case COUNTER:
			return 0.1 * (double) i + 1e-7 * noise;
		case OVERLOADS:
			return i % 701 == 500 ? 9.9e37 : noise;
		case HOLES:
			return i % 131 > 120 ? NAN : 1e6 + noise;
		default:
			return noise;
	}
}

static const EvenGrid *
gridded(const Series *series)
{
	const EvenGrid grid = series != NULL ? grid_of(series) : (EvenGrid){0};

	return series != NULL ? mem_copy(&grid, 1, sizeof(grid)) : NULL;
}

static Series
make_series(Kind kind, int32_t n_channels, int64_t length, uint64_t seed)
{
	Random random = random_start(seed, kind);
	double *values = NEW_ARRAY(length * n_channels, double);

	for (int64_t i = 0; i < length * n_channels; i++)
		values[i] = next_value(kind, i, i > 0 ? values[i - 1] : 0, &random);
	return series_of(values, n_channels, length);
}

/* Every window, normalised if asked, as one row of channels times length values. */
static double *
unfold(const Series *series, int64_t length, bool znorm)
{
	const int32_t n_channels = series->channels.count;
	const int64_t count = series->length - length + 1;
	double *rows = NEW_ARRAY(count * n_channels * length, double);

	for (int64_t n = 0; n < count * n_channels; n++)
	{
		const double *x =
		    (const double *) series->values + n % n_channels * series->stride + n / n_channels;
		long double mean = 0;
		long double variance = 0;

		for (int64_t k = 0; k < length; k++)
			mean += ((long double) x[k] - x[0]) / length;
		for (int64_t k = 0; k < length; k++)
			variance += ((long double) x[k] - x[0] - mean) * ((long double) x[k] - x[0] - mean);

		const long double deviation = variance == 0 ? 1 : sqrtl(variance / length);

		for (int64_t k = 0; k < length; k++)
			rows[n * length + k] = znorm ? ((long double) x[k] - x[0] - mean) / deviation : x[k];
	}
	return rows;
}

__attribute__((no_sanitize("address", "undefined"))) static double
euclidean(const double *a, const double *b, int64_t size)
{
	double sum = 0;

	for (int64_t k = 0; k < size; k++)
		sum += (a[k] - b[k]) * (a[k] - b[k]);
	return sqrt(sum);
}

static void
assert_distance(double actual, double expected, double unit)
{
	if (isnan(expected))
		assert_true(isnan(actual));
	else
		assert_close(actual, expected, TOLERANCE * unit + 1e-11 * expected);
}

static void
check_search(const Series *query, const Series *series, bool znorm, double unit)
{
	const int64_t count = series->length - query->length + 1;
	const int64_t size = query->length * query->channels.count;
	const double *wanted = unfold(query, query->length, znorm);
	const double *windows = unfold(series, query->length, znorm);
	const int64_t crossovers[] = {ALWAYS_FFT, NEVER_FFT};
	double *distances = NEW_ARRAY(count, double);

	for (int path = 0; path < COUNT_OF(crossovers); path++)
	{
		Search *search =
		    search_prepare(gridded(query), znorm, series->length, FFT_FAST, crossovers[path]);
		const bool any_missing = search_profile(search, gridded(series), distances);
		bool missing = false;
		double least = NAN;

		for (int64_t i = 0; i < count; i++)
		{
			const double expected = euclidean(wanted, windows + i * size, size);

			assert_distance(distances[i], expected, unit);
			least = fmin(least, expected);
			missing |= isnan(expected);
		}
		assert_int_equal(any_missing, missing);
		assert_distance(search_nearest(search, gridded(series)), least, unit);
	}
}

/* Checks every so many rows of a join. */
static void
check_join(const Series *a, const Series *b, int64_t length, bool znorm, double unit, int64_t every)
{
	const MatrixProfile profile = matrix_profile(gridded(a), gridded(b), length, znorm);
	const int64_t size = length * a->channels.count;
	const int64_t zone = b != NULL ? -1 : (length + 3) / 4;
	const double *rows = unfold(a, length, znorm);
	const double *columns = b != NULL ? unfold(b, length, znorm) : rows;

	assert_int_equal(profile.count, a->length - length + 1);
	for (int64_t i = 0; i < profile.count; i += every)
	{
		const int64_t neighbour = profile.neighbours[i];
		double least = NAN;

		for (int64_t j = 0; j + length <= (b != NULL ? b : a)->length; j++)
			if (GREATER(i - j, j - i) > zone)
				least = fmin(least, euclidean(rows + i * size, columns + j * size, size));
		assert_distance(profile.distances[i], least, unit);
		assert_int_equal(neighbour < 0, isnan(least) != 0);
		if (neighbour < 0)
			continue;
		assert_true(GREATER(i - neighbour, neighbour - i) > zone);
		assert_distance(euclidean(rows + i * size, columns + neighbour * size, size), least, unit);
	}
}

static double
unit_of(Kind kind, bool znorm)
{
	return kind == TINY && !znorm ? 1e-9 : 1;
}

static void
statistics_match_two_passes(void **state)
{
	for (Kind kind = 0; kind < HOLES; kind++)
		for (int64_t length = 1; length < 100; length += 1 + length / 3)
		{
			const double *x = make_series(kind, 1, 200, 1).values;
			double offsets[200];
			double energies[200];

			moment_kernels()->slide(x, 201 - length, length, offsets, energies);
			for (int64_t i = 0; i + length <= 200; i++)
			{
				long double mean = 0;
				long double energy = 0;

				for (int64_t k = 0; k < length; k++)
					mean += ((long double) x[i + k] - x[i]) / length;
				for (int64_t k = 0; k < length; k++)
				{
					const long double deviation = (long double) x[i + k] - x[i] - mean;

					energy += deviation * deviation;
				}
				assert_close(energies[i], energy, 1e-12 * energy);
				assert_close(offsets[i], mean, 1e-13 * sqrt(energy));
			}
		}
}

static void
check_example(const double *query, int64_t length, const double *values, const double *expected,
              int64_t count)
{
	const Series q = series_of(query, 1, length);
	const Series s = series_of(values, 1, count + length - 1);
	const MatrixProfile joined = matrix_profile(gridded(&s), gridded(&q), length, true);
	double direct[5];
	double by_fft[5];

	search_profile(search_prepare(gridded(&q), true, s.length, FFT_REPRODUCIBLE, NEVER_FFT),
	               gridded(&s), direct);
	search_profile(search_prepare(gridded(&q), true, s.length, FFT_REPRODUCIBLE, ALWAYS_FFT),
	               gridded(&s), by_fft);
	for (int64_t i = 0; i < count; i++)
	{
		const double unit = expected[i] == 0 ? 0 : 0.02;

		assert_distance(direct[i], expected[i], unit);
		assert_distance(by_fft[i], expected[i], unit);
		assert_distance(joined.distances[i], expected[i], unit);
	}
}

#define LIST(...) ((const double[]){__VA_ARGS__})

static void
worked_examples_hold_on_every_path(void **state)
{
	const double changes[][2] = {{1, 0}, {1e-9, 0}, {1, 1e9}, {1e200, 0}, {1e-200, 0}, {1e39, 0}};

	check_example(LIST(7, 7, 7, 7), 4, LIST(2, 2, 2, 2, 2, 9), LIST(0, 0, 2), 3);
	check_example(LIST(1, 3, 2, 5), 4, LIST(4, 4, 4, 4, 1, 3, 2, 5),
	              LIST(2, 3.876400, 2.828427, 3.666427, 0), 5);
	check_example(LIST(0.1, 0.1, 0.1), 3, LIST(1e8, 0.1, 0.1, 0.1, 0.1), LIST(1.732051, 0, 0), 3);
	check_example(LIST(1, 2, 3), 3, LIST(1, 2, 3, NAN, 5, 6, 7), LIST(0, NAN, NAN, NAN, 0), 5);
	check_example(LIST(1, -1, 1), 3, LIST(1e200, -1e200, 1e200, -1e200), LIST(0, 3.464102), 2);
	for (int n = 0; n < COUNT_OF(changes); n++)
	{
		double values[] = {4, 0, 1, 3, 2, 5, 0, 2};

		for (int i = 0; i < COUNT_OF(values); i++)
			values[i] = values[i] * changes[n][0] + changes[n][1];
		check_example(values + 2, 4, values, LIST(2.975775, 2.230759, 0, 3.791540, 2.509149), 5);
	}
}

static void
searches_match_brute_force(void **state)
{
	const int64_t lengths[] = {3, 17, 40, 100};

	for (Kind kind = 0; kind < N_KINDS; kind++)
		for (int n = 0; n < 2 * COUNT_OF(lengths); n++)
		{
			const Series series = make_series(kind, n / 2 == 1 ? 3 : 1, 1150, n);
			const Series query = series_slice(&series, 21, lengths[n / 2]);

			check_search(&query, &series, n % 2, unit_of(kind, n % 2));
		}
}

static void
joins_match_brute_force(void **state)
{
	const int64_t lengths[] = {4, 11, 36};

	for (Kind kind = 0; kind < N_KINDS; kind++)
		for (int n = 0; n < 2 * COUNT_OF(lengths); n++)
		{
			const int32_t n_channels = n / 2 == 1 ? 3 : 1;
			const Series a = make_series(kind, n_channels, 260, n);
			const Series b = make_series(kind, n_channels, n % 4 < 2 ? 150 : 300, 100 + n);
			const double unit = unit_of(kind, n % 2);

			check_join(&a, NULL, lengths[n / 2], n % 2, unit, 1);
			check_join(&a, &b, lengths[n / 2], n % 2, unit, 1);
		}
}

static void
every_short_length_works(void **state)
{
	for (int64_t length = 3; length <= 18; length++)
		for (int64_t extra = 0; extra <= 35; extra += 1 + extra / 10 * 3)
		{
			const Series series = make_series(NOISE, 1, length + extra, length);
			const Series query = make_series(WALK, 1, length, extra);

			check_search(&query, &series, extra % 2, 1);
			check_join(&series, NULL, length, extra % 2, 1, 1);
			check_join(&query, &series, length, extra % 2, 1, 1);
		}
}

static void
a_query_longer_than_a_transform_is_cut_up(void **state)
{
	const Series series = make_series(WALK, 1, MAX_FFT_SIZE + 1004, 1);
	const Series query = series_slice(&series, 2, MAX_FFT_SIZE + 1000);

	check_search(&query, &series, true, 1);
}

/* So many distances are uncertain here that they are measured together, in extended precision. */
static void
long_queries_match_brute_force(void **state)
{
	const Kind kinds[] = {COUNTER, OVERLOADS, LOUD_PERIODIC, FADING};

	for (int n = 0; n < 2 * COUNT_OF(kinds); n++)
	{
		const Series series = make_series(kinds[n / 2], 1 + n % 2, 1000, n);
		const Series query = series_slice(&series, 21, 170);

		check_search(&query, &series, n % 2, 1);
	}

	const Series counter = make_series(COUNTER, 1, 30000, 1);
	const Series query = series_slice(&counter, 0, 8640);
	const double *wanted = unfold(&query, query.length, true);
	double *distances = NEW_ARRAY(counter.length, double);

	search_profile(
	    search_prepare(gridded(&query), true, counter.length, FFT_REPRODUCIBLE, FFT_CROSSOVER),
	    gridded(&counter), distances);
	for (int64_t i = 0; i + query.length <= counter.length; i += 997)
	{
		const Series window = series_slice(&counter, i, query.length);

		assert_distance(distances[i],
		                euclidean(wanted, unfold(&window, query.length, true), query.length), 0.1);
	}
}

static void
every_simd_level_gives_the_same_bits(void **state)
{
	const int64_t lengths[] = {5, 24, 25, 61, 203};
	const SimdLevel level = simd_level;

	for (Kind kind = 0; level != SIMD_BASELINE && kind < N_KINDS; kind++)
		for (int n = 0; n < 2 * COUNT_OF(lengths); n++)
		{
			const Series series = make_series(kind, 2, 1300 + n, n);
			const Series query = make_series(kind, 2, lengths[n / 2], 50 + n);
			const int64_t count = series.length - query.length + 1;
			double *distances[2];

			for (int run = 0; run < 2; run++)
			{
				simd_level = run == 0 ? SIMD_BASELINE : level;

				Search *search = search_prepare(gridded(&query), n % 2, series.length,
				                                FFT_REPRODUCIBLE, FFT_CROSSOVER);

				distances[run] = NEW_ARRAY(count + 1, double);
				search_profile(search, gridded(&series), distances[run]);
				distances[run][count] = search_nearest(search, gridded(&series));
			}
			for (int64_t i = 0; i <= count; i++)
				assert_true(distances[0][i] == distances[1][i] ||
				            (isnan(distances[0][i]) && isnan(distances[1][i])));
		}
}

/* The distance between two windows of one channel at the first one's readings, at full length. */
static double
distance_at_readings(const EvenGrid *grid, int64_t i, int64_t j, int64_t length, bool znorm)
{
	double values[2][32];
	int64_t n_read = 0;

	for (int64_t k = 0; k < length; k++)
		if (grid_is_read(grid, 0, i + k))
		{
			values[0][n_read] = series_value(&grid->series, 0, i + k);
			values[1][n_read++] = series_value(&grid->series, 0, j + k);
		}

	const Series a = series_of(values[0], 1, n_read);
	const Series b = series_of(values[1], 1, n_read);

	return euclidean(unfold(&a, n_read, znorm), unfold(&b, n_read, znorm), n_read) *
	       sqrt((double) length / (double) n_read);
}

static void
discords_with_lost_rows_match_brute_force(void **state)
{
	const int64_t length = 21;

	for (int n = 0; n < 4; n++)
	{
		const bool znorm = n % 2;
		Random random = random_start(n, 0);
		Series series = make_series(n < 2 ? NOISE : WALK, 1, 130, n);
		Place places[130];

		for (int64_t i = 0, time = 0; i < series.length; i++)
			places[i].time = time += random_normal(&random) > 1.2 ? 3000 : 1000;
		series.axis = (Axis){.kind = AXIS_TIMESTAMP, .places = places};

		const EvenGrid grid = grid_of(&series);
		const Picks picks = find_discords(&grid, length, 3, znorm);
		const double *windows = unfold(&grid.series, length, znorm);
		double nearest[400];

		assert_non_null(grid.filled);
		assert_int_equal(picks.count, 3);
		for (int64_t i = 0; i < picks.n_windows; i++)
		{
			nearest[i] = INFINITY;
			for (int64_t j = 0; j < picks.n_windows; j++)
				if (GREATER(i - j, j - i) > (length + 3) / 4)
					nearest[i] =
					    fmin(fmin(nearest[i], distance_at_readings(&grid, i, j, length, znorm)),
					         euclidean(windows + i * length, windows + j * length, length));
		}
		for (int64_t rank = 0; rank < picks.count; rank++)
		{
			const int64_t best = index_of_max(nearest, (int32_t) picks.n_windows);

			assert_int_equal(picks.items[rank].window, best);
			assert_distance(picks.items[rank].distance, nearest[best], 1);
			for (int64_t i = GREATER(best - length + 1, 0); i < best + length; i++)
				nearest[i] = -1;
		}
	}
}

static void
threads_change_no_neighbour(void **state)
{
	const Kind kinds[] = {WALK, FLAT_STRETCHES};

	for (int n = 0; n < COUNT_OF(kinds); n++)
	{
		const Series series = make_series(kinds[n], 1, 4400, 1);

		test_host.threads = 1;

		const MatrixProfile alone = matrix_profile(gridded(&series), NULL, 12, n);

		test_host.threads = 3;

		const MatrixProfile shared = matrix_profile(gridded(&series), NULL, 12, n);

		assert_memory_equal(alone.neighbours, shared.neighbours, alone.count * sizeof(int32_t));
		check_join(&series, NULL, 12, n, 1, 23);
	}
}

static void
picks_match_repeated_scans(void **state)
{
	for (int64_t length = 3; length < 400; length *= 3)
	{
		const bool greatest = length % 4 == 1;
		const double sign = greatest ? -1 : 1;
		const int64_t count = 700;
		const Series series = make_series(greatest ? HOLES : PERIODIC, 1, count, length);
		double *left = mem_copy(series.values, count, sizeof(double));
		Picker picker =
		    picker_start(mem_copy(left, count, sizeof(double)), count, length, greatest);

		for (;;)
		{
			int64_t best = -1;

			for (int64_t i = 0; i < count; i++)
				if (!isnan(left[i]) && (best < 0 || sign * left[i] < sign * left[best]))
					best = i;
			assert_int_equal(picker_best(&picker), best);
			if (best < 0)
				break;
			picker_exclude(&picker, best);
			for (int64_t i = 0; i < count; i++)
				if (i + length > best && i < best + length)
					left[i] = NAN;
		}
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(statistics_match_two_passes),
	    cmocka_unit_test(worked_examples_hold_on_every_path),
	    cmocka_unit_test(searches_match_brute_force),
	    cmocka_unit_test(joins_match_brute_force),
	    cmocka_unit_test(every_short_length_works),
	    cmocka_unit_test(a_query_longer_than_a_transform_is_cut_up),
	    cmocka_unit_test(long_queries_match_brute_force),
	    cmocka_unit_test(every_simd_level_gives_the_same_bits),
	    cmocka_unit_test(discords_with_lost_rows_match_brute_force),
	    cmocka_unit_test(threads_change_no_neighbour),
	    cmocka_unit_test(picks_match_repeated_scans),
	};

	return RUN_TESTS(tests);
}
