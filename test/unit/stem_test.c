/*
 * stem_test.c
 *	  STEM against the paper's worked example and against brute force.
 */
#include "fleet.h"

#include "methods/stem/automaton.h"
#include "methods/stem/stem.h"
#include "methods/stem/stream.h"

#define SYMBOLS "DSU"

/* The paper's three sequences, each followed by an end mark. */
static const char example[] = "SDUSDSDUUSDS SUSDSUUSSUSSD UDSDUUSSUSUDSUSDDUSSD ";

static RunTree
mine_example(MiningLimits limits)
{
	uint8_t sequence[sizeof(example)];

	for (size_t i = 0; i < sizeof(example); i++)
		sequence[i] = (uint8_t) strcspn(SYMBOLS, (char[]){example[i], '\0'});
	return run_tree_mine(sequence, (int32_t) strlen(example), 1, 3, limits);
}

static char *
spell(const RunTree *tree, int32_t node)
{
	uint8_t events[MAX_RUN_LENGTH];
	const int32_t length = run_events(tree, node, events);
	char *text = NEW_ZEROS(length + 1, char);

	for (int32_t i = 0; i < length; i++)
		text[i] = SYMBOLS[events[i]];
	return text;
}

static int32_t
node_spelled(const RunTree *tree, const char *run)
{
	for (int32_t node = 1; node < tree->n_nodes; node++)
		if (strcmp(spell(tree, node), run) == 0)
			return node;
	return 0;
}

static int32_t
occurrences(const char *run)
{
	int32_t count = 0;

	for (const char *at = example; (at = strstr(at, run)) != NULL; at++)
		count++;
	return count;
}

static void
representativeness_matches_the_paper(void **state)
{
	const RunTree tree = mine_example((MiningLimits){3, 0, 1000});

	assert_close(run_representativeness(&tree, node_spelled(&tree, "SS")), 1, 1e-12);
	assert_close(run_representativeness(&tree, node_spelled(&tree, "SU")), 0.75, 1e-12);
	assert_close(run_representativeness(&tree, node_spelled(&tree, "SD")), 45.0 / 49, 1e-12);

	const RunTree pruned = run_tree_prune(&tree, 0.8);

	assert_true(run_is_leaf(&pruned, node_spelled(&pruned, "SU")));
	assert_int_not_equal(node_spelled(&pruned, "SDS"), 0);
	assert_int_not_equal(node_spelled(&pruned, "SSU"), 0);
}

static void
mining_keeps_exactly_the_frequent_runs(void **state)
{
	const RunTree tree = mine_example((MiningLimits){6, 2, 1000});
	const RunTree capped = mine_example((MiningLimits){6, 0, 10});

	for (size_t start = 0; start < strlen(example); start++)
		for (size_t length = 1; length <= LESSER(6, strcspn(example + start, " ")); length++)
		{
			const char *run = memcpy(NEW_ZEROS(length + 1, char), example + start, length);
			const int32_t node = node_spelled(&tree, run);

			assert_int_equal(node != 0 ? tree.counts[node] : 0,
			                 occurrences(run) > 2 ? occurrences(run) : 0);
			for (int32_t kept = 1; kept < capped.n_nodes && node_spelled(&capped, run) == 0; kept++)
				assert_true(capped.counts[kept] > occurrences(run));
		}
	assert_in_range(capped.n_nodes - 1, 3, 10);
}

/* Of the run at a node, starting from every spacing-th event. */
static int32_t
plain_count(const RunTree *tree, int32_t node, const uint8_t *sequence, int32_t length,
            int32_t stride, int32_t spacing)
{
	uint8_t run[MAX_RUN_LENGTH];
	const int32_t n_events = run_events(tree, node, run);
	int32_t count = 0;

	for (int32_t start = 0; start + (n_events - 1) * stride < length; start += spacing)
	{
		int32_t i = 0;

		while (i < n_events && sequence[start + i * stride] == run[i])
			i++;
		count += i == n_events;
	}
	return count;
}

/* A thinned and pruned tree lacks many suffixes of its runs, which an automaton must pass over. */
static void
mined_and_automaton_counts_agree_with_brute_force(void **state)
{
	const int32_t length = 2348;
	Random random = random_start(5, 0);

	for (int32_t stride = 1; stride <= 7; stride += 3)
	{
		uint8_t *sequence = memset(NEW_ARRAY(length + stride, uint8_t), 3, length + stride);

		for (int32_t i = 0; i < length; i++)
			sequence[i] = random_below(&random, 2) ? 1 : (uint8_t) random_below(&random, 3);

		const RunTree mined =
		    run_tree_mine(sequence, length, stride, 3, (MiningLimits){8, 1, 200, 4});
		const RunTree tree = run_tree_prune(&mined, 0.8);
		const Automaton automaton = automaton_of(&tree);
		int32_t *by_automaton = NEW_ARRAY(tree.n_nodes, int32_t);

		assert_true(tree.n_nodes > 30);
		automaton_count(&automaton, sequence, length, stride, by_automaton);
		for (int32_t node = 1; node < tree.n_nodes; node++)
		{
			assert_int_equal(tree.counts[node],
			                 plain_count(&tree, node, sequence, length, stride, 5));
			assert_int_equal(by_automaton[node],
			                 plain_count(&tree, node, sequence, length, stride, 1));
		}
	}
}

static void
events_are_the_signs_of_moves_between_means(void **state)
{
	const int32_t length = 37;
	const EventStream stream = {
	    .first_channel = 1, .n_channels = 2, .scale = 3, .deltas = {0.2F, 0.5F}};
	float values[3 * 37];
	Random random = random_start(3, 0);
	StreamWork work = stream_work_new(length);

	for (int32_t i = 0; i < COUNT_OF(values); i++)
		values[i] = (float) random_normal(&random);
	stream_events(&stream, &(Sample){values, length}, &work);
	for (int32_t step = 0; step + 6 <= length; step++)
	{
		int8_t signs[2];

		event_signs(&stream, work.events[step], signs);
		for (int64_t c = 0; c < 2; c++)
		{
			const float *x = values + (c + 1) * length + step;
			const double move = (x[3] + x[4] + x[5] - x[0] - x[1] - x[2]) / 3;

			assert_int_equal(signs[c] + 1,
			                 fabs(move) > stream.deltas[c] ? 1 + COMPARE(move, 0) : 1);
		}
	}
}

static void
the_paper_preset_gives_unit_vectors(void **state)
{
	const Fleet fleet = {20, 2, 2, 30};
	Settings options = {0};

	settings_put(&options, "preset", (SettingValue) TEXT_VALUE("paper"));

	const Writer bytes =
	    fit_rows(&stem_method, &features_task, options, fleet_rows(&fleet, &features_task));
	const Model *model = load_written(&bytes);
	const Series series = fleet_series(&fleet, 3);
	const float *features = features_for(model, &series);
	double squares = 0;

	for (int32_t j = 0; j < model->extractor.n_features; j++)
		squares += features[j] * features[j];
	assert_close(squares, 1, 1e-5);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(representativeness_matches_the_paper),
	    cmocka_unit_test(mining_keeps_exactly_the_frequent_runs),
	    cmocka_unit_test(mined_and_automaton_counts_agree_with_brute_force),
	    cmocka_unit_test(events_are_the_signs_of_moves_between_means),
	    cmocka_unit_test(the_paper_preset_gives_unit_vectors),
	};

	return RUN_TESTS(tests);
}
