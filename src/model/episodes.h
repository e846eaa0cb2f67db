/*
 * episodes.h
 *	  Turns a stream of windows into runs of one state, in bounded memory.
 */
#ifndef MTS_EPISODES_H
#define MTS_EPISODES_H

#include "model/verdict.h"

typedef struct Episode
{
	const char *key;
	CutWindow span; /* its first window, with the last reading of its last */
	const char *label;
	double probability; /* the mean over its windows, or NaN */
	int64_t n_windows;
	const char *description; /* or NULL */
} Episode;

typedef void (*EpisodeVisitor)(void *arg, const Episode *episode);
typedef struct EpisodeFinder EpisodeFinder;

/* The finder lives in the current scope, whichever is current when it is used. */
extern EpisodeFinder *episodes_start(const Model *model, const TableRecipe *recipe,
                                     EpisodeVisitor visit, void *arg);

/* Takes the next window, which has no problem.  One that was passed over ends the episode. */
extern void episodes_add(EpisodeFinder *finder, const WindowBatch *batch, int32_t window,
                         const Verdict *verdict);

/* Shows the visitor the episodes that are still held. */
extern void episodes_finish(EpisodeFinder *finder);

#endif
