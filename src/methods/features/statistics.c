/*
 * statistics.c
 *	  Describes each channel by a few plain statistics: its level, spread, trend and texture.
 *
 * They are few and each means something by itself, which is what trees need of their features.
 * Texture is measured only on long rows.  On short ones it is mostly noise, by which trees would
 * learn to recognise single recordings.
 *
 * A tree splits on one feature at a time, and so cannot average many noisy sensors that move
 * together.  The leading principal components of the channels' means do that for it.
 */
#include "methods/features/statistics.h"

#include <math.h>
#include <string.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "heads/trees/trees.h"
#include "learn/reasons.h"
#include "methods/features/statistics_kernels.h"

#define DEFAULT_FEATURES 1000
#define MIN_TEXTURE_STEPS 64

#define MAX_MIXTURES 4
#define CHANNELS_PER_MIXTURE 4
#define MIXTURE_ROWS 1000

/* Ratios to a smaller spread than this would measure only rounding. */
#define FLAT_SPREAD 1e-4

/* Sums of floats are taken over pieces of this length, which bounds their error. */
#define PIECE 4096

static const int32_t lags[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32};

/* Stored by position, so never reordered. */
typedef enum ChannelStatistic
{
	/* These are linear in the values, so mixtures of channels have them too. */
	MEAN,
	SLOPE,
	TREND_END, /* where the least-squares line ends */
	RECENT_MEAN,
	LATEST,
	N_LINEAR,

	DEVIATION = N_LINEAR,
	MINIMUM,
	MAXIMUM,
	N_PLAIN,

	SKEWNESS = N_PLAIN,
	KURTOSIS,
	CORRELATION, /* with the next channel */
	MEAN_STEP,
	STEP_EVENNESS, /* the mean size of a step against the root of its mean square */
	STEP_SKEWNESS,
	BEND,         /* the mean change from one step to the next, against the mean step */
	PERSISTENCE,  /* the mean change over two steps, likewise */
	FIRST_CHANGE, /* the mean change over each of the lags, against the deviation */
	N_STATISTICS = FIRST_CHANGE + COUNT_OF(lags)
} ChannelStatistic;

/* The features are those of each channel, and then those of each mixture. */
typedef struct StatisticsPlan
{
	int32_t n_channels;   /* evenly spaced, if not all can be afforded */
	int32_t n_statistics; /* N_PLAIN or N_STATISTICS */
	int32_t n_mixtures;
	const float *weights; /* of the channels, mixture after mixture */
} StatisticsPlan;

/* Each statistic's name, and the words for a low and for a high value. */
static const char *const words[FIRST_CHANGE + 1][3] = {
    [MEAN] = {"mean", "low level", "high level"},
    [SLOPE] = {"slope", "lower trend than usual", "higher trend than usual"},
    [TREND_END] = {"end of the trend line", "trend that ends low", "trend that ends high"},
    [RECENT_MEAN] = {"mean of the last quarter", "low recent level", "high recent level"},
    [LATEST] = {"latest value", "low latest value", "high latest value"},
    [DEVIATION] = {"standard deviation", "little variation", "much variation"},
    [MINIMUM] = {"minimum", "low minimum", "high minimum"},
    [MAXIMUM] = {"maximum", "low maximum", "high maximum"},
    [SKEWNESS] = {"skewness", "dips rather than peaks", "peaks rather than dips"},
    [KURTOSIS] = {"kurtosis", "few extremes", "sharp extremes"},
    [CORRELATION] = {"correlation with the next channel", "less agreement with the next channel",
                     "more agreement with the next channel"},
    [MEAN_STEP] = {"mean size of a step", "small steps", "large steps"},
    [STEP_EVENNESS] = {"evenness of the steps", "sudden jumps", "even steps"},
    [STEP_SKEWNESS] = {"skewness of the steps", "falls faster than it rises",
                       "rises faster than it falls"},
    [BEND] = {"relative change between steps", "gentle turns", "sharp turns"},
    [PERSISTENCE] = {"persistence of a step", "steps that turn back", "steps that carry on"},
    [FIRST_CHANGE] = {"relative change", "smooth", "rough"},
};

static const OptionSpec options[] = {
    {"features", OPTION_INTEGER, NUMBER_VALUE(DEFAULT_FEATURES), "The most features.", 1,
     MAX_FEATURES},
    {NULL},
};

static int32_t
channel_at(const StatisticsPlan *plan, const Schema *schema, int64_t position)
{
	return (int32_t) (position * schema->channels.count / plan->n_channels);
}

static int32_t
count_features(const StatisticsPlan *plan)
{
	return plan->n_channels * plan->n_statistics + plan->n_mixtures * N_LINEAR;
}

/* Texture is given up before any channel is.  Mixtures get what is left. */
static StatisticsPlan
plan_statistics(const TrainingSet *set, int32_t n_features)
{
	const int32_t n_channels = set->schema->channels.count;
	const bool textured = training_set_median_length(set) >= MIN_TEXTURE_STEPS &&
	                      n_channels <= n_features / N_STATISTICS;

	return (StatisticsPlan){CLAMP(n_features / N_PLAIN, 1, n_channels),
	                        textured ? N_STATISTICS : N_PLAIN};
}

/* Writes the leading eigenvectors of the covariance of the channels' means over some rows. */
static void
write_mixtures(const StatisticsPlan *plan, const TrainingSet *set, Writer *out)
{
	const int64_t n = plan->n_channels;
	const int64_t n_rows = LESSER(set->n_rows, MIXTURE_ROWS);
	double *means = NEW_ARRAY(n * n_rows, double);
	double *vectors = NEW_ZEROS(n * n, double);
	float *weights = NEW_ARRAY(n, float);

	for (int64_t c = 0; c < n; c++)
	{
		double *own = means + c * n_rows;
		double total = 0;

		for (int64_t i = 0; i < n_rows; i++)
		{
			const Sample *row = &set->rows[i * set->n_rows / n_rows];
			const float *x = sample_channel(row, channel_at(plan, set->schema, c));

			total += own[i] = statistics_kernels()->sum(x, row->length) / row->length;
			check_cancel();
		}
		for (int64_t i = 0; i < n_rows; i++)
			own[i] -= total / (double) n_rows;
	}
	linalg_load();
	linalg_add_gram(AS_IS, plan->n_channels, (int32_t) n_rows, 1, means, (int32_t) n_rows, vectors,
	                plan->n_channels);
	linalg_eigen(plan->n_channels, vectors, NEW_ARRAY(n, double));
	for (int64_t m = 0; m < plan->n_mixtures; m++)
	{
		const double *vector = vectors + (n - 1 - m) * n;
		double heaviest = 0;

		/* A mixture rises with its heaviest channel, so that words for one hold for the other. */
		for (int64_t c = 0; c < n; c++)
			heaviest = fabs(vector[c]) > fabs(heaviest) ? vector[c] : heaviest;
		for (int64_t c = 0; c < n; c++)
			weights[c] = (float) (heaviest < 0 ? -vector[c] : vector[c]);
		write_floats(out, weights, n);
	}
}

static void
statistics_fit(Fit *fit)
{
	if (!trees_have_enough_rows(fit->set))
		return;

	const int32_t n_features = option_int(fit->options, "features");
	StatisticsPlan plan = plan_statistics(fit->set, n_features);
	const int32_t affordable = (n_features - count_features(&plan)) / N_LINEAR;

	if (plan.n_channels <= MAX_EIGEN_ORDER)
		plan.n_mixtures =
		    CLAMP(LESSER(plan.n_channels / CHANNELS_PER_MIXTURE, affordable), 0, MAX_MIXTURES);
	write_int(fit->out, plan.n_channels);
	write_int(fit->out, plan.n_statistics == N_STATISTICS);
	write_int(fit->out, plan.n_mixtures);
	if (plan.n_mixtures > 0)
		write_mixtures(&plan, fit->set, fit->out);
}

static void
statistics_load(Extractor *self, Reader *in)
{
	StatisticsPlan *plan = NEW(StatisticsPlan);

	plan->n_channels = read_int(in, 1, self->schema->channels.count);
	plan->n_statistics = read_int(in, 0, 1) ? N_STATISTICS : N_PLAIN;
	plan->n_mixtures = read_int(in, 0, MAX_MIXTURES);
	plan->weights = read_floats(in, (int64_t) plan->n_mixtures * plan->n_channels);
	for (int32_t at = 0; at < plan->n_mixtures * plan->n_channels; at++)
		if (fabsf(plan->weights[at]) > 1)
			reader_fail(in, "the weight of a channel is out of range");
	self->state = plan;
	self->n_features = count_features(plan);
}

Extractor
statistics_extractor(const TrainingSet *set)
{
	StatisticsPlan *plan = NEW(StatisticsPlan);

	*plan = plan_statistics(set, DEFAULT_FEATURES);
	return (Extractor){&statistics_method, .schema = set->schema, .state = plan,
	                   .n_features = count_features(plan)};
}

static size_t
statistics_scratch_size(const Extractor *self, int32_t length)
{
	return 0;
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

static void
measure_texture(const float *x, int32_t length, const ChannelSums *sums, float *features)
{
	const double spread = features[DEVIATION] + FLAT_SPREAD;
	const double n_steps = GREATER(length - 2, 1);
	StepSums steps = {0};

	for (int32_t first = 2; first < length; first += PIECE)
		statistics_kernels()->add_step_sums(x + first, LESSER(PIECE, length - first), &steps);
	for (int32_t i = 0; i < COUNT_OF(lags); i++)
	{
		features[FIRST_CHANGE + i] = (float) (mean_change(x, length, lags[i]) / spread);
		check_cancel();
	}

	const double step = features[FIRST_CHANGE] * spread;
	const double step_spread = sqrt(steps.squares / n_steps) + FLAT_SPREAD;

	features[SKEWNESS] = (float) (sums->cubes / length / (spread * spread * spread));
	features[KURTOSIS] = (float) (sums->fourths / length / (spread * spread * spread * spread));
	features[MEAN_STEP] = (float) step;
	features[STEP_EVENNESS] = (float) (step / step_spread);
	features[STEP_SKEWNESS] =
	    (float) (steps.cubes / n_steps / (step_spread * step_spread * step_spread));
	features[BEND] = (float) (steps.bends / n_steps / (step + FLAT_SPREAD));
	features[PERSISTENCE] = (float) (features[FIRST_CHANGE + 1] * spread / (step + FLAT_SPREAD));
}

/* The slope is over a time that runs from -1 to 1, so that it does not depend on the length. */
static void
measure_channel(const float *x, int32_t length, bool textured, float *features)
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
	features[MEAN] = mean;
	features[SLOPE] = (float) (6 * sums.moment / (n * (n + 1)));
	features[TREND_END] = mean + features[SLOPE];
	features[RECENT_MEAN] = (float) (kernels->sum(x + length - recent, recent) / recent);
	features[LATEST] = x[length - 1];
	features[DEVIATION] = (float) sqrt(sums.squares / n);
	features[MINIMUM] = sums.least;
	features[MAXIMUM] = sums.greatest;
	if (textured)
		measure_texture(x, length, &sums, features);
}

static void
measure_correlations(const Extractor *self, const Sample *sample, float *features)
{
	const StatisticsPlan *plan = self->state;

	for (int64_t c = 0; c < plan->n_channels; c++)
	{
		const int64_t next = (c + 1) % plan->n_channels;
		const float *x = sample_channel(sample, channel_at(plan, self->schema, c));
		const float *y = sample_channel(sample, channel_at(plan, self->schema, next));
		float *of_x = features + c * N_STATISTICS;
		const float *of_y = features + next * N_STATISTICS;
		double products = 0;

		if (x == NULL || y == NULL || next == c)
			continue;
		for (int32_t step = 0; step < sample->length; step += PIECE)
			products += statistics_kernels()->sum_of_products(
			    x + step, of_x[MEAN], y + step, of_y[MEAN], LESSER(PIECE, sample->length - step));
		of_x[CORRELATION] = (float) (products / sample->length / (of_x[DEVIATION] + FLAT_SPREAD) /
		                             (of_y[DEVIATION] + FLAT_SPREAD));
		check_cancel();
	}
}

static void
statistics_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const StatisticsPlan *plan = self->state;
	const bool textured = plan->n_statistics == N_STATISTICS;
	float *mixed = features + (int64_t) plan->n_channels * plan->n_statistics;

	memset(features, 0, self->n_features * sizeof(float));
	for (int64_t c = 0; c < plan->n_channels; c++)
	{
		const float *x = sample_channel(sample, channel_at(plan, self->schema, c));
		float *own = features + c * plan->n_statistics;

		if (x != NULL)
			measure_channel(x, sample->length, textured, own);
		for (int64_t m = 0; m < plan->n_mixtures; m++)
			for (int32_t statistic = 0; statistic < N_LINEAR; statistic++)
				mixed[m * N_LINEAR + statistic] +=
				    plan->weights[m * plan->n_channels + c] * own[statistic];
	}
	if (textured)
		measure_correlations(self, sample, features);
}

/* What a feature measures.  A mixture goes by its heaviest channel. */
typedef struct Measurement
{
	ChannelStatistic statistic;
	int32_t channel;
	bool mixed;
} Measurement;

static Measurement
measurement_of(const Extractor *self, int32_t feature)
{
	const StatisticsPlan *plan = self->state;
	const int32_t mixed = feature - plan->n_channels * plan->n_statistics;

	if (mixed < 0)
		return (Measurement){feature % plan->n_statistics,
		                     channel_at(plan, self->schema, feature / plan->n_statistics)};

	const float *weights = plan->weights + (int64_t) (mixed / N_LINEAR) * plan->n_channels;
	int32_t heaviest = 0;

	for (int32_t c = 1; c < plan->n_channels; c++)
		heaviest = weights[c] > weights[heaviest] ? c : heaviest;
	return (Measurement){mixed % N_LINEAR, channel_at(plan, self->schema, heaviest), true};
}

/* form is a column of words. */
static const char *
measurement_text(Measurement measurement, int32_t form)
{
	const char *text = words[LESSER(measurement.statistic, FIRST_CHANGE)][form];

	if (measurement.statistic < FIRST_CHANGE)
		return measurement.mixed ? format_text("%s, taken with related channels", text) : text;

	const int32_t lag = lags[measurement.statistic - FIRST_CHANGE];

	return format_text("%s over %d step%s", text, lag, lag == 1 ? "" : "s");
}

static FeatureNote
statistics_describe_feature(const Extractor *self, int32_t feature)
{
	const Measurement measurement = measurement_of(self, feature);

	return (FeatureNote){format_text("%s, on %s", measurement_text(measurement, 0),
	                                 channel_label(&self->schema->channels, measurement.channel))};
}

static void
statistics_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	const Measurement measurement = measurement_of(self, evidence->feature);
	const ChannelStatistic statistic = measurement.statistic;

	evidence->first = statistic == LATEST        ? sample->length - 1
	                  : statistic == RECENT_MEAN ? sample->length - recent_length(sample->length)
	                                             : 0;
	evidence->last = sample->length - 1;
	evidence_add_channel(evidence, measurement.channel);
	if (evidence->telling && statistic == (evidence->below_usual ? MINIMUM : MAXIMUM))
		evidence_narrow_to_extreme(evidence, sample, evidence->below_usual ? -1 : 1);
	evidence->description = measurement_text(measurement, evidence->below_usual ? 1 : 2);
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
