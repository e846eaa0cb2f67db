/*
 * workspace.h
 *	  The memory in which one thread slides patterns along series.
 */
#ifndef MTS_SJS_WORKSPACE_H
#define MTS_SJS_WORKSPACE_H

#include "base/memory.h"
#include "dataset/training_set.h"
#include "methods/sjs/view.h"

typedef struct ScanWorkspace
{
	float *scan;    /* for the kernels */
	float *squares; /* a profile */
	float *excerpt;
	float *bank; /* room for a full one */
} ScanWorkspace;

extern size_t workspace_size(ViewSize size, int32_t series_length);
extern ScanWorkspace workspace_new(ViewSize size, int32_t series_length);
extern ScanWorkspace workspace_take(Arena *arena, ViewSize size, int32_t series_length);

/* One for each worker of a parallel loop over the rows of a set. */
extern ScanWorkspace *workspaces_for(ViewSize size, const TrainingSet *set, int64_t n_tasks);

/* Fills squares with the profile of an excerpt along a sample, and returns its length. */
extern int32_t workspace_profile(const ScanWorkspace *space, const ShapeletView *view,
                                 const float *excerpt, const Sample *sample, int32_t max_windows);

/* The least distance in a profile, leaving out the positions from skip_first to skip_last. */
extern float least_distance(const float *squares, int32_t count, int32_t skip_first,
                            int32_t skip_last);

#endif
