/*
 * forest.c
 *	  Stores the streams and their trees, and counts their runs in a series.
 *
 * The features of each stream are scaled to the same norm, and all together to a norm of 1.
 */
#include "methods/stem/forest.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "methods/stem/stem_kernels.h"

/* The scratch holds a StreamWork, and then the count of each node. */
size_t
stem_scratch_size(const Extractor *self, int32_t length)
{
	const RunForest *forest = self->state;
	Arena arena = {0};

	stream_work(&arena, length);
	return arena.used + forest->max_nodes * sizeof(int32_t);
}

void
stem_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const RunForest *forest = self->state;
	const float share = 1 / sqrtf((float) forest->n_streams);
	Arena arena = {scratch, 0};
	StreamWork work = stream_work(&arena, sample->length);
	int32_t *counts = (int32_t *) (arena.base + arena.used);

	for (int32_t s = 0; s < forest->n_streams; s++)
	{
		const EventStream *stream = &forest->streams[s];
		const int32_t length = stream_length(stream, sample->length);
		const int32_t first = forest->first_features[s];
		const int32_t count = forest->first_features[s + 1] - first;

		stream_events(stream, sample, &work);
		automaton_count(&forest->automata[s], work.events, length, stream->scale, counts);
		for (int32_t j = 0; forest->leaves_only && j < count; j++)
			counts[j + 1] = counts[forest->features[first + j].node];
		stem_kernels()->normalize(counts + 1, count, forest->take_roots, share, features + first);
	}
}

static RunTree
read_tree(Reader *in, int32_t n_events, int32_t max_runs)
{
	const int32_t n_nodes = read_count(in, 0, max_runs, sizeof(int32_t)) + 1;
	RunTree tree = run_tree_start(n_events, n_nodes);
	uint8_t *depths = NEW_ZEROS(n_nodes, uint8_t);

	for (int32_t node = 1; node < n_nodes; node++)
	{
		const int32_t link = read_int(in, 0, node * n_events - 1);
		const int32_t parent = link / n_events;

		if (depths[parent] == MAX_RUN_LENGTH || run_extensions(&tree, parent)[link % n_events] != 0)
			reader_fail(in, "a run is repeated or too long");
		depths[run_tree_add(&tree, parent, link % n_events, 0)] = depths[parent] + 1;
	}
	mem_free(depths);
	return tree;
}

/* Lists the features, and replaces each tree's table of children by an automaton of that size. */
static void
forest_prepare(RunForest *forest, int32_t n_runs)
{
	int32_t n_features = 0;

	forest->automata = NEW_ARRAY(forest->n_streams, Automaton);
	forest->first_features = NEW_ZEROS(forest->n_streams + 1, int32_t);
	forest->features = NEW_ARRAY(n_runs, RunFeature);
	for (int32_t s = 0; s < forest->n_streams; s++)
	{
		RunTree *tree = &forest->streams[s].tree;

		check_cancel();
		forest->automata[s] = automaton_of(tree);
		for (int32_t node = 1; node < tree->n_nodes; node++)
			if (!forest->leaves_only || run_is_leaf(tree, node))
				forest->features[n_features++] = (RunFeature){s, node};
		forest->first_features[s + 1] = n_features;
		forest->max_nodes = GREATER(forest->max_nodes, tree->n_nodes);
		mem_free(tree->children);
		tree->children = NULL;
	}
}

/*
 * leaves_only, take_roots and the number of streams.  For each: its first channel, the number of
 * channels, scale, coarse, relative, the deltas, the number of runs, and for each run its parent
 * times the number of events, plus its last event.
 */
void
write_forest(Writer *out, const RunForest *forest)
{
	write_int(out, forest->leaves_only);
	write_int(out, forest->take_roots);
	write_int(out, forest->n_streams);
	for (int32_t s = 0; s < forest->n_streams; s++)
	{
		const EventStream *stream = &forest->streams[s];
		const RunTree *tree = &stream->tree;

		write_int(out, stream->first_channel);
		write_int(out, stream->n_channels);
		write_int(out, stream->scale);
		write_int(out, stream->coarse);
		write_int(out, stream->relative);
		write_floats(out, stream->deltas, stream->n_channels);
		write_int(out, tree->n_nodes - 1);
		for (int32_t node = 1; node < tree->n_nodes; node++)
			write_int(out, tree->parents[node] * tree->n_events + tree->events[node]);
	}
}

RunForest
read_forest(Reader *in, const Schema *schema)
{
	const int32_t n_channels = schema->channels.count;
	RunForest forest = {0};
	int32_t n_runs = 0;

	forest.leaves_only = read_int(in, 0, 1);
	forest.take_roots = read_int(in, 0, 1);
	forest.n_streams = read_int(in, 1, MAX_STREAMS);
	forest.streams = NEW_ZEROS(forest.n_streams, EventStream);
	for (int32_t s = 0; s < forest.n_streams; s++)
	{
		EventStream *stream = &forest.streams[s];

		check_cancel();
		stream->first_channel = read_int(in, 0, n_channels - 1);
		stream->n_channels = read_int(in, 1, LESSER(MAX_GROUP, n_channels - stream->first_channel));
		stream->scale = read_int(in, 1, MAX_STREAM_SCALE);
		stream->coarse = read_int(in, 0, 1);
		stream->relative = read_int(in, 0, 1);
		memcpy(stream->deltas, read_floats(in, stream->n_channels),
		       stream->n_channels * sizeof(float));
		stream->tree = read_tree(in, stream_n_events(stream), MAX_FEATURES - n_runs);
		n_runs += stream->tree.n_nodes - 1;
	}
	forest_prepare(&forest, n_runs);
	return forest;
}
