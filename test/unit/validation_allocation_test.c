/*
 * validation_allocation_test.c
 *	  Fails each allocation of what mts_train does around its fits: splits, scores and promotion.
 */
#include "failing.h"

#include "validate/evaluation.h"
#include "validate/fit_groups.h"
#include "validate/ranking.h"
#include "validate/seen.h"
#include "validate/silhouette.h"

#define N_GROUPS (N_EXAMPLES / GROUP_SIZE)
#define GROUP_SIZE 15
#define N_EXAMPLES 90
#define LENGTH 24
#define STRIDE 12
#define GROUP_STEPS (STRIDE * GROUP_SIZE + LENGTH)

typedef struct Training
{
	const Criterion *criterion;
	bool has_axis;
	bool grouped;
	bool ordered;
	Series readings; /* of all groups, one after the other */
} Training;

/* Each group is a recording, and its examples are windows of it that overlap by half. */
static Series
window_of(const Training *training, int32_t example)
{
	const int32_t group = example / GROUP_SIZE;
	Series recording =
	    series_slice(&training->readings, (int64_t) group * GROUP_STEPS, GROUP_STEPS);

	if (training->has_axis)
		recording.axis = axis_of_numbers(1000 * group, 1);
	return series_slice(&recording, (int64_t) STRIDE * (example % GROUP_SIZE), LENGTH);
}

static void
visit_windows(const void *training, const bool *chosen, SeriesVisitor visit, void *arg)
{
	for (int32_t i = 0; i < N_EXAMPLES; i++)
		if (chosen == NULL || chosen[i])
		{
			const Series series = window_of(training, i);

			visit(i, &series, arg);
		}
}

static Examples
examples_for(const Training *training)
{
	Examples examples = {N_EXAMPLES, NEW_ARRAY(N_EXAMPLES, Example), training->grouped,
	                     training->ordered};

	for (int32_t i = 0; i < N_EXAMPLES; i++)
	{
		const Series series = window_of(training, i);
		Example *example = &examples.items[i];

		*example = example_of(&series);
		example->group = training->grouped ? 1 + i / GROUP_SIZE : 0;
		example->order = i;
		example->target = i % 7;
		if (training->criterion == &label_criterion)
			example->label = dictionary_add(&examples.labels, i / 3 % 2 == 0 ? "a" : "b");
	}
	return examples;
}

/* The answers are right, but for one in so many. */
static Predictions
predict(const Examples *examples, const bool *chosen, int32_t period)
{
	static const Channels channels = {1, 1, {1}};
	Predictions predictions = predictions_start(N_EXAMPLES);

	predictions.channels = &channels;
	predictions.known_labels = examples->labels;
	for (int32_t i = 0; i < N_EXAMPLES; i++)
		if (chosen[i])
		{
			const bool wrong = i % period == 0;

			predictions.made[i] = true;
			predictions.count++;
			predictions.values[i] = examples->items[i].target + wrong;
			if (examples->labels.count > 0)
				predictions.labels[i] = examples->labels.words[examples->items[i].label ^ wrong];
		}
	return predictions;
}

static void
train(const void *input, Writer *answer)
{
	const Training *training = input;
	const Examples examples = examples_for(training);
	const SeriesStore store = {visit_windows, training};
	Evaluation *evaluation = evaluation_start(&examples, &store, training->criterion,
	                                          criterion_metric(training->criterion, NULL));
	Writer record = writer_start();

	for (Split split; evaluation_next_split(evaluation, &split);)
	{
		const Predictions predictions = predict(&examples, split.held_out, 11);

		write_bytes(answer, fit_groups_of(&examples, split.trained), N_EXAMPLES * sizeof(uint64_t));
		evaluation_add(evaluation, &split, &predictions);
	}
	evaluation_finish(evaluation, &examples.labels);

	const Incumbent live = {1, false, true, predict(&examples, evaluation->comparable, 2)};

	write_settings(answer, &evaluation->candidate.scores);
	write_text(answer, promotion_judge(training->criterion, &evaluation->candidate, NULL).reason);
	write_text(answer, promotion_judge(training->criterion, &evaluation->candidate, &live).reason);
	write_ints(answer, split_assign_folds(&examples, 3), N_EXAMPLES);
	write_int(answer, durations_of(&examples) != NULL);
	seen_write(&examples, evaluation->hold_out.trained, &record);
	write_bytes(answer, seen_flags(&(Reader){record.data, record.size}, &examples), N_EXAMPLES);
}

static void
fail_training(Training training)
{
	training.readings = fleet_series(&(Fleet){1, 1, 1, N_GROUPS * GROUP_STEPS}, 0);
	fail_each_allocation(train, &training);
}

static void
each_kind_of_split(void **state)
{
	const Criterion *const criteria[] = {&label_criterion, &value_criterion};

	for (int32_t c = 0; c < COUNT_OF(criteria); c++)
	{
		fail_training((Training){criteria[c]});
		fail_training((Training){criteria[c], .has_axis = true});
		fail_training((Training){criteria[c], .has_axis = true, .grouped = true});
		fail_training((Training){criteria[c], true, true, .ordered = true});
	}
	fail_training((Training){&alarm_criterion, true, true, .ordered = true});
	fail_training((Training){&silhouette_criterion, .has_axis = true});
}

static void
rank(const void *input, Writer *answer)
{
	Ranking ranking = {0};

	for (int32_t i = 0; i < N_EXAMPLES; i++)
		ranking_add(&ranking, i % 3 == 0, i % 5);

	const Settings scores = ranking_scores(&ranking);

	write_settings(answer, &scores);
}

static void
ranking(void **state)
{
	fail_each_allocation(rank, NULL);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(each_kind_of_split),
	    cmocka_unit_test(ranking),
	};

	return run_failing_tests(__FILE__, tests, COUNT_OF(tests));
}
