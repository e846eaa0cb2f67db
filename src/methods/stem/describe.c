/*
 * describe.c
 *	  Puts STEM's runs into words, and finds them in a series.
 */
#include "methods/stem/forest.h"

#include <math.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dataset/sample.h"
#include "series/events.h"

/* A pattern's moves are at least this many deviations, so that they show. */
#define MIN_PATTERN_MOVE 0.01

/* A feature spelled out. */
typedef struct SpelledRun
{
	const EventStream *stream;
	int32_t length;
	uint8_t events[MAX_RUN_LENGTH];
} SpelledRun;

static SpelledRun
run_at(const RunForest *forest, int32_t feature)
{
	SpelledRun run = {&forest->streams[forest->features[feature].stream]};

	run.length = run_events(&run.stream->tree, forest->features[feature].node, run.events);
	return run;
}

/* Such as "4 steps each, moves over 0.8"; NULL if there is nothing to say. */
static const char *
stream_text(const EventStream *stream, const Schema *schema)
{
	const char *sizes = NULL;

	if (!stream->coarse)
		return stream->scale > 1 ? format_text("%d steps each", stream->scale) : NULL;
	for (int32_t c = 0; c < stream->n_channels; c++)
		sizes = format_text("%s%s%.2g", c > 0 ? sizes : "", c > 0 ? "/" : "",
		                    stream->deltas[c] * (schema->regimes != NULL
		                                             ? 1
		                                             : schema->spreads[stream->first_channel + c]));
	sizes = format_text("%s%s", sizes, schema->regimes != NULL ? schema_unit_text(schema) : "");
	return stream->scale > 1 ? format_text("%d steps each, moves over %s", stream->scale, sizes)
	                         : format_text("moves over %s", sizes);
}

/* Such as "R RU U", or "seldom U D (4 steps each, moves over 0.8)". */
static const char *
run_text(const SpelledRun *run, const Schema *schema, const char *prefix)
{
	const char *notes = stream_text(run->stream, schema);
	char symbols[MAX_RUN_LENGTH * EVENT_SYMBOL_SIZE(MAX_GROUP)];
	int32_t size = 0;

	for (int32_t i = 0; i < run->length; i++)
	{
		int8_t signs[MAX_GROUP];

		event_signs(run->stream, run->events[i], signs);
		size += event_symbol(signs, run->stream->n_channels, symbols + size);
		symbols[size++] = i + 1 < run->length ? ' ' : '\0';
	}
	return notes == NULL ? format_text("%s%s", prefix, symbols)
	                     : format_text("%s%s (%s)", prefix, symbols, notes);
}

static void
add_channels(const EventStream *stream, Evidence *evidence)
{
	for (int32_t c = 0; c < stream->n_channels; c++)
		evidence_add_channel(evidence, stream->first_channel + c);
}

/* A path that makes these events, with moves of twice delta. */
static Series
run_pattern(const SpelledRun *run, const Schema *schema)
{
	const EventStream *stream = run->stream;
	const int64_t length = (int64_t) (run->length + 1) * stream->scale;
	double *values = NEW_ARRAY(stream->n_channels * length, double);
	Series pattern = series_of(values, stream->n_channels, length);

	for (int32_t c = 0; c < stream->n_channels; c++)
	{
		const double move = GREATER(2 * stream->deltas[c], MIN_PATTERN_MOVE);
		int32_t n_moves = 0;

		for (int32_t i = 0; i <= run->length; i++)
		{
			int8_t signs[MAX_GROUP] = {0};

			if (i > 0)
				event_signs(stream, run->events[i - 1], signs);
			n_moves += signs[c];

			const double level = unscaled_value(schema, stream->first_channel + c, n_moves * move);

			for (int32_t step = 0; step < stream->scale; step++)
				*values++ = isfinite(level) ? level : NAN;
		}
	}
	if (schema->channels.names != NULL)
		pattern.channels.names = schema->channels.names + stream->first_channel;
	return pattern;
}

FeatureNote
stem_describe_feature(const Extractor *self, int32_t feature)
{
	const Schema *schema = self->schema;
	const SpelledRun run = run_at(self->state, feature);
	const char *text = run_text(&run, schema, "");
	Evidence where = {0};

	add_channels(run.stream, &where);
	if (run.stream->n_channels < schema->channels.count)
		text = format_text("%s on %s", text,
		                   channels_text(&schema->channels, where.channels, where.n_channels));
	return (FeatureNote){text, run_pattern(&run, schema)};
}

static bool
run_starts_at(const SpelledRun *run, const uint8_t *events)
{
	for (int64_t i = 0; i < run->length; i++)
		if (events[i * run->stream->scale] != run->events[i])
			return false;
	return true;
}

/*
 * The start of the occurrence that is nearest to the middle of the series, or -1 if there is none.
 */
static int32_t
find_run(const SpelledRun *run, const uint8_t *events, int32_t last_start)
{
	const int32_t middle = last_start / 2;

	for (int32_t away = 0; middle + away <= last_start; away++)
	{
		if (away <= middle && run_starts_at(run, events + middle - away))
			return middle - away;
		if (run_starts_at(run, events + middle + away))
			return middle + away;
		check_cancel_at(away);
	}
	return -1;
}

/* The start of the occurrence whose values lie farthest from their channels' means, or -1. */
static int32_t
find_telling_run(const SpelledRun *run, const uint8_t *events, const Sample *sample,
                 int32_t n_steps)
{
	const float *values = sample->values + (int64_t) run->stream->first_channel * sample->length;
	double *squares = NEW_ZEROS(sample->length + 1, double); /* up to each step */
	int32_t best = -1;

	for (int32_t step = 0; step < sample->length; step++)
	{
		squares[step + 1] = squares[step];
		for (int64_t c = 0; c < run->stream->n_channels; c++)
			squares[step + 1] += pow(values[c * sample->length + step], 2);
		check_cancel_at(step);
	}
	for (int32_t first = 0; first + n_steps <= sample->length; first++)
	{
		if (run_starts_at(run, events + first) &&
		    (best < 0 ||
		     squares[first + n_steps] - squares[first] > squares[best + n_steps] - squares[best]))
			best = first;
		check_cancel_at(first);
	}
	return best;
}

void
stem_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	const SpelledRun run = run_at(self->state, evidence->feature);
	const int32_t n_steps = (run.length + 1) * run.stream->scale;
	int32_t first = -1;

	/* Where a run occurs does not tell why it is rare. */
	const bool unplaced = evidence->telling && evidence->below_usual;

	if (n_steps <= sample->length && !(unplaced && evidence->place_only))
	{
		MemoryScope *scope = scope_enter();
		StreamWork work = stream_work_new(sample->length);

		stream_events(run.stream, sample, &work);
		first = evidence->telling ? find_telling_run(&run, work.events, sample, n_steps)
		                          : find_run(&run, work.events, sample->length - n_steps);
		scope_leave(scope);
	}
	evidence->first = unplaced ? -1 : first;
	evidence->last = evidence->first < 0 ? -1 : first + n_steps - 1;
	add_channels(run.stream, evidence);
	if (!evidence->place_only)
		evidence->description = run_text(&run, self->schema,
		                                 first < 0               ? "no "
		                                 : evidence->below_usual ? "seldom "
		                                                         : "");
}
