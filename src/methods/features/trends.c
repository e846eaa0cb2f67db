/*
 * trends.c
 *	  Describes the joint state of the channels.
 *
 * Each channel is reduced to its mean and its least-squares slope, which average its noise away.  A
 * feature is max(0, w.s + b) for these standardised statistics s and a random w and b, so a linear
 * head can follow smooth functions of several channels at once, such as the wear of a machine.
 */
#include "methods/features/trends.h"

#include <math.h>

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/text.h"

#define N_STATISTICS 2

/* Many channels are taken in groups, and each feature mixes one group. */
#define MAX_GROUP_CHANNELS 32
#define MAX_WIDTH (MAX_GROUP_CHANNELS * N_STATISTICS)

#define FEATURES_PER_STATISTIC 32
#define MAX_MEASURED_ROWS 1000
#define MIN_DEVIATION 1e-4

/* The deviation of w.s, where that of b is 1. */
#define MIXING_GAIN 1.5

static const OptionSpec options[] = {
    {"features", OPTION_INTEGER, NUMBER_VALUE(1000), "The most features.", 1, MAX_FEATURES},
    {NULL},
};

typedef struct Trends
{
	int32_t n_groups;
	int32_t width;        /* the statistics of a group */
	int32_t per_group;    /* features */
	const float *means;   /* n_groups by width */
	const float *weights; /* features by width, with the standardisation in them */
	const float *biases;
} Trends;

/* Groups are of one size and spread evenly, so neighbours may share channels. */
static int32_t
first_channel(const Trends *trends, const Schema *schema, int32_t group)
{
	const int64_t spare = schema->channels.count - trends->width / N_STATISTICS;

	return (int32_t) (spare * group / GREATER(trends->n_groups - 1, 1));
}

/* The slope is over a time that runs from -1 to 1, so that it does not depend on the length. */
static void
measure_group(const Trends *trends, const Schema *schema, const Sample *sample, int32_t group,
              float *statistics)
{
	const double n = sample->length;
	const float *x =
	    sample->values + (int64_t) first_channel(trends, schema, group) * sample->length;

	for (int32_t at = 0; at < trends->width; at += N_STATISTICS, x += sample->length)
	{
		double sum = 0;
		double moment = 0;

		for (int32_t step = 0; step < sample->length; step++)
		{
			sum += x[step];
			moment += x[step] * (step - (n - 1) / 2);
		}
		statistics[at] = (float) (sum / n);
		statistics[at + 1] = (float) (6 * moment / (n * (n + 1)));
		check_cancel();
	}
}

static void
fit_group(const Trends *trends, const TrainingSet *rows, int32_t group, Random *random,
          float *means, float *weights)
{
	static const float zeros[MAX_WIDTH];
	double sums[MAX_WIDTH] = {0};
	double squares[MAX_WIDTH] = {0};
	double gains[MAX_WIDTH];
	float statistics[MAX_WIDTH];
	int32_t n_varying = 0;

	for (int32_t i = 0; i < rows->n_rows; i++)
	{
		measure_group(trends, rows->schema, &rows->rows[i], group, statistics);
		array_kernels()->add_moments(statistics, zeros, trends->width, sums, squares);
	}
	for (int32_t j = 0; j < trends->width; j++)
	{
		const double mean = sums[j] / rows->n_rows;
		const double variance = squares[j] / rows->n_rows - mean * mean;

		means[j] = (float) mean;
		gains[j] = variance > MIN_DEVIATION * MIN_DEVIATION ? 1 / sqrt(variance) : 0;
		n_varying += gains[j] > 0;
	}

	/* Uniform from -1 to 1 has a variance of a third. */
	const double scale = MIXING_GAIN * sqrt(3.0 / GREATER(n_varying, 1));

	for (int32_t feature = 0; feature < trends->per_group; feature++)
		for (int32_t j = 0; j < trends->width; j++)
			*weights++ = (float) (scale * gains[j] * (2 * random_uniform(random) - 1));
}

/* The fields: groups, channels of a group, features of a group, means, weights, biases. */
static void
trends_fit(Fit *fit)
{
	const int32_t n_channels = fit->set->schema->channels.count;
	const int32_t budget = option_int(fit->options, "features");
	const int32_t n_groups = (int32_t) ceil_div(n_channels, MAX_GROUP_CHANNELS);
	const TrainingSet rows = training_set_sample(fit->set, MAX_MEASURED_ROWS, fit->seed);
	Trends trends = {LESSER(n_groups, budget),
	                 N_STATISTICS * (int32_t) ceil_div(n_channels, n_groups)};
	Random random = random_start(fit->seed, 0);

	trends.per_group = LESSER(budget / trends.n_groups, FEATURES_PER_STATISTIC * trends.width);

	const int64_t n_features = (int64_t) trends.n_groups * trends.per_group;
	float *means = NEW_ARRAY((size_t) trends.n_groups * trends.width, float);
	float *weights = NEW_ARRAY(n_features * trends.width, float);
	float *biases = NEW_ARRAY(n_features, float);

	for (int64_t group = 0; group < trends.n_groups; group++)
		fit_group(&trends, &rows, (int32_t) group, &random, means + group * trends.width,
		          weights + group * trends.per_group * trends.width);
	for (int64_t feature = 0; feature < n_features; feature++)
		biases[feature] = (float) random_normal(&random);

	write_int(fit->out, trends.n_groups);
	write_int(fit->out, trends.width / N_STATISTICS);
	write_int(fit->out, trends.per_group);
	write_floats(fit->out, means, (int64_t) trends.n_groups * trends.width);
	write_floats(fit->out, weights, n_features * trends.width);
	write_floats(fit->out, biases, n_features);
}

static void
trends_load(Extractor *self, Reader *in)
{
	Trends *trends = NEW(Trends);

	trends->n_groups = read_int(in, 1, MAX_FEATURES);
	trends->width =
	    N_STATISTICS * read_int(in, 1, LESSER(self->schema->channels.count, MAX_GROUP_CHANNELS));
	trends->per_group = read_int(in, 1, MAX_FEATURES / trends->n_groups);
	self->n_features = trends->n_groups * trends->per_group;
	trends->means = read_floats(in, (int64_t) trends->n_groups * trends->width);
	trends->weights = read_floats(in, (int64_t) self->n_features * trends->width);
	trends->biases = read_floats(in, self->n_features);
	self->state = trends;
}

static size_t
trends_scratch_size(const Extractor *self, int32_t length)
{
	return 0;
}

static void
centered_statistics(const Extractor *self, const Sample *sample, int32_t group, float *statistics)
{
	const Trends *trends = self->state;

	measure_group(trends, self->schema, sample, group, statistics);
	array_kernels()->add_multiple(-1, trends->means + (int64_t) group * trends->width,
	                              trends->width, statistics);
}

static void
trends_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const Trends *trends = self->state;
	float statistics[MAX_WIDTH];

	for (int64_t first = 0; first < self->n_features; first += trends->per_group)
	{
		centered_statistics(self, sample, (int32_t) (first / trends->per_group), statistics);
		array_kernels()->dots(trends->weights + first * trends->width, trends->per_group,
		                      statistics, trends->width, features + first);
	}
	for (int32_t feature = 0; feature < self->n_features; feature++)
		features[feature] = GREATER(features[feature] + trends->biases[feature], 0);
}

static FeatureNote
trends_describe_feature(const Extractor *self, int32_t feature)
{
	return (FeatureNote){format_text("mixture %d of the channels' levels and trends", feature + 1)};
}

/*
 * Names the statistic that raises the feature most or, if the feature is below usual, lowers it
 * most.
 */
static void
trends_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	static const char *const names[N_STATISTICS][2] = {{"low level", "high level"},
	                                                   {"downward trend", "upward trend"}};
	const Trends *trends = self->state;
	const int32_t group = evidence->feature / trends->per_group;
	const float *weights = trends->weights + (int64_t) evidence->feature * trends->width;
	float statistics[MAX_WIDTH];
	double pushes[MAX_WIDTH];

	centered_statistics(self, sample, group, statistics);
	for (int32_t j = 0; j < trends->width; j++)
		pushes[j] = (evidence->below_usual ? -1.0 : 1.0) * weights[j] * statistics[j];

	const int32_t strongest = index_of_max(pushes, trends->width);

	evidence->first = 0;
	evidence->last = sample->length - 1;
	evidence_add_channel(evidence,
	                     first_channel(trends, self->schema, group) + strongest / N_STATISTICS);
	evidence->description = names[strongest % N_STATISTICS][statistics[strongest] > 0];
}

const Method trends_method = {
    .name = "trends",
    .options = options,
    .fit = trends_fit,
    .load = trends_load,
    .scratch_size = trends_scratch_size,
    .transform = trends_transform,
    .describe_feature = trends_describe_feature,
    .locate = trends_locate,
};
