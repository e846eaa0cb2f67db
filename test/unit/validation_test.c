/*
 * validation_test.c
 *	  Splits, the record of rows seen and the bounds on luck, against brute force.
 */
#include "support.h"

#include "validate/chance.h"
#include "validate/seen.h"
#include "validate/split.h"

/* Windows of 10 at whole places below span; with a span of 0 they have no axis. */
static Examples
draw_examples(Random *random, int32_t count, int32_t n_groups, int64_t span)
{
	const Examples examples = {count, NEW_ZEROS(count, Example), n_groups > 1};

	for (int32_t i = 0; i < count; i++)
	{
		const double first = span > 0 ? (double) random_below(random, span) : NAN;

		examples.items[i] = (Example){.content = random_bits(random),
		                              .group = mix_bits(random_below(random, n_groups)),
		                              .first = first,
		                              .last = first + 9,
		                              .order = floor(first / 7),
		                              .label = (int32_t) random_below(random, 3)};
	}
	return examples;
}

static Split
split_hold_out(const Examples *examples)
{
	return split_for_fold(examples, split_into_fifths(examples), 0);
}

static bool
overlaps_any(const Example *example, const Examples *others, const bool *chosen, bool by_group)
{
	for (int32_t i = 0; i < others->count; i++)
	{
		const Example *other = &others->items[i];

		if (chosen[i] && (!by_group || other->group == example->group) &&
		    other->first <= example->last && example->first <= other->last)
			return true;
	}
	return false;
}

static bool
must_stay_together(SplitKind kind, const Example *a, const Example *b)
{
	return kind == SPLIT_BY_ORDER   ? a->order == b->order
	       : kind == SPLIT_BY_GROUP ? a->group == b->group
	       : kind == SPLIT_BY_AXIS  ? a->last == b->last
	                                : a->content == b->content;
}

static void
check_split(const Examples *examples, const Split *split, SplitKind kind)
{
	assert_int_equal(split->kind, kind);
	assert_in_range(split->n_held_out, examples->count / 12, examples->count / 2);
	for (int32_t i = 0; i < examples->count; i++)
	{
		const Example *example = &examples->items[i];

		assert_int_equal(split->trained[i],
		                 !split->held_out[i] &&
		                     !overlaps_any(example, examples, split->held_out, true));
		for (int32_t j = 0; j < i; j++)
			if (must_stay_together(kind, example, &examples->items[j]))
				assert_int_equal(split->held_out[i], split->held_out[j]);
	}
}

static void
splits_leak_nothing_and_ignore_row_order(void **state)
{
	for (int32_t seed = 0; seed < 20; seed++)
	{
		Random random = random_start(seed, 0);
		const SplitKind kind = (SplitKind) (seed % 4);
		Examples examples = draw_examples(&random, 150, kind <= SPLIT_BY_GROUP ? 10 : 1,
		                                  kind == SPLIT_BY_CONTENT ? 0 : 400);

		examples.ordered = kind == SPLIT_BY_ORDER;

		const Split split = split_hold_out(&examples);
		const int32_t *folds = split_assign_folds(&examples, 4);
		const int32_t *shuffle = random_permutation(&random, examples.count);
		Examples shuffled = examples;

		check_split(&examples, &split, kind);
		for (int32_t fold = 0; fold < 4; fold++)
		{
			const Split of_fold = split_for_fold(&examples, folds, fold);

			check_split(&examples, &of_fold, kind);
		}
		shuffled.items = NEW_ARRAY(examples.count, Example);
		for (int32_t i = 0; i < examples.count; i++)
			shuffled.items[i] = examples.items[shuffle[i]];

		const Split again = split_hold_out(&shuffled);
		const int32_t *folds_again = split_assign_folds(&shuffled, 4);

		for (int32_t i = 0; i < examples.count; i++)
		{
			assert_int_equal(again.held_out[i], split.held_out[shuffle[i]]);
			assert_int_equal(folds_again[i], folds[shuffle[i]]);
		}
	}
}

static void
more_rows_move_few_across_the_split(void **state)
{
	Random random = random_start(1, 0);
	const Examples tomorrow = draw_examples(&random, 2200, 1, 0);
	const Examples today = {2000, tomorrow.items};
	const Split before = split_hold_out(&today);
	const Split after = split_hold_out(&tomorrow);
	int32_t moved = 0;

	for (int32_t i = 0; i < today.count; i++)
		moved += before.held_out[i] != after.held_out[i];
	assert_in_range(moved, 0, today.count / 100);
}

static void
no_fold_is_empty_however_uneven_the_moments(void **state)
{
	for (int32_t crowded = 0; crowded < 5; crowded++)
	{
		Random random = random_start(crowded, 0);
		Examples examples = draw_examples(&random, 100, 1, 0);

		examples.ordered = true;
		for (int32_t i = 0; i < examples.count; i++)
			examples.items[i].order = i < 5 ? i : crowded;

		const int32_t *folds = split_assign_folds(&examples, 5);

		for (int32_t i = 0; i < examples.count; i++)
			assert_int_equal(folds[i], (int32_t) examples.items[i].order);
		assert_in_range(split_hold_out(&examples).n_held_out, 1, examples.count - 1);
	}
}

static Writer
record_of_all(const Examples *examples)
{
	Writer record = writer_start();

	seen_write(examples, memset(NEW_ARRAY(examples->count, bool), true, examples->count), &record);
	return record;
}

static bool *
flags_from(const Writer *record, const Examples *examples)
{
	Reader in = reader_of(record);

	return seen_flags(&in, examples);
}

static void
seen_rows_are_those_that_overlap(void **state)
{
	Random random = random_start(2, 0);
	const Examples old = draw_examples(&random, 200, 4, 5000);
	const Split split = split_hold_out(&old);
	Writer record = writer_start();

	seen_write(&old, split.trained, &record);
	for (int32_t grouping = 0; grouping < 3; grouping++)
	{
		Examples fresh = draw_examples(&random, 300, 4, 6000);

		fresh.grouping = grouping;

		const bool *seen = flags_from(&record, &fresh);

		for (int32_t i = 0; i < fresh.count; i++)
			assert_int_equal(seen[i], overlaps_any(&fresh.items[i], &old, split.trained,
			                                       fresh.grouping == old.grouping));
	}
}

static void
a_large_record_is_small_and_misses_nothing(void **state)
{
	Random random = random_start(3, 0);
	const Examples old = draw_examples(&random, 40000, 3, 100000000);
	const Examples strangers = draw_examples(&random, 10000, 3, 0);
	const Writer record = record_of_all(&old);
	int32_t mistaken = 0;

	assert_in_range(record.size, 0, 1000000);
	for (int32_t i = 0; i < old.count; i++)
		if (i % 2 == 0)
			old.items[i].content++;
		else
			old.items[i].first = old.items[i].last = NAN;

	const bool *seen = flags_from(&record, &old);

	for (int32_t i = 0; i < old.count; i++)
		assert_true(seen[i]);
	seen = flags_from(&record, &strangers);
	for (int32_t i = 0; i < strangers.count; i++)
		mistaken += seen[i];
	assert_in_range(mistaken, 0, 5);
}

static void
read_record(void *record)
{
	Random random = random_start(4, 0);
	const Examples examples = draw_examples(&random, 5, 2, 100);

	flags_from(record, &examples);
}

static void
a_damaged_record_is_refused_or_harmless(void **state)
{
	Random random = random_start(4, 0);
	const Examples examples = draw_examples(&random, 5, 2, 100);
	Writer record = record_of_all(&examples);

	for (size_t at = 0; at < record.size; at++)
	{
		assert_true(raises(read_record, &(Writer){record.data, at}));
		record.data[at] ^= 0xff;
		if (raises(read_record, &record))
			assert_int_equal(test_host.error_code, ERROR_BAD_BYTES);
		record.data[at] ^= 0xff;
	}
}

/* Sums the probabilities of all ways in which a guesser can answer 10 rows. */
static void
chance_bounds_the_exact_probability(void **state)
{
	enum
	{
		N = 10
	};

	for (int32_t rare = 1; rare <= N / 2; rare++)
		for (int32_t guessed = 1; guessed < N; guessed++)
		{
			const LabelTally tallies[] = {{rare, guessed}, {N - rare, N - guessed}, {0, 0}};

			for (int32_t percent = 60; percent <= 100; percent += 20)
			{
				const double bound =
				    chance_of_balanced_accuracy(percent / 100.0, tallies, 3, &(LabelRuns){0});
				double exact = 0;

				for (uint32_t answers = 0; answers < 1 << N; answers++)
				{
					const int32_t said_rare = __builtin_popcount(answers);
					const int32_t false_alarms = __builtin_popcount(answers >> rare);

					if (50.0 * (said_rare - false_alarms) / rare +
					        50.0 * (N - rare - false_alarms) / (N - rare) >=
					    percent)
						exact += pow((double) guessed / N, said_rare) *
						         pow(1 - (double) guessed / N, N - said_rare);
				}
				assert_true(exact <= bound * (1 + 1e-3));
				if (percent == 100)
					assert_close(bound / exact, 1, 1e-3);
			}
		}
}

/* The runs have 40 rows of one label and 60 of another. */
static void
check_chance_of_runs(LabelRuns runs, bool listed)
{
	const LabelRun *items = runs.items;
	const LabelTally tallies[] = {{40, 40}, {60, 60}};

	for (int32_t percent = 60; percent <= 100; percent += 10)
	{
		const double bound = chance_of_balanced_accuracy(percent / 100.0, tallies, 2, &runs);
		double exact = 0;

		for (uint32_t hits = 0; hits < 1U << runs.count; hits++)
		{
			double score = 0;
			double probability = 1;

			for (int32_t r = 0; r < runs.count; r++)
			{
				const LabelTally *tally = &tallies[items[r].label];
				const bool hit = hits >> r & 1;

				score += hit ? 50.0 * items[r].rows / tally->rows : 0;
				probability *= (hit ? tally->predicted : 100 - tally->predicted) / 100.0;
			}
			exact += score >= percent - 1e-9 ? probability : 0;
		}
		assert_true(exact <= bound * (1 + 1e-3));
		if (listed || percent == 100)
			assert_close(bound / exact, 1, 1e-3);
	}
}

static void
chance_takes_a_run_for_one_guess(void **state)
{
	LabelRun many[17] = {{0, 30}, {0, 9}, {0, 1}};

	for (int32_t r = 3; r < 17; r++)
		many[r] = (LabelRun){1, r == 3 ? 8 : 4};
	check_chance_of_runs((LabelRuns){17, many}, false);
	check_chance_of_runs(
	    (LabelRuns){6, (LabelRun[]){{0, 30}, {0, 9}, {0, 1}, {1, 25}, {1, 20}, {1, 15}}}, true);
	assert_close(
	    chance_of_rmse(1, 2, 40, &(LabelRuns){4, (LabelRun[]){{0, 10}, {0, 10}, {0, 10}, {0, 10}}}),
	    0.25, 1e-9);
}

/* The best line through unrelated numbers is the luckiest that a regressor can be. */
static void
chance_bounds_a_lucky_regression(void **state)
{
	enum
	{
		N = 8,
		DRAWS = 10000
	};
	Random random = random_start(5, 0);
	int32_t lucky = 0;

	for (int32_t draw = 0; draw < DRAWS; draw++)
	{
		double sum = 0;
		double squares = 0;
		double along = 0;

		for (int32_t i = 0; i < N; i++)
		{
			const double target = random_normal(&random);

			sum += target;
			squares += target * target;
			along += (i % 2 == 0 ? target : -target) / sqrt(N);
		}
		squares -= sum * sum / N;
		lucky += chance_of_rmse(sqrt(squares - along * along), sqrt(squares), N, &(LabelRuns){0}) <=
		         0.05;
	}
	assert_in_range(lucky, DRAWS / 100, DRAWS / 20);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(splits_leak_nothing_and_ignore_row_order),
	    cmocka_unit_test(more_rows_move_few_across_the_split),
	    cmocka_unit_test(no_fold_is_empty_however_uneven_the_moments),
	    cmocka_unit_test(seen_rows_are_those_that_overlap),
	    cmocka_unit_test(a_large_record_is_small_and_misses_nothing),
	    cmocka_unit_test(a_damaged_record_is_refused_or_harmless),
	    cmocka_unit_test(chance_bounds_the_exact_probability),
	    cmocka_unit_test(chance_takes_a_run_for_one_guess),
	    cmocka_unit_test(chance_bounds_a_lucky_regression),
	};

	return RUN_TESTS(tests);
}
