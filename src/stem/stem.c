/*
 * stem.c
 *	  STEM (Kang, Chen and Guo, 2023): describes a series by how often runs of motion events occur
 *	  in it, such as "right, right and up, up".
 *
 * Each stream of events has its own tree of runs, and gives an equal share of the features' length.
 */
#include "stem/stem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "series/events.h"
#include "stem/mine.h"
#include "stem/stem_kernels.h"
#include "stem/stream.h"

typedef struct Stem
{
	bool leaves_only;
	bool take_roots;
	int32_t n_streams;
	Stream *streams;
	int32_t *first_features; /* of each stream, and then their number */
	int32_t *nodes;          /* of each feature, in its stream's tree */
	int32_t max_nodes;
} Stem;

static Stream
read_stream(Reader *in, int32_t n_channels)
{
	Stream stream = {.first_channel = read_int(in, 0, n_channels - 1)};

	stream.n_channels = read_int(in, 1, LESSER(MAX_GROUP, n_channels - stream.first_channel));
	stream.scale = read_int(in, 1, MAX_STREAM_SCALE);
	stream.level = read_int(in, 0, MAX_LEVELS);
	stream.relative = read_int(in, 0, 1);
	memcpy(stream.deltas, read_floats(in, stream.n_channels), stream.n_channels * sizeof(float));
	stream.tree = run_tree_read(in, stream_n_events(&stream));
	return stream;
}

static void
stem_load(Extractor *self, Reader *in)
{
	Stem *stem = NEW(Stem);
	int32_t n_runs = 0;

	stem->leaves_only = read_int(in, 0, 1);
	stem->take_roots = read_int(in, 0, 1);
	stem->n_streams = read_int(in, 1, MAX_STREAMS);
	stem->streams = NEW_ARRAY(Stream, stem->n_streams);
	stem->first_features = NEW_ZEROS(int32_t, stem->n_streams + 1);
	for (int32_t s = 0; s < stem->n_streams; s++)
	{
		stem->streams[s] = read_stream(in, self->schema->channels.count);
		stem->max_nodes = GREATER(stem->max_nodes, stem->streams[s].tree.n_nodes);
		n_runs += stem->streams[s].tree.n_nodes - 1;
		if (n_runs > MAX_FEATURES)
			reader_fail(in, "it has too many runs");
	}

	stem->nodes = NEW_ARRAY(int32_t, n_runs);
	for (int32_t s = 0; s < stem->n_streams; s++)
	{
		const RunTree *tree = &stem->streams[s].tree;

		for (int32_t node = 1; node < tree->n_nodes; node++)
			if (!stem->leaves_only || run_is_leaf(tree, node))
				stem->nodes[self->n_features++] = node;
		stem->first_features[s + 1] = self->n_features;
	}
	self->state = stem;
	self->blocks[self->n_blocks++] = (FeatureBlock){"events", self->n_features, .comparable = true};
}

static size_t
stem_scratch_size(const Extractor *self, int32_t length)
{
	Arena arena = {0};

	stream_work(&arena, length);
	return arena.used + ((const Stem *) self->state)->max_nodes * sizeof(int32_t);
}

static void
stem_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const Stem *stem = self->state;
	const float share = 1 / sqrtf((float) stem->n_streams);
	Arena arena = {scratch, 0};
	StreamWork work = stream_work(&arena, sample->length);
	int32_t *counts = (int32_t *) (arena.base + arena.used);

	for (int32_t s = 0; s < stem->n_streams; s++)
	{
		const Stream *stream = &stem->streams[s];
		const int32_t first = stem->first_features[s];
		const int32_t count = stem->first_features[s + 1] - first;

		check_cancel();
		stream_events(stream, sample, &work, work.events);
		run_tree_count(&stream->tree, work.events, stream_length(stream, sample->length),
		               stream->scale, work.cursors, counts);
		for (int32_t j = 0; stem->leaves_only && j < count; j++)
			counts[j + 1] = counts[stem->nodes[first + j]];
		KERNELS(stem_kernels)
		    ->normalize(counts + 1, count, stem->take_roots, share, features + first);
	}
}

/* A feature spelled out. */
typedef struct Run
{
	const Stream *stream;
	int32_t length;
	uint8_t events[MAX_RUN_LENGTH];
} Run;

static Run
feature_run(const Stem *stem, int32_t feature)
{
	int32_t s = 0;

	while (stem->first_features[s + 1] <= feature)
		s++;

	Run run = {&stem->streams[s]};

	run.length = run_events(&run.stream->tree, stem->nodes[feature], run.events);
	return run;
}

/* Such as "R RU U", or "U D (4 steps each, moves over 0.8)". */
static const char *
run_text(const Run *run, const Schema *schema)
{
	const Stream *stream = run->stream;
	const char *text = NULL;
	const char *notes = stream->scale > 1 ? format_text("%d steps each", stream->scale) : NULL;

	for (int32_t i = 0; i < run->length; i++)
	{
		int8_t signs[MAX_GROUP];
		char symbol[EVENT_SYMBOL_SIZE(MAX_GROUP)] = {0};

		event_signs(stream, run->events[i], signs);
		event_symbol(signs, stream->n_channels, symbol);
		text = join_text(text, " ", format_text("%s", symbol));
	}
	if (stream->level > 0)
	{
		const char *sizes = NULL;

		for (int32_t c = 0; c < stream->n_channels; c++)
			sizes = join_text(sizes, "/",
			                  format_text("%.2g", stream->deltas[c] *
			                                          schema->spreads[stream->first_channel + c]));
		notes = join_text(notes, ", ", format_text("moves over %s", sizes));
	}
	return notes == NULL ? text : format_text("%s (%s)", text, notes);
}

static void
add_channels(const Stream *stream, Evidence *evidence)
{
	for (int32_t c = 0; c < stream->n_channels; c++)
		evidence_add_channel(evidence, stream->first_channel + c);
}

/* A path that makes these events, with moves of twice delta. */
static Series
run_pattern(const Run *run, const Schema *schema)
{
	const Stream *stream = run->stream;
	const int64_t length = (int64_t) (run->length + 1) * stream->scale;
	double *values = NEW_ARRAY(double, stream->n_channels *length);
	Series pattern = series_of(values, stream->n_channels, length);

	for (int32_t c = 0; c < stream->n_channels; c++)
	{
		const double move =
		    GREATER(2 * stream->deltas[c], 0.01) * schema->spreads[stream->first_channel + c];
		double level = schema->centers[stream->first_channel + c];

		for (int64_t step = 0; step < length; step++)
		{
			int8_t signs[MAX_GROUP] = {0};

			if (step > 0 && step % stream->scale == 0)
				event_signs(stream, run->events[step / stream->scale - 1], signs);
			level += signs[c] * move;
			values[c * length + step] = isfinite(level) ? level : NAN;
		}
	}
	if (schema->channels.names != NULL)
		pattern.channels.names = schema->channels.names + stream->first_channel;
	return pattern;
}

static FeatureNote
stem_describe_feature(const Extractor *self, int32_t feature)
{
	const Schema *schema = self->schema;
	const Run run = feature_run(self->state, feature);
	const char *text = run_text(&run, schema);
	Evidence where = {0};

	add_channels(run.stream, &where);
	if (run.stream->n_channels < schema->channels.count)
		text = format_text("%s on %s", text,
		                   channels_text(&schema->channels, where.channels, where.n_channels));
	return (FeatureNote){text, run_pattern(&run, schema)};
}

static bool
run_starts_at(const Run *run, const uint8_t *events)
{
	for (int64_t i = 0; i < run->length; i++)
		if (events[i * run->stream->scale] != run->events[i])
			return false;
	return true;
}

/* The span is the occurrence nearest the middle, where it is least likely to be cut short. */
static void
stem_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	const Run run = feature_run(self->state, evidence->feature);
	const char *text = run_text(&run, self->schema);
	MemoryScope *scope = scope_enter();
	Arena arena = {NEW_SCRATCH(char, stem_scratch_size(self, sample->length)), 0};
	StreamWork work = stream_work(&arena, sample->length);

	check_cancel();
	stream_events(run.stream, sample, &work, work.events);

	const int32_t n_steps = (run.length + 1) * run.stream->scale;
	const int32_t middle = (sample->length - n_steps) / 2;

	for (int32_t step = 0; step + n_steps <= sample->length; step++)
		if (run_starts_at(&run, work.events + step) &&
		    (evidence->first < 0 || abs(step - middle) < abs(evidence->first - middle)))
		{
			evidence->first = step;
			evidence->last = step + n_steps - 1;
		}
	scope_leave(scope);

	add_channels(run.stream, evidence);
	evidence->description = evidence->first < 0     ? format_text("no %s", text)
	                        : evidence->below_usual ? format_text("seldom %s", text)
	                                                : text;
}

static const char *const run_choices[] = {"all", "leaves", NULL};
static const char *const count_choices[] = {"root", "plain", NULL};
static const double default_percentiles[] = {33, 75};
static const double single_steps[] = {1};

static const OptionSpec stem_options[] = {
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

const Method stem_method = {
    .name = "stem",
    .unsupervised = true,
    .options = stem_options,
    .paper_preset = paper_preset,
    .fit = stem_fit,
    .load = stem_load,
    .scratch_size = stem_scratch_size,
    .transform = stem_transform,
    .describe_feature = stem_describe_feature,
    .locate = stem_locate,
};
