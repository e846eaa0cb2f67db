/*
 * stem.c
 *	  STEM (Kang, Chen and Guo, 2023): describes a series by how often runs of motion events occur
 *	  in it, such as "right, right and up, up".
 *
 * A stream is one way to read a series as events (stream.c).  A fit chooses the streams (mine.c)
 * and finds the frequent runs of each (run_tree.c).  Their trees are a forest, which turns a series
 * into counts (forest.c and automaton.c).  describe.c puts runs into words, and trace.c follows an
 * answer back to the steps.
 */
#include "methods/stem/stem.h"

#include "base/numbers.h"
#include "methods/stem/forest.h"

static const char *const run_choices[] = {"all", "leaves", NULL};
static const char *const count_choices[] = {"root", "plain", NULL};
static const double default_percentiles[] = {33, 75};
static const double single_steps[] = {1};

static const OptionSpec options[] = {
    {"delta", OPTION_REAL, AUTO_VALUE,
     "The largest move that counts as none, as a share of the series' range; by default it comes "
     "from \"percentiles\".",
     0, 1},
    {"percentiles", OPTION_INTEGERS, LIST_VALUE(default_percentiles, COUNT_OF(default_percentiles)),
     "Each gives a delta: that percentile of the size of each channel's moves.", 0, 100},
    {"scales", OPTION_INTEGERS, AUTO_VALUE,
     "Events compare means over this many steps; by default 1, 2, 4 and so on.", 1,
     MAX_STREAM_SCALE},
    {"groups", OPTION_INTEGER, AUTO_VALUE, "How many neighbouring channels make one event.", 1,
     MAX_GROUP},
    {"max_length", OPTION_INTEGER, NUMBER_VALUE(15), "The most events in a run.", 1,
     MAX_RUN_LENGTH},
    {"min_count", OPTION_INTEGER, AUTO_VALUE,
     "Runs seen this often or less are dropped; by default the root of the number of rows.", 0,
     INT32_MAX},
    {"threshold", OPTION_REAL, AUTO_VALUE,
     "A run at most this representative is not extended; 0 prunes nothing, and \"auto\" is the "
     "published value.",
     0, 1},
    {"runs", OPTION_CHOICE, TEXT_VALUE("all"), "Which runs become features.",
     .choices = run_choices},
    {"counts", OPTION_CHOICE, TEXT_VALUE("root"),
     "Features are the square roots of counts, or the counts.", .choices = count_choices},
    {"features", OPTION_INTEGER, AUTO_VALUE,
     "The most runs to keep; by default 10,000, and fewer for very many rows.", 1, MAX_FEATURES},
    {NULL},
};

static const Setting paper_preset[] = {
    {"scale", TEXT_VALUE("shared")},
    {"delta", NUMBER_VALUE(0.02)},
    {"scales", LIST_VALUE(single_steps, 1)},
    {"threshold", AUTO_VALUE},
    {"runs", TEXT_VALUE("leaves")},
    {"counts", TEXT_VALUE("plain")},
    {"head", TEXT_VALUE("svm")},
    {NULL},
};

static void
stem_fit(Fit *fit)
{
	const RunForest forest = mine_forest(fit);

	write_forest(fit->out, &forest);
}

static void
stem_load(Extractor *self, Reader *in)
{
	RunForest *forest = NEW(RunForest);

	*forest = read_forest(in, self->schema);
	self->state = forest;
	self->n_features = forest->first_features[forest->n_streams];
	self->blocks[self->n_blocks++] = (FeatureBlock){"events", self->n_features, .comparable = true};
}

const Method stem_method = {
    .name = "stem",
    .unsupervised = true,
    .options = options,
    .paper_preset = paper_preset,
    .fit = stem_fit,
    .load = stem_load,
    .scratch_size = stem_scratch_size,
    .transform = stem_transform,
    .describe_feature = stem_describe_feature,
    .locate = stem_locate,
    .trace = stem_trace,
};
