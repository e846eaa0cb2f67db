/*
 * forest.h
 *	  The streams of a model with their trees, and the transform that counts their runs.
 */
#ifndef MTS_STEM_FOREST_H
#define MTS_STEM_FOREST_H

#include "learn/reasons.h"
#include "methods/stem/automaton.h"
#include "methods/stem/stream.h"

#define MAX_STREAMS 4096

typedef struct RunFeature
{
	int32_t stream;
	int32_t node;
} RunFeature;

typedef struct RunForest
{
	bool leaves_only;
	bool take_roots;
	int32_t n_streams;
	EventStream *streams;

	/* read_forest() sets these. */
	Automaton *automata;     /* of each stream */
	int32_t *first_features; /* of each stream, and then their number */
	RunFeature *features;
	int32_t max_nodes;
} RunForest;

extern size_t stem_scratch_size(const Extractor *self, int32_t length);
extern void stem_transform(const Extractor *self, const Sample *sample, void *scratch,
                           float *features);

extern void write_forest(Writer *out, const RunForest *forest);
extern RunForest read_forest(Reader *in, const Schema *schema);

/* In mine.c. */
extern RunForest mine_forest(const Fit *fit);

/* In describe.c. */
extern FeatureNote stem_describe_feature(const Extractor *self, int32_t feature);
extern void stem_locate(const Extractor *self, const Sample *sample, Evidence *evidence);

/* In trace.c. */
extern void stem_trace(const Extractor *self, const Sample *sample, const Attribution *attribution,
                       Reasons *reasons);

#endif
