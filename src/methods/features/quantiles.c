/*
 * quantiles.c
 *	  Describes each channel, and its differences, by the mean and some quantiles of the whole, of
 *	  each half, of each quarter and so on.
 *
 * These say what level a channel has and when, which shapes and kernels mostly do not.
 */
#include "methods/features/quantiles.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/simd.h"
#include "base/text.h"
#include "learn/reasons.h"
#include "methods/features/intervals.h"

#define MIN_INTERVAL 3
#define MAX_QUANTILES 64
#define STEPS_PER_QUANTILE 4
#define N_SIGNALS 2 /* the values and their differences */

static const OptionSpec options[] = {
    {"features", OPTION_INTEGER, NUMBER_VALUE(2000), "The most features.", 1, MAX_FEATURES},
    {NULL},
};

typedef struct Quantiles
{
	int32_t n_channels; /* evenly spaced, if there are too few features for all */
	Intervals intervals;
} Quantiles;

/* Returns the number of features. */
static int64_t
lay_out(Quantiles *plan)
{
	return (int64_t) plan->n_channels * N_SIGNALS * intervals_lay_out(&plan->intervals);
}

/* The fields: the number of channels, the depth, the quantiles of the whole. */
static void
quantiles_fit(Fit *fit)
{
	const int32_t budget = option_int(fit->options, "features");
	const int32_t length = training_set_median_length(fit->set);
	Quantiles plan = {fit->set->schema->channels.count,
	                  {1, CLAMP(length / STEPS_PER_QUANTILE, MIN_QUANTILES, MAX_QUANTILES)}};
	Intervals *intervals = &plan.intervals;

	while (intervals->depth < MAX_DEPTH && length >> intervals->depth >= MIN_INTERVAL)
		intervals->depth++;
	while (lay_out(&plan) > budget && plan.n_channels + intervals->depth > 2)
	{
		if (intervals->n_quantiles > GREATER(1 << intervals->depth, 2 * MIN_QUANTILES))
			intervals->n_quantiles -= 1 + intervals->n_quantiles / 8;
		else if (intervals->depth > 1)
			intervals->depth--;
		else
			plan.n_channels = GREATER(1, budget / N_SIGNALS / intervals->level_starts[1]);
	}
	write_int(fit->out, plan.n_channels);
	write_int(fit->out, intervals->depth);
	write_int(fit->out, intervals->n_quantiles);
}

static void
quantiles_load(Extractor *self, Reader *in)
{
	Quantiles *plan = NEW(Quantiles);

	plan->n_channels = read_int(in, 1, self->schema->channels.count);
	plan->intervals.depth = read_int(in, 1, MAX_DEPTH);
	plan->intervals.n_quantiles = read_int(in, MIN_QUANTILES, MAX_QUANTILES);
	self->n_features = (int32_t) LESSER(lay_out(plan), INT32_MAX);
	self->state = plan;
}

static int32_t
channel_at(const Extractor *self, int64_t position)
{
	return (int32_t) (position * self->schema->channels.count /
	                  ((const Quantiles *) self->state)->n_channels);
}

static size_t
quantiles_scratch_size(const Extractor *self, int32_t length)
{
	return intervals_scratch_size(length);
}

/* Each channel has the features of its values, and then those of its differences. */
static void
quantiles_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const Quantiles *plan = self->state;
	const int64_t per_signal = plan->intervals.level_starts[plan->intervals.depth];
	const float *channels[MAX_LANES];

	for (int32_t first = 0; first < plan->n_channels; first += MAX_LANES)
	{
		const int32_t count = LESSER(MAX_LANES, plan->n_channels - first);

		for (int32_t c = 0; c < count; c++)
			channels[c] = sample->values + (int64_t) channel_at(self, first + c) * sample->length;
		for (int32_t signal = 0; signal < N_SIGNALS; signal++)
		{
			Signals signals = {count, sample->length, channels, signal == 1};

			signals.features = features + ((int64_t) first * N_SIGNALS + signal) * per_signal;
			signals.stride = N_SIGNALS * per_signal;
			summarize_intervals(&plan->intervals, &signals, scratch);
		}
	}
}

/* A feature taken apart. */
typedef struct IntervalStatistic
{
	int32_t channel;
	bool differences;
	int32_t level;
	int32_t index;
	int32_t percentile; /* -1 for the mean */
} IntervalStatistic;

static IntervalStatistic
feature_statistic(const Extractor *self, int32_t feature)
{
	const Intervals *intervals = &((const Quantiles *) self->state)->intervals;
	const int32_t signal = feature / intervals->level_starts[intervals->depth];
	const int32_t position = feature % intervals->level_starts[intervals->depth];
	IntervalStatistic statistic = {channel_at(self, signal / N_SIGNALS), signal % N_SIGNALS == 1};

	while (intervals->level_starts[statistic.level + 1] <= position)
		statistic.level++;

	const int32_t n_quantiles = quantiles_at(intervals, statistic.level);
	const int32_t q = (position - intervals->level_starts[statistic.level]) % (n_quantiles + 1) - 1;

	statistic.index = (position - intervals->level_starts[statistic.level]) / (n_quantiles + 1);
	statistic.percentile = q <= 0 ? q : 100 * q / (n_quantiles - 1);
	return statistic;
}

static const char *
statistic_name(const IntervalStatistic *statistic)
{
	const int32_t percentile = statistic->percentile;
	const char *name = percentile < 0      ? "mean"
	                   : percentile == 0   ? "minimum"
	                   : percentile == 100 ? "maximum"
	                                       : format_text("%d%% quantile", percentile);

	return statistic->differences ? format_text("%s of changes", name) : name;
}

static FeatureNote
quantiles_describe_feature(const Extractor *self, int32_t feature)
{
	const IntervalStatistic statistic = feature_statistic(self, feature);
	const char *text = statistic_name(&statistic);

	if (statistic.level > 0)
		text = format_text("%s in part %d of %d", text, statistic.index + 1, 1 << statistic.level);
	if (self->schema->channels.count > 1)
		text = format_text("%s, on %s", text,
		                   channel_label(&self->schema->channels, statistic.channel));
	return (FeatureNote){text};
}

static void
quantiles_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	const IntervalStatistic statistic = feature_statistic(self, evidence->feature);
	int32_t first = 0;
	int32_t length = GREATER(sample->length - statistic.differences, 1);

	for (int32_t bit = statistic.level - 1; bit >= 0 && length > 1; bit--)
	{
		const bool second_half = (statistic.index >> bit) & 1;

		first += second_half ? length / 2 : 0;
		length = second_half ? length - length / 2 : length / 2;
	}
	evidence->first = first;
	evidence->last = LESSER(first + length + statistic.differences, sample->length) - 1;
	evidence_add_channel(evidence, statistic.channel);
	if (evidence->telling && !statistic.differences &&
	    statistic.percentile == (evidence->below_usual ? 0 : 100))
		evidence_narrow_to_extreme(evidence, sample, evidence->below_usual ? -1 : 1);
	if (!evidence->place_only)
		evidence->description = format_text("%s %s", evidence->below_usual ? "low" : "high",
		                                    statistic_name(&statistic));
}

const Method quantiles_method = {
    .name = "quantiles",
    .options = options,
    .fit = quantiles_fit,
    .load = quantiles_load,
    .scratch_size = quantiles_scratch_size,
    .transform = quantiles_transform,
    .describe_feature = quantiles_describe_feature,
    .locate = quantiles_locate,
};
