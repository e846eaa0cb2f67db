/*
 * clusters_test.c
 *	  The spectrum of the graph against a dense solution, and the model's bytes against damage.
 */
#include "fleet.h"

#include "base/linalg.h"
#include "methods/clusters/clusters.h"
#include "methods/clusters/graph.h"

static void
iteration_finds_the_dense_spectrum(void **state)
{
	const Points points = points_zeros(120, 5);
	Random random = random_start(1, 0);

	for (int32_t i = 0; i < points.count; i++)
		for (int32_t d = 0; d < points.dims; d++)
			point_at(&points, i)[d] = (float) random_normal(&random) + (i % 4 == d ? 6.0F : 0);
	linalg_load();

	const GraphSpectrum dense = graph_spectrum(&points, 6, points.count, &random);
	const GraphSpectrum iterated = graph_spectrum(&points, 6, 7, &random);

	assert_true(iterated.vectors.width < dense.vectors.width);
	assert_close(dense.eigenvalues[0], 0, 1e-9);
	for (int32_t j = 0; j < 7; j++)
		assert_close(iterated.eigenvalues[j], dense.eigenvalues[j], 1e-3);
	assert_true(dense.eigenvalues[4] > 2 * dense.eigenvalues[3]);
}

static void
no_cluster_is_left_empty(void **state)
{
	const Points points = {4, 1, (float[]){0, 0, 1, 9}};
	const int32_t clusters[] = {0, 0, 0, 0};
	const Partition three = partition_about_means(&points, clusters, 3);
	const Partition four = partition_about_means(&points, clusters, 4);

	assert_true(partition_assign(&three, &points));
	assert_int_equal(three.sizes[0] * three.sizes[1] * three.sizes[2], 2);
	assert_false(partition_assign(&four, &points));
}

static void
load_and_answer(void *bytes)
{
	MemoryScope *scope = scope_enter();
	const Series series = fleet_series(&(Fleet){9, 3, 1, 16}, 1);
	const Model *model = load_written(bytes);
	const Answer answer = model_answer(model, &series);
	double share;

	for (int32_t c = 0; c < model->schema.n_labels; c++)
		clusters_method.describe_label(&model->extractor, c, &share);
	if (answer.problem.message == NULL)
		assert_close(answer_probabilities(model, &answer)[answer_label(model, &answer)], 0.5, 0.5);
	scope_leave(scope);
}

/* The middle of the bytes is all floats, so it is sampled thinly. */
static void
damaged_clusters_are_refused_or_harmless(void **state)
{
	static const uint8_t flips[] = {0x01, 0x80, 0xFF, 0x40, 0x7E};
	Writer good = fit_rows(&clusters_method, &clustering_task, (Settings){0},
	                       fleet_rows(&(Fleet){4, 2, 1, 16}, &clustering_task));

	assert_false(raises(load_and_answer, &good));
	for (size_t at = 0; at < good.size; at += at < 600 || at + 600 > good.size ? 1 : 211)
	{
		MemoryScope *scope = scope_enter();
		Writer changed = {mem_copy(good.data, good.size, 1), good.size};

		changed.data[at] ^= flips[at % COUNT_OF(flips)];
		raises(load_and_answer, &changed);
		scope_leave(scope);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(iteration_finds_the_dense_spectrum),
	    cmocka_unit_test(no_cluster_is_left_empty),
	    cmocka_unit_test(damaged_clusters_are_refused_or_harmless),
	};

	return RUN_TESTS(tests);
}
