/*
 * auto.c
 *	  auto: puts the features of several methods side by side, for one ridge to weigh.
 *
 * Each kind of feature sees something that the others miss, and the head gives each block the
 * weight that it earns on the training rows.  So there is nothing to choose but how much to spend.
 */
#include "auto/auto.h"

#include <math.h>

#include "auto/quantiles.h"
#include "auto/thresholds.h"
#include "auto/trends.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#define DEFAULT_FEATURES 20000
#define BUDGET_MULTIPLE 2
#define MAX_RIDGE_WORK 2e12 /* rows * features^2; under a minute of one core */
#define MIN_AFFORDABLE_FEATURES 1000
#define MIN_FEATURES 200
#define MAX_AUTO_FEATURES 100000

/* The method for rows whose sensors differ. */
#define FLEET_METHOD "grucm"

typedef struct Part
{
	const char *method;
	const char *size_option;
	double share;     /* of the features, divided by how many each unit of the size option gives */
	int32_t halvings; /* of its weight in a classifier; a few rows can flatter a small block */
	int32_t min_rows; /* on fewer, it would find rules that hold by luck */
} Part;

/* In rising order of min_rows. */
static const Part parts[] = {
    {"rocket", "features", 0.475, 0},  {"sjs", "shapelets", 0.075, 1},
    {"quantiles", "features", 0.1, 2}, {"stem", "features", 0.1, 2},
    {"trends", "features", 0.09, 3},   {"thresholds", "features", 0.01, 1, 200},
};

#define N_PARTS COUNT_OF(parts)

static const Method *
part_method(const Method *const *table, const Part *part)
{
	static const Method *const own[] = {&quantiles_method, &trends_method, &thresholds_method,
	                                    NULL};
	const Method *method = method_named(own, part->method);

	return method != NULL ? method : method_named(table, part->method);
}

static const char *
auto_delegate(const TrainingSet *set, Writer *facts)
{
	int32_t n_incomplete = 0;

	for (int32_t i = 0; i < set->n_rows; i++)
		n_incomplete += set->rows[i].present != NULL;
	if (n_incomplete == 0)
		return NULL;
	write_setting(facts, "choice",
	              (SettingValue) TEXT_VALUE(format_text(
	                  "%s, because %d of the %d rows lack some of the %d sensors", FLEET_METHOD,
	                  n_incomplete, set->n_rows, set->schema->channels.count)));
	return FLEET_METHOD;
}

/* Accuracy is what auto is for, so it spends more than the others, until rows are very many. */
static int32_t
affordable_features(int32_t n_rows)
{
	const int64_t generous = (int64_t) BUDGET_MULTIPLE * feature_budget(n_rows);
	const int64_t within_time = (int64_t) sqrt(MAX_RIDGE_WORK / n_rows);

	return (int32_t) LESSER(generous, GREATER(within_time, MIN_AFFORDABLE_FEATURES));
}

static void
auto_fit(Fit *fit)
{
	const int32_t affordable = affordable_features(fit->set->n_rows);
	const int32_t n_features =
	    fit_choose_int(fit, "features", LESSER(DEFAULT_FEATURES, affordable));
	const bool cut = option_is_auto(fit->options, "features") && affordable < DEFAULT_FEATURES;
	int32_t n_parts = N_PARTS;

	while (parts[n_parts - 1].min_rows > fit->set->n_rows)
		n_parts--;
	write_int(fit->out, n_parts);
	for (int32_t i = 0; i < n_parts; i++)
	{
		MemoryScope *scope = scope_enter();
		const Method *method = part_method(fit->table, &parts[i]);
		Settings given = {0};

		settings_put(&given, parts[i].size_option,
		             (SettingValue) NUMBER_VALUE((int32_t) (parts[i].share * n_features)));

		const Settings options = method_resolve_options(method, &given);
		Writer ignored = writer_start();
		Writer bytes = writer_start();

		method->fit(&(Fit){fit->table, fit->set, &options, fit->seed, NULL, &bytes, &ignored,
		                   &ignored, *fit->set});
		write_section(fit->out, &bytes);
		scope_leave(scope);
	}
	write_setting(fit->facts, "choice",
	              (SettingValue) TEXT_VALUE(format_text(
	                  "blocks of features under one head, because every row has the same sensors%s",
	                  cut ? format_text("; at most %d features, to fit %d rows quickly", n_features,
	                                    fit->set->n_rows)
	                      : "")));
}

static void
auto_load(Extractor *self, Reader *in)
{
	const int32_t n_parts = read_int(in, 1, N_PARTS);
	Extractor *extractors = NEW_ZEROS(Extractor, n_parts + 1); /* the last has no method */

	for (int32_t i = 0; i < n_parts; i++)
	{
		Reader section = read_section(in);

		extractors[i] = extractor_load(self->table, part_method(self->table, &parts[i]),
		                               self->schema, &section);
		read_end(&section);
		self->n_features += extractors[i].n_features;
		if (self->n_blocks + extractors[i].n_blocks > MAX_FEATURE_BLOCKS)
			reader_fail(in, "it has too many blocks of features");
		for (int32_t b = 0; b < extractors[i].n_blocks; b++)
		{
			self->blocks[self->n_blocks] = extractors[i].blocks[b];
			self->blocks[self->n_blocks++].halvings =
			    self->schema->task == TASK_CLASSIFICATION ? parts[i].halvings : 0;
		}
	}
	self->state = extractors;
}

static size_t
auto_scratch_size(const Extractor *self, int32_t length)
{
	size_t largest = 0;

	for (const Extractor *part = self->state; part->method != NULL; part++)
	{
		const size_t size = part->method->scratch_size(part, length);

		largest = GREATER(largest, size);
	}
	return largest;
}

static void
auto_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	for (const Extractor *part = self->state; part->method != NULL; part++)
	{
		part->method->transform(part, sample, scratch, features);
		features += part->n_features;
	}
}

/* The part that has a feature, which becomes its position in that part. */
static const Extractor *
find_part(const Extractor *self, int32_t *feature)
{
	const Extractor *part = self->state;

	for (; *feature >= part->n_features; part++)
		*feature -= part->n_features;
	return part;
}

static FeatureNote
auto_describe_feature(const Extractor *self, int32_t feature)
{
	const Extractor *part = find_part(self, &feature);

	return part->method->describe_feature(part, feature);
}

static void
auto_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	const int32_t feature = evidence->feature;
	const Extractor *part = find_part(self, &evidence->feature);

	part->method->locate(part, sample, evidence);
	evidence->feature = feature;
}

static const OptionSpec auto_options[] = {
    {"features", OPTION_INTEGER, AUTO_VALUE,
     "The most features over all blocks; by default 20,000, and fewer for very many rows.",
     MIN_FEATURES, MAX_AUTO_FEATURES},
    {NULL},
};

const Method auto_method = {
    .name = "auto",
    .options = auto_options,
    .delegate = auto_delegate,
    .fit = auto_fit,
    .load = auto_load,
    .scratch_size = auto_scratch_size,
    .transform = auto_transform,
    .describe_feature = auto_describe_feature,
    .locate = auto_locate,
};
