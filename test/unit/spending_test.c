/*
 * spending_test.c
 *	  The ridge drops the blocks and the rows that do not lower its error, and only those.
 */
#include "support.h"

#include "base/linalg.h"
#include "base/memory.h"
#include "base/random.h"
#include "heads/linear/ridge_blocks.h"

#define BLOCK_WIDTH 4
#define N_BLOCKS 3
#define WIDTH 12
#define N_LABELS 5

enum
{
	MAIN_BLOCK,
	SIDE_BLOCK,
	NOISE_BLOCK
};

/*
 * Each of the first four labels raises one feature of the main block.  The last n_last rows have
 * the fifth label, and look like the fourth but for one feature of the side block.
 */
static Design
labelled_design(int32_t n, int32_t n_last)
{
	static const Method droppable = {.drops_blocks = true};
	Schema *schema = NEW(Schema);
	TrainingSet *set = NEW(TrainingSet);
	Extractor *extractor = NEW(Extractor);
	int32_t *classes = NEW_ARRAY(n, int32_t);
	float *features = NEW_ARRAY((size_t) n * WIDTH, float);
	Random random = random_start(n, n_last);

	for (int32_t i = 0; i < n; i++)
	{
		float *x = features + (int64_t) i * WIDTH;
		const bool last = i >= n - n_last;

		classes[i] = last ? BLOCK_WIDTH : i * BLOCK_WIDTH / (n - n_last);
		for (int32_t j = 0; j < WIDTH; j++)
			x[j] = (float) (0.05 * random_normal(&random));
		x[classes[i] - last]++;
		x[BLOCK_WIDTH] += (float) last;
	}
	*schema = (Schema){.supervision = SUPERVISION_LABEL, .n_labels = N_LABELS - (n_last == 0)};
	*set = (TrainingSet){schema, n, NULL, schema->n_labels, classes};
	*extractor = (Extractor){&droppable, NULL, schema, NULL, WIDTH, N_BLOCKS};
	for (int32_t b = 0; b < N_BLOCKS; b++)
		extractor->blocks[b] = (FeatureBlock){"block", BLOCK_WIDTH, .comparable = true};
	linalg_load();
	return design_create(set, extractor, features);
}

/* With hold_out, every fifth row is held out. */
static RowOrder
all_rows(int32_t n, bool hold_out)
{
	RowOrder order = {n, 0, NEW_ARRAY(n, int32_t)};

	for (int32_t i = 0, n_kept = 0; i < n; i++)
		order.rows[hold_out && i % 5 == 0 ? n - ++order.n_held_out : n_kept++] = i;
	for (int32_t i = 0; i < order.n_held_out; i++)
		order.rows[n - order.n_held_out + i] = 5 * i;
	return order;
}

static BlockWeights
weigh(int32_t n, int32_t n_last)
{
	const Design design = labelled_design(n, n_last);
	const RowOrder order = all_rows(n, false);

	return ridge_weigh_blocks(&design, &order);
}

static void
blocks_of_noise_are_dropped_given_enough_rows(void **state)
{
	const BlockWeights weights = weigh(200, 0);

	assert_int_equal(weights.n_kept, 1);
	assert_close(weights.shares[MAIN_BLOCK], 1, 1e-12);
	assert_int_equal(weigh(60, 0).n_kept, N_BLOCKS);
}

static void
a_light_block_that_tells_a_label_apart_stays(void **state)
{
	for (int32_t n_last = 5; n_last <= 40; n_last *= 8)
	{
		const BlockWeights weights = weigh(200, n_last);

		assert_true(weights.kept[SIDE_BLOCK] && weights.shares[SIDE_BLOCK] < 0.1);
	}
}

static void
rows_stop_when_they_add_nothing_unless_a_label_is_rare(void **state)
{
	const int32_t n = 45000;
	const RowOrder order = all_rows(n, true);
	const Design even = labelled_design(n, n / N_LABELS);
	const Design skewed = labelled_design(n, n / 100);
	double z[WIDTH];
	LinearFit fit;

	ridge_fit_primal(&even, &order, &fit);
	assert_in_range(fit.n_sampled, 1, n / 2);
	for (int32_t row = 0; row < n; row += 997)
	{
		design_read(&even, &row, 1, 0, WIDTH, (Tile){WIDTH, .doubles = z});
		for (int32_t k = 0; k < N_LABELS; k++)
		{
			double score = fit.intercepts[k];

			for (int32_t j = 0; j < WIDTH; j++)
				score += fit.weights[k * WIDTH + j] * z[j];
			assert_close(score, (even.set->classes[row] == k) - 0.5, 0.25);
		}
	}
	ridge_fit_primal(&skewed, &order, &fit);
	assert_int_equal(fit.n_sampled, 0);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(blocks_of_noise_are_dropped_given_enough_rows),
	    cmocka_unit_test(a_light_block_that_tells_a_label_apart_stays),
	    cmocka_unit_test(rows_stop_when_they_add_nothing_unless_a_label_is_rare),
	};

	return RUN_TESTS(tests);
}
