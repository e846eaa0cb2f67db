/*
 * anomaly_test.c
 *	  The detector's kernels against brute force, and its bytes against damage.
 */
#include "fleet.h"

#include "base/random.h"
#include "methods/detector/detector.h"

#define N_BLOCKS 9

static double
brute_nearest(const References *references, const Queries *queries, int32_t lane)
{
	float least[N_BLOCKS];
	int32_t count = 0;

	for (int32_t block = 0; block < N_BLOCKS; block++)
	{
		double best = INFINITY;

		if (block >= queries->skip_first[lane] && block < queries->skip_end[lane])
			continue;
		for (int32_t r = block * REFERENCE_BLOCK; r < (block + 1) * REFERENCE_BLOCK; r++)
		{
			double squares = 0;

			for (int32_t i = 0; i < references->width; i++)
			{
				const int16_t value = queries->pairs[i / 2][lane][i % 2];

				squares += pow(references->values[r * references->width + i] - value, 2);
			}
			best = fmin(best, sqrt(squares));
		}
		insert_ascending(least, count++, (float) best);
	}
	return count < N_NEAREST ? NAN : (least[0] + least[1] + least[2]) / 3.0;
}

static void
nearest_is_brute_force(void **state)
{
	Random random = random_start(1, 0);

	for (int32_t width = N_STATISTICS; width <= SHAPE_POINTS; width *= 2)
	{
		const int32_t size = N_BLOCKS * REFERENCE_BLOCK * width;
		const int64_t limit = (int64_t) (MAX_DESCRIPTION_NORM / sqrt(width));
		References references = {N_BLOCKS, width, NEW_ARRAY(size, int16_t)};
		Queries queries = {0};
		float distances[MAX_LANES];

		for (int32_t i = 0; i < size; i++)
			references.values[i] = (int16_t) (random_below(&random, 2 * limit) - limit);
		for (int32_t lane = 0; lane < MAX_LANES; lane++)
		{
			queries.skip_first[lane] = 1;
			queries.skip_end[lane] = lane % 10;
			for (int32_t i = 0; i < width; i++)
				queries.pairs[i / 2][lane][i % 2] =
				    (int16_t) (random_below(&random, 2 * limit) - limit);
		}
		assert_true(references_finish(&references));
		window_kernels()->nearest(&references, &queries, MAX_LANES, distances);
		for (int32_t lane = 0; lane < MAX_LANES; lane++)
		{
			const double expected = brute_nearest(&references, &queries, lane);

			assert_true(isnan(expected) ? isnan(distances[lane])
			                            : fabs(distances[lane] - expected) < 0.05);
		}
	}
}

static void
load_and_inspect(void *bytes)
{
	MemoryScope *scope = scope_enter();
	const Series series = fleet_series(&(Fleet){2, 2, 2, 40}, 1);
	const Model *model = load_written(bytes);
	const Answer answer = model_answer(model, &series);

	if (answer.problem.message == NULL)
		model_explain(model, &answer, "anomaly", true);
	scope_leave(scope);
}

static void
damaged_detectors_are_refused_or_harmless(void **state)
{
	static const uint8_t flips[] = {0x01, 0x80, 0xFF, 0x40, 0x7E};
	const Series series = fleet_series(&(Fleet){1, 2, 2, 110}, 0);
	RowStore rows = {0};

	row_store_add(&rows, training_row_for(&detector_method.input, &series), (RowTags){0});

	Writer good = fit_rows(&detector_method, &detection_task, (Settings){0}, rows);

	assert_false(raises(load_and_inspect, &good));
	for (size_t at = 0; at < good.size; at += at < 700 ? 1 : 97)
	{
		MemoryScope *scope = scope_enter();
		Writer cut = {mem_copy(good.data, at, 1), at};
		Writer changed = {mem_copy(good.data, good.size, 1), good.size};

		assert_true(raises(load_and_inspect, &cut) && test_host.error_code == ERROR_BAD_BYTES);
		changed.data[at] ^= flips[at % COUNT_OF(flips)];
		raises(load_and_inspect, &changed);
		scope_leave(scope);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(nearest_is_brute_force),
	    cmocka_unit_test(damaged_detectors_are_refused_or_harmless),
	};

	return RUN_TESTS(tests);
}
