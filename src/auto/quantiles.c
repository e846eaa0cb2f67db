/*
 * quantiles.c
 *	  Describes each channel, and its differences, by the mean and some quantiles of the whole, of
 *	  each half, of each quarter and so on.
 *
 * These say what level a channel has and when, which shapes and kernels mostly do not.  The
 * intervals are the very runs that a merge sort passes through, so one sort serves them all.
 */
#include "auto/quantiles.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"

#define MAX_DEPTH 6
#define MIN_INTERVAL 3
#define MIN_QUANTILES 2
#define MAX_QUANTILES 64
#define STEPS_PER_QUANTILE 4
#define N_SIGNALS 2 /* the values and their differences */

#define INSERTION_SORT_LENGTH 8
#define STEPS_BETWEEN_CHECKS 65536

static const OptionSpec options[] = {
    {"features", OPTION_INTEGER, NUMBER_VALUE(2000), "The most features.", 1, MAX_FEATURES},
    {NULL},
};

typedef struct Quantiles
{
	int32_t n_channels;  /* spread evenly, if the features would not go round all of them */
	int32_t depth;       /* the levels of halving, counting the whole as one */
	int32_t n_quantiles; /* of the whole; each level has half as many for an interval */
	int32_t level_starts[MAX_DEPTH + 1]; /* among one signal's features */
} Quantiles;

static int32_t
quantiles_at(const Quantiles *plan, int32_t level)
{
	return GREATER(plan->n_quantiles >> level, MIN_QUANTILES);
}

/* Returns the number of features. */
static int64_t
lay_out(Quantiles *plan)
{
	for (int32_t level = 0; level < plan->depth; level++)
		plan->level_starts[level + 1] =
		    plan->level_starts[level] + ((quantiles_at(plan, level) + 1) << level);
	return (int64_t) plan->n_channels * N_SIGNALS * plan->level_starts[plan->depth];
}

/* The fields: the number of channels, the depth, the quantiles of the whole. */
static void
quantiles_fit(Fit *fit)
{
	const int32_t budget = option_int(fit->options, "features");
	const int32_t length = training_set_median_length(fit->set);
	Quantiles plan = {fit->set->schema->channels.count, 1,
	                  CLAMP(length / STEPS_PER_QUANTILE, MIN_QUANTILES, MAX_QUANTILES)};

	while (plan.depth < MAX_DEPTH && length >> plan.depth >= MIN_INTERVAL)
		plan.depth++;
	while (lay_out(&plan) > budget && plan.n_channels + plan.depth > 2)
	{
		if (plan.n_quantiles > GREATER(1 << plan.depth, 2 * MIN_QUANTILES))
			plan.n_quantiles -= 1 + plan.n_quantiles / 8;
		else if (plan.depth > 1)
			plan.depth--;
		else
			plan.n_channels = GREATER(1, budget / N_SIGNALS / plan.level_starts[1]);
	}
	write_int(fit->out, plan.n_channels);
	write_int(fit->out, plan.depth);
	write_int(fit->out, plan.n_quantiles);
}

static void
quantiles_load(Extractor *self, Reader *in)
{
	Quantiles *plan = NEW(Quantiles);

	plan->n_channels = read_int(in, 1, self->schema->channels.count);
	plan->depth = read_int(in, 1, MAX_DEPTH);
	plan->n_quantiles = read_int(in, MIN_QUANTILES, MAX_QUANTILES);
	self->n_features = (int32_t) LESSER(lay_out(plan), INT32_MAX);
	self->state = plan;
}

static int32_t
channel_at(const Extractor *self, int64_t position)
{
	return (int32_t) (position * self->schema->channels.count /
	                  ((const Quantiles *) self->state)->n_channels);
}

/* Works from both ends at once, which halves the chain of steps that wait for each other. */
static void
merge_halves(const float *from, int32_t length, float *to)
{
	const int32_t half = length / 2;
	int32_t left = 0;
	int32_t right = half;
	int32_t left_end = half - 1;
	int32_t right_end = length - 1;

	for (int32_t i = 0; i < half; i++)
	{
		const bool from_right = from[right] < from[left];
		const bool from_left_end = from[right_end] < from[left_end];

		to[i] = LESSER(from[right], from[left]);
		to[length - 1 - i] = GREATER(from[left_end], from[right_end]);
		right += from_right;
		left += !from_right;
		left_end -= from_left_end;
		right_end -= !from_left_end;
	}
	if (length % 2 == 1)
		to[half] = from[left <= left_end ? left : right];
}

/* The mean, then evenly spaced quantiles from the least value to the greatest. */
static void
summarize(const float *sorted, int32_t length, double sum, int32_t n_quantiles, float *features)
{
	const double spacing = (length - 1.0) / (n_quantiles - 1);

	features[0] = (float) (sum / length);
	for (int32_t q = 0; q < n_quantiles; q++)
	{
		const int32_t below = LESSER((int32_t) (q * spacing), length - 1);
		const int32_t above = LESSER(below + 1, length - 1);

		features[q + 1] =
		    sorted[below] + (float) (q * spacing - below) * (sorted[above] - sorted[below]);
	}
}

/*
 * Sorts an interval into sorted, and returns its sum; both arrays start with its values.  An
 * interval of one step is both of its own halves, so that a short series still has every feature.
 */
static double
sort_interval(const Quantiles *plan, int32_t level, int32_t index, float *sorted, float *spare,
              int32_t length, float *features)
{
	const int32_t half = length / 2;
	double sum = 0;

	if (length > STEPS_BETWEEN_CHECKS)
		check_cancel();
	if (level + 1 < plan->depth && length == 1)
	{
		sort_interval(plan, level + 1, 2 * index, sorted, spare, 1, features);
		sum = sort_interval(plan, level + 1, 2 * index + 1, sorted, spare, 1, features);
	}
	else if (level + 1 < plan->depth || length > INSERTION_SORT_LENGTH)
	{
		sum = sort_interval(plan, level + 1, 2 * index, spare, sorted, half, features) +
		      sort_interval(plan, level + 1, 2 * index + 1, spare + half, sorted + half,
		                    length - half, features);
		merge_halves(spare, length, sorted);
	}
	else
		for (int32_t i = 0; i < length; i++)
		{
			float carried = sorted[i];

			sum += carried;
			for (int32_t at = 0; at < i; at++)
			{
				const float value = sorted[at];

				sorted[at] = LESSER(value, carried);
				carried = GREATER(value, carried);
			}
			sorted[i] = carried;
		}

	if (level < plan->depth)
		summarize(sorted, length, sum, quantiles_at(plan, level),
		          features + plan->level_starts[level] +
		              (int64_t) index * (quantiles_at(plan, level) + 1));
	return sum;
}

static size_t
quantiles_scratch_size(const Extractor *self, int32_t length)
{
	return 2 * sizeof(float) * length;
}

static void
quantiles_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const Quantiles *plan = self->state;
	float *sorted = scratch;
	float *spare = sorted + sample->length;

	for (int32_t signal = 0; signal < plan->n_channels * N_SIGNALS; signal++)
	{
		const float *x =
		    sample->values + (int64_t) channel_at(self, signal / N_SIGNALS) * sample->length;
		const bool differences = signal % N_SIGNALS == 1;
		const int32_t length = GREATER(sample->length - differences, 1);

		check_cancel();
		for (int32_t step = 0; step < length; step++)
			spare[step] = sorted[step] =
			    differences ? x[LESSER(step + 1, sample->length - 1)] - x[step] : x[step];
		sort_interval(plan, 0, 0, sorted, spare, length,
		              features + (int64_t) signal * plan->level_starts[plan->depth]);
	}
}

/* A feature taken apart. */
typedef struct Statistic
{
	int32_t channel;
	bool differences;
	int32_t level;
	int32_t index;
	const char *name;
} Statistic;

static Statistic
feature_statistic(const Extractor *self, int32_t feature)
{
	const Quantiles *plan = self->state;
	const int32_t signal = feature / plan->level_starts[plan->depth];
	const int32_t position = feature % plan->level_starts[plan->depth];
	Statistic statistic = {channel_at(self, signal / N_SIGNALS), signal % N_SIGNALS == 1};

	while (plan->level_starts[statistic.level + 1] <= position)
		statistic.level++;

	const int32_t n_quantiles = quantiles_at(plan, statistic.level);
	const int32_t q = (position - plan->level_starts[statistic.level]) % (n_quantiles + 1) - 1;
	const char *name = q < 0    ? "mean"
	                   : q == 0 ? "minimum"
	                   : q == n_quantiles - 1
	                       ? "maximum"
	                       : format_text("%d%% quantile", 100 * q / (n_quantiles - 1));

	statistic.index = (position - plan->level_starts[statistic.level]) / (n_quantiles + 1);
	statistic.name = statistic.differences ? format_text("%s of changes", name) : name;
	return statistic;
}

static FeatureNote
quantiles_describe_feature(const Extractor *self, int32_t feature)
{
	const Statistic statistic = feature_statistic(self, feature);
	const char *text = statistic.name;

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
	const Statistic statistic = feature_statistic(self, evidence->feature);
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
	evidence->description =
	    format_text("%s %s", evidence->below_usual ? "low" : "high", statistic.name);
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
