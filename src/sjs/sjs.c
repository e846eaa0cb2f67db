/*
 * sjs.c
 *	  The method "sjs": its options, and the steps of a fit.
 *
 * A few key series stand for each class (keys.c).  Similarity joins between them fill a candidate
 * matrix (matrix.c), from which shapelets are extracted (peaks.c, or runs.c as published).  A
 * series then becomes a vector of how well it matches each (shapelets.c).  The model keeps the
 * matrix, so that a refit makes only the joins that new key series call for.
 */
#include "sjs/sjs.h"

#include <stdlib.h>

#include "sjs/describe.h"
#include "sjs/search.h"

/* More channels call for more views, up to twice as many. */
#define DEFAULT_PEAK_SHAPELETS 3072
#define SHAPELETS_PER_FURTHER_CHANNEL (3 * BANK_SIZE)
#define DEFAULT_RUN_SHAPELETS 500

/* By default the classes share so many key series, unless that leaves each too few. */
#define DEFAULT_KEYS 64
#define MIN_KEYS_PER_CLASS 6

typedef struct State
{
	Shapelets shapelets;
	Reader matrix; /* only a refit decodes it */
} State;

static const char *const extractions[] = {"peaks", "runs", NULL};

static const OptionSpec options[] = {
    {"shapelets", OPTION_INTEGER, AUTO_VALUE, "The most shapelets to keep.", 1, MAX_SHAPELETS},
    {"extraction", OPTION_CHOICE, TEXT_VALUE("peaks"),
     "Short dilated shapelets at the peaks of the candidate matrix, or merged runs as published.",
     .choices = extractions},
    {"length", OPTION_INTEGER, AUTO_VALUE,
     "The values that a candidate takes from each channel; by default a mix for peaks, and "
     "validated for runs.",
     MIN_LENGTH, MAX_WINDOW_SPAN},
    {"threshold", OPTION_REAL, AUTO_VALUE,
     "For runs, the quantile of its row that a candidate must reach; by default validated.", 0, 1},
    {"channels", OPTION_INTEGER, NUMBER_VALUE(MAX_VIEW_CHANNELS),
     "For peaks, the most channels that one shapelet spans.", 1, MAX_VIEW_CHANNELS},
    {"key_series", OPTION_INTEGER, AUTO_VALUE, "The most key series of each class.", 1, MAX_KEYS},
    {"key_distance", OPTION_REAL, NUMBER_VALUE(0.01),
     "A row this close to a key series, as a root mean square of scaled values, is not another.", 0,
     100},
    {0}};

static const Setting paper_preset[] = {
    {"extraction", TEXT_VALUE("runs")}, {"head", TEXT_VALUE("svm")}, {0}};

static int32_t
int_or(const Fit *fit, const char *name, int32_t automatic)
{
	return option_is_auto(fit->options, name) ? automatic : option_int(fit->options, name);
}

static void
report_choice(const Fit *fit, const char *name, double value)
{
	if (option_is_auto(fit->options, name))
		write_setting(fit->chosen, name, (SettingValue) NUMBER_VALUE(value));
}

static void
report_fact(const Fit *fit, const char *name, double value)
{
	write_setting(fit->facts, name, (SettingValue) NUMBER_VALUE(value));
}

static int32_t
default_shapelets(const TrainingSet *set, bool by_runs)
{
	const int32_t budget = feature_budget(set->n_rows);
	const int32_t further = (set->schema->channels.count - 1) * SHAPELETS_PER_FURTHER_CHANNEL;

	if (by_runs)
		return LESSER(DEFAULT_RUN_SHAPELETS, budget);
	return LESSER(DEFAULT_PEAK_SHAPELETS + LESSER(further, DEFAULT_PEAK_SHAPELETS),
	              budget / N_FEATURE_KINDS);
}

static Keys
keys_for(const Fit *fit)
{
	const int32_t n_classes = fit->set->n_classes;
	const int32_t wanted =
	    int_or(fit, "key_series", GREATER(MIN_KEYS_PER_CLASS, DEFAULT_KEYS / n_classes));
	const int32_t per_class = LESSER(wanted, MAX_KEYS / n_classes);

	report_choice(fit, "key_series", per_class);
	return choose_keys(fit->set, per_class, option_real(fit->options, "key_distance"), fit->seed);
}

/*
 * The prior model's matrix, if its rows mean what this fit's will.  A little drift in the lengths
 * is not worth the joins that other windows would lose.
 */
static const Matrix *
earlier_matrix(const Fit *fit, Extraction extraction, int32_t median_length)
{
	if (fit->prior == NULL)
		return NULL;

	Reader in = ((const State *) fit->prior->state)->matrix;
	Matrix *matrix = NEW(Matrix);

	*matrix = read_matrix(&in, fit->prior->schema);
	read_end(&in);
	if (matrix->extraction != extraction || matrix->n_classes != fit->set->n_classes ||
	    abs(matrix->scale - median_length) > median_length / 4)
		return NULL;
	return matrix;
}

static void
sjs_fit(Fit *fit)
{
	const bool by_runs = option_equals(fit->options, "extraction", "runs");
	const Keys keys = keys_for(fit);
	const int32_t median_length = training_set_median_length(fit->set);
	const Matrix *earlier =
	    earlier_matrix(fit, by_runs ? EXTRACT_RUNS : EXTRACT_PEAKS, median_length);
	Search search = {.keys = &keys,
	                 .seed = fit->seed,
	                 .typical_length = earlier != NULL ? earlier->scale : median_length,
	                 .max_shapelets =
	                     fit_choose_int(fit, "shapelets", default_shapelets(fit->set, by_runs)),
	                 .max_channels = option_int(fit->options, "channels"),
	                 .earlier = earlier,
	                 .length = int_or(fit, "length", -1),
	                 .threshold = option_is_auto(fit->options, "threshold")
	                                  ? -1
	                                  : option_real(fit->options, "threshold")};

	if (by_runs)
	{
		search_runs(&search);
		report_choice(fit, "length", GREATER(MIN_LENGTH, search.length));
		report_choice(fit, "threshold", search.threshold);
	}
	else
		search_peaks(&search);
	report_fact(fit, "key_series", keys.count);
	report_fact(fit, "joins_made", search.joins.made);
	report_fact(fit, "joins_reused", search.joins.reused);
	report_fact(fit, "cells_joined", search.joins.cells);

	Writer matrix = writer_start();

	write_matrix(&matrix, &search.matrix);
	write_shapelets(fit->out, &search.shapelets);
	write_section(fit->out, &matrix);
}

static void
sjs_load(Extractor *self, Reader *in)
{
	State *state = NEW(State);

	state->shapelets = read_shapelets(in, self->schema);

	const Reader section = read_section(in);
	const size_t size = section.size - section.at;

	state->matrix = (Reader){mem_copy(section.data + section.at, size, 1), size, 0};
	self->state = state;
	self->n_features = state->shapelets.n_kinds * state->shapelets.count;
}

static const Shapelets *
shapelets_of(const Extractor *self)
{
	return &((const State *) self->state)->shapelets;
}

static size_t
sjs_scratch_size(const Extractor *self, int32_t length)
{
	return workspace_size(shapelets_of(self)->size, length);
}

static void
sjs_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const Shapelets *shapelets = shapelets_of(self);
	const Workspace space = workspace_take(&(Arena){scratch, 0}, shapelets->size, sample->length);

	shapelets_transform(shapelets, sample, &space, features);
}

static FeatureNote
sjs_describe_feature(const Extractor *self, int32_t feature)
{
	return shapelets_describe(shapelets_of(self), self->schema, feature);
}

static void
sjs_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	shapelets_locate(shapelets_of(self), self->schema, sample, evidence);
}

const Method sjs_method = {.name = "sjs",
                           .refit = REFIT_SAME_SCALE,
                           .options = options,
                           .paper_preset = paper_preset,
                           .fit = sjs_fit,
                           .load = sjs_load,
                           .scratch_size = sjs_scratch_size,
                           .transform = sjs_transform,
                           .describe_feature = sjs_describe_feature,
                           .locate = sjs_locate};
