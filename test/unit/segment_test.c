/*
 * segment_test.c
 *	  Segmentation against brute force, and on generated series whose changes are known.
 */
#include "support.h"

#include <stdlib.h>

#include "segment/neighbour_kernels.h"
#include "segment/profile.h"
#include "segment/segments.h"

static double *
noise(Random *random, int64_t count)
{
	double *values = NEW_ARRAY(count, double);

	for (int64_t i = 0; i < count; i++)
		values[i] = random_normal(random);
	return values;
}

static Segments
segments_of(const double *values, int32_t n_channels, int64_t length, int64_t k)
{
	const Series series = series_of(values, n_channels, length);

	return segments_find(&series, k, 0);
}

/* With one feature and blocks of one group, the neighbours are those of the nearest three groups.
 */
static void
neighbours_are_the_nearest(void **state)
{
	enum
	{
		COUNT = 2 * QUERY_GROUP
	};
	Random random = random_start(1, 0);
	float centres[COUNT], features[COUNT], biases[COUNT], found[N_NEIGHBOURS][QUERY_GROUP];
	const WindowFeatures windows = {COUNT, COUNT, centres, features};
	const NeighbourSearch search = {1, windows, windows, biases, REFERENCE_GROUP, 5};

	for (int i = 0; i < COUNT; i++)
	{
		centres[i] = (float) i;
		features[i] = (float) random_below(&random, 1000);
		biases[i] = -features[i] * features[i] / 2;
	}
	neighbour_kernels()->search(&search, 0, found);
	for (int query = 0; query < QUERY_GROUP; query++)
	{
		float distances[COUNT / REFERENCE_GROUP];

		for (int i = 0; i < COUNT; i++)
		{
			const float distance =
			    abs(i - query) > 5 ? fabsf(features[i] - features[query]) : INFINITY;
			float *least = &distances[i / REFERENCE_GROUP];

			*least = i % REFERENCE_GROUP == 0 ? distance : fminf(*least, distance);
		}
		for (int k = 0; k < N_NEIGHBOURS; k++)
			assert_close(fabsf(features[(int) found[k][query]] - features[query]),
			             select_float(distances, COUNT_OF(distances), k), 0);
	}
}

static void
profile_counts_the_votes(void **state)
{
	Random random = random_start(2, 0);
	const Series series = series_of(noise(&random, 600), 2, 300);
	const SegmentTrack track = track_of(&series);
	ScoreProfile profile;

	score_profile(&track, 7, 300, 10, 100, &profile);
	for (int32_t split = 1; split < profile.count; split++)
	{
		double score = 0;

		for (int32_t query = 0; query < profile.count; query++)
			for (int vote = 0; vote < N_VOTES; vote++)
				if (profile.neighbours[query][vote] < split)
					score += query < split ? 1.0 / split : -1.0 / (profile.count - split);
		assert_close(profile.scores[split], score / N_VOTES, 1e-12);
	}
}

static void
steady_series_stay_whole(void **state)
{
	Random random = random_start(3, 0);
	int whole = 0;

	for (int trial = 0; trial < 40; trial++)
	{
		const int64_t length = 200 + 10 * trial;
		double *values = noise(&random, length);

		for (int64_t i = 0; i < length && trial % 2 == 1; i++)
			values[i] += trial % 4 == 1 ? 4 * sin((double) i / 5) : (double) (i / 20 % 2) * 8;
		whole += segments_of(values, 1, length, 0).count == 1;
	}
	assert_in_range(whole, 38, 40);
}

static void
random_walks_stay_whole(void **state)
{
	Random random = random_start(6, 0);

	for (int trial = 0; trial < 4; trial++)
	{
		double *values = noise(&random, 3000);

		for (int i = 1; i < 3000; i++)
			values[i] += values[i - 1];
		assert_int_equal(segments_of(values, 1, 3000, 0).count, 1);
	}
}

static void
a_spike_is_no_segment(void **state)
{
	Random random = random_start(7, 0);

	for (int power = 1; power <= 256; power *= 2)
	{
		double *values = noise(&random, 300);

		values[150] += pow(10, power);
		assert_int_equal(segments_of(values, 1, 300, 0).count, 1);
	}
}

/* The phase at which each is sampled drifts. */
static void
clean_sines_stay_whole(void **state)
{
	const double periods[] = {7.21, 13.67, 22.99, 46.08};
	double values[900];

	for (int p = 0; p < COUNT_OF(periods); p++)
	{
		for (int i = 0; i < COUNT_OF(values); i++)
			values[i] = sin(2 * M_PI * i / periods[p]);
		assert_int_equal(segments_of(values, 1, COUNT_OF(values), 0).count, 1);
	}
}

static void
shifts_are_placed(void **state)
{
	Random random = random_start(4, 0);
	double *values = noise(&random, 600);

	for (int i = 200; i < 400; i++)
		values[i] *= 6;
	for (int i = 20; i < 50; i++)
		values[500 + i] += 8;

	const Segments brief = segments_of(values + 500, 1, 50, 0);
	const Segments wide = segments_of(values, 1, 500, 0);

	assert_int_equal(brief.count, 2);
	assert_int_equal(brief.items[1].first, 20);
	assert_int_equal(wide.count, 3);
	assert_in_range(wide.items[1].first, 195, 205);
	assert_in_range(wide.items[2].first, 395, 405);
	assert_int_equal(wide.items[2].state, 0);
}

/* Any length, holes, magnitudes and k give segments that hold each step once. */
static void
segments_tile_the_series(void **state)
{
	Random random = random_start(5, 0);

	for (int64_t length = 1; length < 200; length += 1 + length / 20)
	{
		double *values = noise(&random, 2 * length);
		const int64_t k = random_below(&random, 8);
		const double unit = length % 3 == 0 ? 1e307 : length % 3 == 1 ? 1e-320 : 1;
		int64_t next = 0;

		for (int64_t i = 0; i < 2 * length; i++)
			values[i] = i % length < length / 4 || i % 37 > 28 ? NAN : round(values[i]) * unit;

		const Segments segments = segments_of(values, 2, length, k);

		assert_true(k == 0 || segments.count <= k);
		for (int64_t i = 0; i < segments.count; i++)
		{
			assert_int_equal(segments.items[i].first, next);
			assert_true(segments.items[i].last >= next);
			assert_true(i == 0 || (segments.items[i].score >= 0 && segments.items[i].score <= 1));
			next = segments.items[i].last + 1;
		}
		assert_int_equal(next, length);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(neighbours_are_the_nearest), cmocka_unit_test(profile_counts_the_votes),
	    cmocka_unit_test(steady_series_stay_whole),   cmocka_unit_test(shifts_are_placed),
	    cmocka_unit_test(segments_tile_the_series),   cmocka_unit_test(clean_sines_stay_whole),
	    cmocka_unit_test(random_walks_stay_whole),    cmocka_unit_test(a_spike_is_no_segment),
	};

	return RUN_TESTS(tests);
}
