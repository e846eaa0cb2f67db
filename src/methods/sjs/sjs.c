/*
 * sjs.c
 *	  SJS (Zhang, Wang, Wen and Yuan, 2019): finds shapelets, short excerpts that tell the classes
 *	  apart, through similarity joins, and describes a series by how it matches each.
 *
 * search.c runs a fit.  A few key series stand for each class (keys.c).  Joins between them fill a
 * candidate matrix (matrix.c), from which shapelets are extracted (plan.c and peaks.c, or runs.c as
 * published).  shapelets.c turns a series into features, and describe.c puts those into words.
 * The model keeps the matrix, so that a refit makes only the joins that new key series call for.
 */
#include "methods/sjs/sjs.h"

#include "heads/cross_fit.h"
#include "methods/sjs/shapelets.h"
#include "methods/sjs/search.h"

/* The fits that score held-out rows take at most so many shapelets, which is nearly as good. */
#define MAX_CROSS_FITTED 512

typedef struct SjsState
{
	Shapelets shapelets;
	Reader matrix; /* only a refit decodes it */
} SjsState;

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
    {NULL},
};

static const Setting paper_preset[] = {
    {"extraction", TEXT_VALUE("runs")},
    {"head", TEXT_VALUE("svm")},
    {NULL},
};

/* A model holds the shapelets, and then the matrix as a section. */
static void
write_search(Writer *out, const ShapeletSearch *search)
{
	Writer matrix = writer_start();

	write_matrix(&matrix, &search->matrix);
	write_shapelets(out, &search->shapelets);
	write_section(out, &matrix);
}

/* Searches some of the rows with the choices that were made on all. */
static void
repeat_search(Fit *part, const void *arg)
{
	const ShapeletSearch *whole = arg;
	Settings settled = *part->options;
	Fit fit = *part;

	settings_put_number(&settled, "shapelets", LESSER(whole->max_shapelets, MAX_CROSS_FITTED));
	if (option_equals(&settled, "extraction", "runs"))
	{
		settings_put_number(&settled, "length", whole->length);
		settings_put_number(&settled, "threshold", whole->threshold);
	}
	fit.options = &settled;

	const ShapeletSearch search = search_shapelets(&fit, NULL);

	write_search(fit.out, &search);
}

static void
sjs_fit(Fit *fit)
{
	CandidateMatrix earlier;

	if (fit->prior != NULL)
	{
		Reader in = ((const SjsState *) fit->prior->state)->matrix;

		earlier = read_matrix(&in, fit->prior->schema);
		read_end(&in);
	}

	const ShapeletSearch search = search_shapelets(fit, fit->prior != NULL ? &earlier : NULL);

	write_search(fit->out, &search);
	if (!fit->is_within)
		fit->held_out = cross_fit(fit, &sjs_method, repeat_search, &search);
}

static void
sjs_load(Extractor *self, Reader *in)
{
	SjsState *state = NEW(SjsState);

	state->shapelets = read_shapelets(in, self->schema);

	const Reader section = read_section(in);
	const size_t size = section.size - section.at;

	state->matrix = (Reader){mem_copy(section.data + section.at, size, 1), size, 0};
	self->state = state;
	self->n_features = state->shapelets.n_kinds * state->shapelets.count;
	self->blocks[self->n_blocks++] = (FeatureBlock){"sjs", self->n_features, .leaks = true};
}

static const Shapelets *
shapelets_of(const Extractor *self)
{
	return &((const SjsState *) self->state)->shapelets;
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
	const ScanWorkspace space =
	    workspace_take(&(Arena){scratch, 0}, shapelets->size, sample->length);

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

const Method sjs_method = {
    .name = "sjs",
    .refit = REFIT_SAME_SCALE,
    .options = options,
    .paper_preset = paper_preset,
    .fit = sjs_fit,
    .load = sjs_load,
    .scratch_size = sjs_scratch_size,
    .transform = sjs_transform,
    .describe_feature = sjs_describe_feature,
    .locate = sjs_locate,
};
