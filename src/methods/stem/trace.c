/*
 * trace.c
 *	  Traces the evidence for an answer to the steps of each group of channels.
 *
 * What a run's count adds is shared evenly among the steps of all its occurrences.  The rest, which
 * is what the usual counts would have added, has no place and is shared among all steps.
 */
#include "methods/stem/forest.h"

#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"

/* Many long runs may end with each event. */
#define EVENTS_PER_CANCEL_CHECK 4096

/* A feature, and the size of its contribution. */
typedef struct RankedRun
{
	int32_t feature;
	float strength;
} RankedRun;

/* The evidence in one group of channels. */
typedef struct GroupTrace
{
	const RunForest *forest;
	const Sample *sample;
	const Attribution *attribution;
	StreamWork work;
	int32_t *counts;   /* of each node of the stream in hand */
	int32_t *features; /* likewise; -1 for a node that is none */
	double *changes;   /* of the evidence, from the step before to each step */
	double unplaced;

	/* Of the runs that have their middle at each step, the strongest for and against. */
	RankedRun (*ranked)[2];
} GroupTrace;

static int32_t
run_length(const RunTree *tree, int32_t node)
{
	int32_t length = 0;

	for (; node != 0; node = tree->parents[node])
		length++;
	return length;
}

static void
add_occurrence(GroupTrace *trace, int32_t feature, int32_t count, int32_t first, int32_t end)
{
	const Attribution *attribution = trace->attribution;
	const double added = (double) attribution->slopes[feature] * attribution->features[feature];
	const double density = added / count / (end - first);
	const float contribution = (float) attribution->contributions[feature];
	RankedRun *best = &trace->ranked[first + (end - first) / 2][contribution < 0];

	trace->changes[first] += density;
	trace->changes[end] -= density;
	trace->unplaced -= added / count;
	if (fabsf(contribution) > best->strength)
		*best = (RankedRun){feature, fabsf(contribution)};
}

static void
trace_stream(GroupTrace *trace, int32_t index)
{
	const RunForest *forest = trace->forest;
	const EventStream *stream = &forest->streams[index];
	const Automaton *automaton = &forest->automata[index];
	const int32_t length = stream_length(stream, trace->sample->length);
	const int32_t scale = stream->scale;
	const uint8_t *events = trace->work.events;
	double total = 0;

	stream_events(stream, trace->sample, &trace->work);
	automaton_count(automaton, events, length, scale, trace->counts);
	memset(trace->features, -1, automaton->n_nodes * sizeof(int32_t));
	for (int32_t j = forest->first_features[index]; j < forest->first_features[index + 1]; j++)
	{
		trace->features[forest->features[j].node] = j;
		total += trace->attribution->contributions[j];
	}
	trace->unplaced += total;
	for (int32_t turn = 0, done = 0; turn < scale; turn++)
		for (int32_t i = turn, state = 0; i < length; i += scale)
		{
			state = automaton->next[(size_t) events[i] * automaton->n_nodes + state];
			for (int32_t node = state; node != 0; node = automaton->suffixes[node])
				if (trace->features[node] >= 0)
					add_occurrence(trace, trace->features[node], trace->counts[node],
					               i - (run_length(&stream->tree, node) - 1) * scale,
					               i + 2 * scale);
			check_cancel_every(++done, EVENTS_PER_CANCEL_CHECK);
		}
}

/* The strongest run of a reason's sign within its steps; or failing that, of some features. */
static int32_t
strongest_run(const GroupTrace *trace, const Evidence *reason, int32_t first, int32_t end)
{
	const double *contributions = trace->attribution->contributions;
	const bool against = reason->contribution < 0;
	RankedRun best = {first, 0};

	for (int32_t step = reason->first; step <= reason->last; step++)
		if (trace->ranked[step][against].strength > best.strength)
			best = trace->ranked[step][against];
	for (int32_t j = first; best.strength == 0 && j < end; j++)
		if (reason->contribution * (contributions[j] - contributions[best.feature]) > 0)
			best.feature = j;
	return best.feature;
}

/* An event is of all the channels of its group.  The one that ranges widest is named first. */
static void
name_channels(const EventStream *stream, const Sample *sample, Evidence *reason)
{
	double ranges[MAX_GROUP] = {0};

	for (int32_t c = 0; c < stream->n_channels; c++)
		ranges[c] = stream_channel_range(stream, sample, c, reason->first, reason->last + 1);

	const int32_t widest = index_of_max(ranges, stream->n_channels);

	evidence_add_channel(reason, stream->first_channel + widest);
	for (int32_t c = 0; c < stream->n_channels; c++)
		if (c != widest)
			evidence_add_channel(reason, stream->first_channel + c);
}

/* Traces streams first to end - 1, which read the same channels. */
static void
trace_group(GroupTrace *trace, int32_t first, int32_t end, Reasons *reasons)
{
	const RunForest *forest = trace->forest;
	const int32_t length = trace->sample->length;
	double *sums = trace->changes;
	double sum = 0;

	memset(trace->changes, 0, (length + 1) * sizeof(double));
	memset(trace->ranked, 0, length * sizeof(*trace->ranked));
	trace->unplaced = 0;
	for (int32_t index = first; index < end; index++)
		trace_stream(trace, index);

	double density = trace->unplaced / length;

	for (int32_t step = 0; step <= length; step++)
	{
		density += trace->changes[step];
		sums[step] = sum;
		sum += density;
		check_cancel_at(step);
	}
	reasons_add_stretches(reasons, (Evidence){.feature = -1}, sums, length);
	for (Evidence *reason = reasons->strongest; reason < reasons->strongest + reasons->count;
	     reason++)
		if (reason->feature < 0)
		{
			reason->feature = strongest_run(trace, reason, forest->first_features[first],
			                                forest->first_features[end]);
			name_channels(&forest->streams[first], trace->sample, reason);
		}
}

void
stem_trace(const Extractor *self, const Sample *sample, const Attribution *attribution,
           Reasons *reasons)
{
	const RunForest *forest = self->state;
	const EventStream *streams = forest->streams;
	GroupTrace trace = {.forest = forest,
	                    .sample = sample,
	                    .attribution = attribution,
	                    .work = stream_work_new(sample->length),
	                    .counts = NEW_ARRAY(forest->max_nodes, int32_t),
	                    .features = NEW_ARRAY(forest->max_nodes, int32_t),
	                    .changes = NEW_ARRAY(sample->length + 1, double),
	                    .ranked = mem_alloc(sample->length, sizeof(*trace.ranked))};

	for (int32_t first = 0, end = 0; first < forest->n_streams; first = end)
	{
		while (end < forest->n_streams &&
		       streams[end].first_channel == streams[first].first_channel &&
		       streams[end].n_channels == streams[first].n_channels)
			end++;
		trace_group(&trace, first, end, reasons);
	}
}
