/*
 * statistics.c
 *	  Describes each channel by a few plain statistics: its level, spread, trend and roughness.
 *
 * They are few and each means something by itself, which is what trees need of their features.
 */
#include "methods/features/statistics.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "heads/trees.h"
#include "methods/features/statistics_kernels.h"

#define DEFAULT_FEATURES 1000

/* Ratios to a smaller spread than this would measure only rounding. */
#define FLAT_SPREAD 1e-4

/* Sums of floats are taken over pieces of this length, which bounds their error. */
#define PIECE 4096

/* Stored by position, so never reordered. */
typedef enum ChannelStatistic
{
	MEAN,
	DEVIATION,
	MINIMUM,
	MAXIMUM,
	SLOPE,
	TREND_END, /* where the least-squares line ends */
	RECENT_MEAN,
	LATEST,
	SKEWNESS,
	CORRELATION, /* with the next channel */
	MEAN_STEP,
	CHANGE_OVER_2, /* the mean change over 2, 4 and 8 steps, against the deviation */
	CHANGE_OVER_4,
	CHANGE_OVER_8,
	N_STATISTICS
} ChannelStatistic;

/* Each statistic's name, and the words for a low and for a high value. */
static const char *const words[N_STATISTICS][3] = {
    [MEAN] = {"mean", "low level", "high level"},
    [DEVIATION] = {"standard deviation", "little variation", "much variation"},
    [MINIMUM] = {"minimum", "low minimum", "high minimum"},
    [MAXIMUM] = {"maximum", "low maximum", "high maximum"},
    [SLOPE] = {"slope", "lower trend than usual", "higher trend than usual"},
    [TREND_END] = {"end of the trend line", "trend that ends low", "trend that ends high"},
    [RECENT_MEAN] = {"mean of the last quarter", "low recent level", "high recent level"},
    [LATEST] = {"latest value", "low latest value", "high latest value"},
    [SKEWNESS] = {"skewness", "dips rather than peaks", "peaks rather than dips"},
    [CORRELATION] = {"correlation with the next channel", "less agreement with the next channel",
                     "more agreement with the next channel"},
    [MEAN_STEP] = {"mean size of a step", "small steps", "large steps"},
    [CHANGE_OVER_2] = {"relative change over 2 steps", "smooth over 2 steps", "rough over 2 steps"},
    [CHANGE_OVER_4] = {"relative change over 4 steps", "smooth over 4 steps", "rough over 4 steps"},
    [CHANGE_OVER_8] = {"relative change over 8 steps", "smooth over 8 steps", "rough over 8 steps"},
};

static const OptionSpec options[] = {
    {"features", OPTION_INTEGER, NUMBER_VALUE(DEFAULT_FEATURES), "The most features.", 1,
     MAX_FEATURES},
    {NULL},
};

/* The one field is the number of channels, which are evenly spaced if not all can be afforded. */
static void
statistics_fit(Fit *fit)
{
	if (trees_have_enough_rows(fit->set))
		write_int(fit->out, CLAMP(option_int(fit->options, "features") / N_STATISTICS, 1,
		                          fit->set->schema->channels.count));
}

static void
statistics_load(Extractor *self, Reader *in)
{
	self->n_features = N_STATISTICS * read_int(in, 1, self->schema->channels.count);
}

Extractor
statistics_extractor(const Schema *schema)
{
	const int32_t n_channels = LESSER(DEFAULT_FEATURES / N_STATISTICS, schema->channels.count);

	return (Extractor){&statistics_method, .schema = schema,
	                   .n_features = N_STATISTICS * n_channels};
}

static size_t
statistics_scratch_size(const Extractor *self, int32_t length)
{
	return 0;
}

static int32_t
channel_of(const Extractor *self, int64_t feature)
{
	return (int32_t) (feature / N_STATISTICS * self->schema->channels.count /
	                  (self->n_features / N_STATISTICS));
}

static int32_t
recent_length(int32_t length)
{
	return GREATER(length / 4, 1);
}

static double
mean_change(const float *x, int32_t length, int32_t lag)
{
	double sum = 0;

	for (int32_t first = lag; first < length; first += PIECE)
		sum += statistics_kernels()->sum_of_distances(x + first, x + first - lag,
		                                              LESSER(PIECE, length - first));
	return sum / GREATER(length - lag, 1);
}

/* The slope is over a time that runs from -1 to 1, so that it does not depend on the length. */
static void
measure_channel(const float *x, int32_t length, float *features)
{
	const StatisticsKernels *kernels = statistics_kernels();
	const double n = length;
	const float mean = (float) (kernels->sum(x, length) / n);
	const int32_t recent = recent_length(length);
	ChannelSums sums = {.least = x[0], .greatest = x[0]};

	for (int32_t first = 0; first < length; first += PIECE)
		kernels->add_sums(x + first, LESSER(PIECE, length - first), mean,
		                  (float) (first - (n - 1) / 2), &sums);
	check_cancel();

	const double deviation = sqrt(sums.squares / n);
	const double spread = deviation + FLAT_SPREAD;

	features[MEAN] = mean;
	features[DEVIATION] = (float) deviation;
	features[MINIMUM] = sums.least;
	features[MAXIMUM] = sums.greatest;
	features[SLOPE] = (float) (6 * sums.moment / (n * (n + 1)));
	features[TREND_END] = mean + features[SLOPE];
	features[RECENT_MEAN] = (float) (kernels->sum(x + length - recent, recent) / recent);
	features[LATEST] = x[length - 1];
	features[SKEWNESS] = (float) (sums.cubes / n / (spread * spread * spread));
	features[MEAN_STEP] = (float) mean_change(x, length, 1);
	for (int32_t statistic = CHANGE_OVER_2; statistic <= CHANGE_OVER_8; statistic++)
	{
		features[statistic] =
		    (float) (mean_change(x, length, 2 << (statistic - CHANGE_OVER_2)) / spread);
		check_cancel();
	}
}

static void
statistics_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const int64_t length = sample->length;

	memset(features, 0, self->n_features * sizeof(float));
	for (int32_t first = 0; first < self->n_features; first += N_STATISTICS)
	{
		const float *x = sample_channel(sample, channel_of(self, first));

		if (x != NULL)
			measure_channel(x, sample->length, features + first);
	}
	for (int32_t first = 0; first < self->n_features; first += N_STATISTICS)
	{
		const int32_t next = (first + N_STATISTICS) % self->n_features;
		const float *x = sample_channel(sample, channel_of(self, first));
		const float *y = sample_channel(sample, channel_of(self, next));
		double products = 0;

		if (x == NULL || y == NULL || next == first)
			continue;
		for (int32_t step = 0; step < length; step += PIECE)
			products += statistics_kernels()->sum_of_products(
			    x + step, features[first + MEAN], y + step, features[next + MEAN],
			    (int32_t) LESSER(PIECE, length - step));
		features[first + CORRELATION] =
		    (float) (products / (double) length / (features[first + DEVIATION] + FLAT_SPREAD) /
		             (features[next + DEVIATION] + FLAT_SPREAD));
		check_cancel();
	}
}

static FeatureNote
statistics_describe_feature(const Extractor *self, int32_t feature)
{
	return (FeatureNote){
	    format_text("%s, on %s", words[feature % N_STATISTICS][0],
	                channel_label(&self->schema->channels, channel_of(self, feature)))};
}

static void
statistics_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	const ChannelStatistic statistic = evidence->feature % N_STATISTICS;

	evidence->first = statistic == LATEST        ? sample->length - 1
	                  : statistic == RECENT_MEAN ? sample->length - recent_length(sample->length)
	                                             : 0;
	evidence->last = sample->length - 1;
	evidence_add_channel(evidence, channel_of(self, evidence->feature));
	evidence->description = words[statistic][evidence->below_usual ? 1 : 2];
}

const Method statistics_method = {
    .name = "statistics",
    .options = options,
    .fit = statistics_fit,
    .load = statistics_load,
    .scratch_size = statistics_scratch_size,
    .transform = statistics_transform,
    .describe_feature = statistics_describe_feature,
    .locate = statistics_locate,
};
