/*
 * auto.c
 *	  auto: puts the features of several methods side by side, for one ridge to weigh.
 *
 * Each kind of feature sees something that the others miss, and the head gives each block the
 * weight that it earns on the training rows.  So there is nothing to choose but how much to spend.
 *
 * parts.c lists the parts and shares the features out.  Each is a method, or one of the small
 * extractors of methods/features.
 */
#include "methods/auto/auto.h"

#include "base/numbers.h"
#include "base/text.h"
#include "methods/auto/parts.h"
#include "methods/features/statistics.h"

#define DEFAULT_FEATURES 20000
#define MIN_FEATURES 200
#define MAX_AUTO_FEATURES 100000

/* Accuracy is what auto is for, so it spends more than the other methods. */
#define BUDGET_MULTIPLE 2

static const OptionSpec options[] = {
    {"features", OPTION_INTEGER, AUTO_VALUE,
     "The most features over all blocks; by default 20,000, and fewer for very many rows.",
     MIN_FEATURES, MAX_AUTO_FEATURES},
    {"regimes", OPTION_BOOLEAN, BOOLEAN_VALUE(true),
     "Scales readings within operating regimes, if there are any and that helps."},
    {NULL},
};

static const Setting defaults[] = {{"head", TEXT_VALUE("blend")}, {NULL}};

static void
auto_fit(Fit *fit)
{
	const int32_t affordable = feature_budget(fit->set->n_rows, BUDGET_MULTIPLE);
	const int32_t n_features =
	    fit_choose_int(fit, "features", LESSER(DEFAULT_FEATURES, affordable));
	const char *choice =
	    "blocks of features under one head, because every row has the same sensors";

	write_parts(fit, n_features);
	if (option_is_auto(fit->options, "features") && affordable < DEFAULT_FEATURES)
		choice = format_text("%s; at most %d features, to fit %d rows quickly", choice, n_features,
		                     fit->set->n_rows);
	write_setting(fit->facts, "choice", (SettingValue) TEXT_VALUE(choice));
}

static void
auto_load(Extractor *self, Reader *in)
{
	self->state = read_parts(self->table, self->schema, in);
	for (const Extractor *part = self->state; part->method != NULL; part++)
	{
		if (self->n_blocks + part->n_blocks > MAX_FEATURE_BLOCKS)
			reader_fail(in, "it has too many blocks of features");
		for (int32_t b = 0; b < part->n_blocks; b++)
			self->blocks[self->n_blocks++] = part->blocks[b];
		if (part->method == &statistics_method)
		{
			self->tabular = part;
			self->first_tabular = self->n_features;
		}
		self->n_features += part->n_features;
	}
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

static FeatureNote
auto_describe_feature(const Extractor *self, int32_t feature)
{
	const Extractor *part = find_part(self->state, &feature);

	return part->method->describe_feature(part, feature);
}

static void
auto_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	const int32_t feature = evidence->feature;
	const Extractor *part = find_part(self->state, &evidence->feature);

	part->method->locate(part, sample, evidence);
	evidence->feature = feature;
}

const Method auto_method = {
    .name = "auto",
    .options = options,
    .defaults = defaults,
    .fleet_method = "grucm",
    .drops_blocks = true,
    .fit = auto_fit,
    .load = auto_load,
    .keep_blocks = keep_parts,
    .scratch_size = auto_scratch_size,
    .transform = auto_transform,
    .describe_feature = auto_describe_feature,
    .locate = auto_locate,
};
