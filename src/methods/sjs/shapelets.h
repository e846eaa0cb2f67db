/*
 * shapelets.h
 *	  The shapelets of a model, and the transform that turns a series into their features.
 */
#ifndef MTS_SJS_SHAPELETS_H
#define MTS_SJS_SHAPELETS_H

#include "learn/method.h"
#include "methods/sjs/workspace.h"

#define MAX_SHAPELETS 100000

/* Feature kind * count + s is of that kind, for shapelet s. */
typedef enum FeatureKind
{
	FEATURE_DISTANCE,
	FEATURE_POSITION,
	FEATURE_SHARE,
	N_FEATURE_KINDS
} FeatureKind;

/* Up to BANK_SIZE shapelets of one view. */
typedef struct ShapeletGroup
{
	ShapeletView view;
	int32_t count;
	int32_t *classes; /* of the rows that they were cut from */
	float *excerpts;  /* count by taps */
	float *limits;    /* the squared distance within which a window counts; BANK_SIZE of them */

	/* shapelets_prepare() sets these. */
	int32_t first; /* the number of shapelets in the groups before */
	ViewBank bank;
} ShapeletGroup;

typedef struct Shapelets
{
	int32_t n_kinds; /* 1, where each group has one shapelet, or N_FEATURE_KINDS */
	int32_t n_groups;
	ShapeletGroup *groups;

	/* shapelets_prepare() sets these. */
	int32_t count;
	ViewSize size;
} Shapelets;

/* A group with room for count shapelets. */
extern ShapeletGroup group_start(const ShapeletView *view, int32_t count);

static inline float *
group_excerpt(const ShapeletGroup *group, int32_t member)
{
	return group->excerpts + (size_t) member * view_taps(&group->view);
}

extern void shapelets_prepare(Shapelets *shapelets);

/* The workspace must serve views of their size. */
extern void shapelets_transform(const Shapelets *shapelets, const Sample *sample,
                                const ScanWorkspace *space, float *features);

extern void write_shapelets(Writer *out, const Shapelets *shapelets);

/* They come prepared. */
extern Shapelets read_shapelets(Reader *in, const Schema *schema);

/* In describe.c. */
extern FeatureNote shapelets_describe(const Shapelets *shapelets, const Schema *schema,
                                      int32_t feature);
extern void shapelets_locate(const Shapelets *shapelets, const Schema *schema, const Sample *sample,
                             Evidence *evidence);

#endif
