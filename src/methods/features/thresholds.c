/*
 * thresholds.c
 *	  Finds rules such as "the latest light reading is above 365".
 *
 * In sensor logs one such rule often decides the label, while the other channels drift from day to
 * day and mislead any feature that mixes them in.  For each class and each simple statistic of
 * each channel, the threshold is the one that explains the greatest share q of the class's
 * variance.  The best rules become features of height q / (1 - q), so a ridge leans on a rule that
 * nearly suffices.
 */
#include "methods/features/thresholds.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dataset/sample.h"
#include "learn/reasons.h"

#define MAX_RULES 64
#define MAX_SEARCHED_VALUES 1000000
#define MIN_SEARCHED_ROWS 200
#define MAX_SEARCHED_ROWS 10000

/* Scaled values closer than this are equal, however they were rounded. */
#define MIN_SEPARATION 1e-4

/* Keeps the height of a perfect rule finite. */
#define MIN_UNEXPLAINED 0.01

static const OptionSpec options[] = {
    {"features", OPTION_INTEGER, NUMBER_VALUE(MAX_RULES), "The most rules.", 1, MAX_FEATURES},
    {NULL},
};

/* Stored by number, so never reordered. */
typedef enum RuleStatistic
{
	LATEST,
	MEAN,
	MINIMUM,
	MAXIMUM,
	N_STATISTICS
} RuleStatistic;

typedef struct ThresholdRule
{
	int32_t channel;
	RuleStatistic statistic;
	double threshold;
	double height;
	int32_t measured_by; /* once loaded, the first rule on the same statistic of the channel */
} ThresholdRule;

static double
measure(const ThresholdRule *rule, const Sample *sample)
{
	const float *x = sample->values + (int64_t) rule->channel * sample->length;
	double value = rule->statistic == MEAN ? 0 : x[sample->length - 1];

	if (rule->statistic == MEAN)
		for (int32_t step = 0; step < sample->length; step++)
			value += x[step] / (double) sample->length;
	else if (rule->statistic == MINIMUM)
		for (int32_t step = 0; step < sample->length; step++)
			value = LESSER(value, x[step]);
	else if (rule->statistic == MAXIMUM)
		for (int32_t step = 0; step < sample->length; step++)
			value = GREATER(value, x[step]);
	return value;
}

/* A pass over one statistic's values, from the greatest down. */
typedef struct CutScan
{
	const TrainingSet *set;
	const int32_t *starts;
	const double *values;
	const int32_t *order;
	int32_t *n_above;    /* for each class */
	ThresholdRule *best; /* likewise */
} CutScan;

/* Tries the cut after this many rows, for the classes of the rows from first to before end. */
static void
try_cut(const CutScan *scan, int32_t cut, int32_t first, int32_t end)
{
	const double n = scan->set->n_rows;

	for (int32_t i = first; i < end && cut > 0 && cut < n; i++)
	{
		const int32_t k = scan->set->classes[scan->order[i]];
		const double size = scan->starts[k + 1] - scan->starts[k];
		const double excess = scan->n_above[k] * n - size * cut;
		const double explained =
		    size < n ? excess * excess / (size * (n - size) * cut * (n - cut)) : 0;
		const double height = explained / GREATER(1 - explained, MIN_UNEXPLAINED);

		if (height > scan->best[k].height)
		{
			scan->best[k].height = height;
			scan->best[k].threshold =
			    (scan->values[scan->order[cut - 1]] + scan->values[scan->order[cut]]) / 2;
		}
	}
}

/*
 * Finds each class's best cut.  That lies next to one of the class's own rows, so the cuts on
 * either side of a group of equal values are tried only for the classes in the group.
 */
static void
find_best_cuts(const TrainingSet *set, const int32_t *starts, ThresholdRule rule,
               ThresholdRule *best)
{
	double *values = NEW_ARRAY(set->n_rows, double);

	for (int32_t i = 0; i < set->n_rows; i++)
	{
		values[i] = measure(&rule, &set->rows[i]);
		check_cancel();
	}
	for (int32_t k = 0; k < set->n_classes; k++)
		best[k] = rule;

	const CutScan scan = {set,
	                      starts,
	                      values,
	                      order_descending(values, set->n_rows),
	                      NEW_ZEROS(set->n_classes, int32_t),
	                      best};

	for (int32_t first = 0, end; first < set->n_rows; first = end)
	{
		for (end = first + 1; end < set->n_rows; end++)
			if (values[scan.order[end - 1]] - values[scan.order[end]] > MIN_SEPARATION)
				break;
		try_cut(&scan, first, first, end);
		for (int32_t i = first; i < end; i++)
			scan.n_above[set->classes[scan.order[i]]]++;
		try_cut(&scan, end, first, end);
	}
}

static bool
same_measure(const ThresholdRule *a, const ThresholdRule *b)
{
	return a->channel == b->channel && a->statistic == b->statistic;
}

/*
 * Inserts a rule, keeping them in descending order of height.  A cut that is best for several
 * classes is kept once, with the greatest of its heights.
 */
static void
offer_rule(ThresholdRule *rules, int32_t capacity, int32_t *count, ThresholdRule rule)
{
	int32_t at = 0;

	while (at < *count &&
	       !(same_measure(&rules[at], &rule) && rules[at].threshold == rule.threshold))
		at++;
	at = LESSER(at, capacity - 1);
	if (at == *count)
		++*count;
	else if (rule.height <= rules[at].height)
		return;
	for (; at > 0 && rules[at - 1].height < rule.height; at--)
		rules[at] = rules[at - 1];
	rules[at] = rule;
}

/* The fields: the number of rules, then the channel, statistic, threshold and height of each. */
static void
thresholds_fit(Fit *fit)
{
	const int32_t n_searches = fit->set->schema->channels.count * N_STATISTICS;
	const TrainingSet set = training_set_sample(
	    fit->set, CLAMP(MAX_SEARCHED_VALUES / n_searches, MIN_SEARCHED_ROWS, MAX_SEARCHED_ROWS),
	    fit->seed);
	const int32_t *starts = training_set_class_starts(&set);
	const int32_t capacity = LESSER(MAX_RULES, option_int(fit->options, "features"));
	ThresholdRule *best = NEW_ARRAY(set.n_classes, ThresholdRule);
	ThresholdRule *rules = NEW_ZEROS(capacity, ThresholdRule);
	int32_t count = 0;

	for (int32_t search = 0; search < n_searches; search++)
	{
		MemoryScope *scope = scope_enter();

		find_best_cuts(&set, starts, (ThresholdRule){search / N_STATISTICS, search % N_STATISTICS},
		               best);
		for (int32_t k = 0; k < set.n_classes; k++)
			offer_rule(rules, capacity, &count, best[k]);
		scope_leave(scope);
	}

	write_int(fit->out, count);
	for (int32_t i = 0; i < count; i++)
	{
		write_int(fit->out, rules[i].channel);
		write_int(fit->out, rules[i].statistic);
		write_double(fit->out, rules[i].threshold);
		write_double(fit->out, rules[i].height);
	}
}

static void
thresholds_load(Extractor *self, Reader *in)
{
	ThresholdRule *rules = NEW_ZEROS(MAX_RULES, ThresholdRule);

	self->n_features = read_int(in, 1, MAX_RULES);
	for (int32_t i = 0; i < self->n_features; i++)
	{
		rules[i].channel = read_int(in, 0, self->schema->channels.count - 1);
		rules[i].statistic = read_int(in, 0, N_STATISTICS - 1);
		rules[i].threshold = read_double(in);
		rules[i].height = read_double(in);
		if (fabs(rules[i].height) > 2 / MIN_UNEXPLAINED)
			reader_fail(in, "a rule is too high");
		while (!same_measure(&rules[rules[i].measured_by], &rules[i]))
			rules[i].measured_by++;
	}
	self->state = rules;
	self->blocks[self->n_blocks++] =
	    (FeatureBlock){"thresholds", self->n_features, .comparable = true, .leaks = true};
}

static size_t
thresholds_scratch_size(const Extractor *self, int32_t length)
{
	return 0;
}

static void
thresholds_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const ThresholdRule *rules = self->state;
	double values[MAX_RULES];

	for (int32_t i = 0; i < self->n_features; i++)
	{
		if (rules[i].measured_by == i)
		{
			values[i] = measure(&rules[i], sample);
			check_cancel();
		}
		features[i] =
		    (float) rules[i].height * (float) (values[rules[i].measured_by] > rules[i].threshold);
	}
}

static const char *
rule_text(const ThresholdRule *rule, const Schema *schema, const char *relation)
{
	static const char *const names[] = {
	    [LATEST] = "latest value", [MEAN] = "mean", [MINIMUM] = "minimum", [MAXIMUM] = "maximum"};

	return format_text("%s %s %.6g%s", names[rule->statistic], relation,
	                   unscaled_value(schema, rule->channel, rule->threshold),
	                   schema_unit_text(schema));
}

static FeatureNote
thresholds_describe_feature(const Extractor *self, int32_t feature)
{
	const ThresholdRule *rule = (const ThresholdRule *) self->state + feature;

	return (FeatureNote){format_text("%s, on %s", rule_text(rule, self->schema, "above"),
	                                 channel_label(&self->schema->channels, rule->channel))};
}

static void
thresholds_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	const ThresholdRule *rule = (const ThresholdRule *) self->state + evidence->feature;

	evidence->last = sample->length - 1;
	evidence->first = rule->statistic == LATEST ? evidence->last : 0;
	evidence_add_channel(evidence, rule->channel);

	const bool above = measure(rule, sample) > rule->threshold;

	if (evidence->telling && rule->statistic == (above ? MAXIMUM : MINIMUM))
		evidence_narrow_to_extreme(evidence, sample, above ? 1 : -1);
	if (!evidence->place_only)
		evidence->description = rule_text(rule, self->schema, above ? "above" : "below");
}

const Method thresholds_method = {
    .name = "thresholds",
    .options = options,
    .fit = thresholds_fit,
    .load = thresholds_load,
    .scratch_size = thresholds_scratch_size,
    .transform = thresholds_transform,
    .describe_feature = thresholds_describe_feature,
    .locate = thresholds_locate,
};
