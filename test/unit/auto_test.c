/*
 * auto_test.c
 *	  auto's own blocks against brute force, and the finding of overlapping windows.
 */
#include "fleet.h"

#include <stdlib.h>

#include "dataset/assemble.h"
#include "methods/features/quantiles.h"
#include "methods/features/thresholds.h"
#include "methods/features/trends.h"
#include "methods/rocket/rocket.h"

static Sample
noise_sample(int32_t n_channels, int32_t length)
{
	float *values = NEW_ARRAY((size_t) n_channels * length, float);
	Random random = random_start(length, n_channels);

	for (int32_t i = 0; i < n_channels * length; i++)
		values[i] = (float) random_normal(&random);
	return (Sample){values, length};
}

static Extractor
fit_to_set(const Method *method, const TrainingSet *set)
{
	const Settings options = method_resolve_options(method, &(Settings){0});
	Writer bytes = writer_start();
	Writer ignored = writer_start();

	method->fit(&(Fit){.set = set, .options = &options, .out = &bytes, .chosen = &ignored});

	Reader in = reader_of(&bytes);

	return extractor_load(NULL, method, set->schema, &in);
}

static Extractor
fit_extractor(const Method *method, const Fleet *fleet)
{
	RowStore rows = fleet_rows(fleet, &features_task);
	const TrainingSet set =
	    assemble_training_set(&rows, &method->input, SUPERVISION_NONE, SCALE_CHANNEL, NULL, false);

	return fit_to_set(method, &set);
}

static float *
features_of(const Extractor *extractor, const Sample *sample)
{
	float *features = NEW_ARRAY(extractor->n_features, float);

	extractor_transform_rows(extractor, sample, 1, features);
	return features;
}

/* Each feature is recomputed from what its own explanation says that it is. */
static void
quantiles_are_what_they_say(void **state)
{
	const Extractor extractor = fit_extractor(&quantiles_method, &(Fleet){4, 2, 2, 20});

	for (int32_t length = 2; length < 600; length += length < 90 ? 7 : 201)
	{
		const Sample sample = noise_sample(2, length);
		const float *features = features_of(&extractor, &sample);

		for (int32_t j = 0; j < extractor.n_features; j++)
		{
			Evidence evidence = {.feature = j};
			float values[600];
			double mean = 0;

			quantiles_method.locate(&extractor, &sample, &evidence);

			const char *name = evidence.description + strlen("high ");
			const bool changes = strstr(name, "changes") != NULL;
			const float *x =
			    sample.values + (int64_t) evidence.channels[0] * length + evidence.first;
			const int32_t count = evidence.last - evidence.first + !changes;
			const double share = strstr(name, "maximum") != NULL ? 1 : strtod(name, NULL) / 100;
			const double rank = share * (count - 1);

			for (int32_t i = 0; i < count; i++)
				mean += (values[i] = changes ? x[i + 1] - x[i] : x[i]) / (double) count;

			const double low = select_float(values, count, (int64_t) floor(rank));
			const double high = select_float(values, count, (int64_t) ceil(rank));

			assert_close(features[j],
			             strstr(name, "mean") != NULL ? mean
			                                          : low + (rank - floor(rank)) * (high - low),
			             1e-5);
		}
	}
}

/* The added wiggle has no mean and no slope. */
static void
trends_see_only_means_and_slopes(void **state)
{
	const Extractor extractor = fit_extractor(&trends_method, &(Fleet){9, 3, 1, 4});
	const float *line = features_of(&extractor, &(Sample){(float[]){0, 1, 2, 3}, 4});
	const float *wiggled = features_of(&extractor, &(Sample){(float[]){1, 0, 1, 4}, 4});
	const float *reversed = features_of(&extractor, &(Sample){(float[]){3, 2, 1, 0}, 4});
	int32_t n_different = 0;

	for (int32_t j = 0; j < extractor.n_features; j++)
	{
		assert_close(wiggled[j], line[j], 1e-5);
		n_different += reversed[j] != line[j];
	}
	assert_true(n_different > extractor.n_features / 2);
}

/* The two classes lie about the levels 0 and 1, so some cut of the means parts them exactly. */
static void
the_best_rule_parts_the_classes(void **state)
{
	RowStore rows = fleet_rows(&(Fleet){40, 2, 1, 30}, &classification_task);
	const TrainingSet set = assemble_training_set(&rows, &thresholds_method.input,
	                                              SUPERVISION_LABEL, SCALE_CHANNEL, NULL, false);
	const Extractor extractor = fit_to_set(&thresholds_method, &set);

	for (int32_t i = 0; i < set.n_rows; i++)
		assert_close(features_of(&extractor, &set.rows[i])[0], 100 * set.classes[i], 1e-4);
}

/* Windows of 20 steps from 25 recordings, whose number is the target. */
static TrainingSet
windows_of_recordings(int32_t stride)
{
	RowStore rows = {0};

	for (int32_t recording = 0; recording < 25; recording++)
	{
		const Series whole = fleet_series(&(Fleet){1, 1, 2, 80}, recording);

		for (int32_t first = 0; first + 20 <= whole.length; first += stride)
		{
			const Series window = series_slice(&whole, first, 20);

			row_store_add(&rows, training_row_of(&window), (RowTags){NULL, recording});
		}
	}
	return assemble_training_set(&rows, &rocket_method.input, SUPERVISION_TARGET, SCALE_CHANNEL,
	                             NULL, false);
}

static void
overlapping_windows_share_a_fold(void **state)
{
	assert_null(windows_of_recordings(20).groups);
	for (int32_t stride = 1; stride <= 10; stride += 9)
	{
		const TrainingSet set = windows_of_recordings(stride);
		const int32_t *folds = training_set_folds(&set, 5, 0);

		for (int32_t i = 1; i < set.n_rows; i++)
		{
			const bool same_recording = set.targets[i] == set.targets[i - 1];

			assert_int_equal(set.groups[i] == set.groups[i - 1], same_recording);
			assert_true(!same_recording || folds[i] == folds[i - 1]);
		}
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(quantiles_are_what_they_say),
	    cmocka_unit_test(trends_see_only_means_and_slopes),
	    cmocka_unit_test(the_best_rule_parts_the_classes),
	    cmocka_unit_test(overlapping_windows_share_a_fold),
	};

	return RUN_TESTS(tests);
}
