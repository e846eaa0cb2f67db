/*
 * search.h
 *	  The search for shapelets, and its two ways to get them from similarity joins.
 */
#ifndef MTS_SJS_SEARCH_H
#define MTS_SJS_SEARCH_H

#include "methods/sjs/matrix.h"
#include "methods/sjs/shapelets.h"

/* The fewest values that have a shape, beyond rising or falling. */
#define MIN_LENGTH 3

/* The most steps that a candidate spans. */
#define MAX_WINDOW_SPAN 4096
_Static_assert(MAX_WINDOW_SPAN <= MAX_VIEW_SPAN, "a candidate must fit a view");

/* Of random numbers.  Stream 0 orders the key series; each group has its own from STREAM_GROUPS. */
enum
{
	STREAM_VIEWS = 1,
	STREAM_SOURCES,
	STREAM_RUNS,
	STREAM_GROUPS
};

typedef struct ShapeletSearch
{
	const KeySet *keys;
	uint64_t seed;
	int32_t typical_length; /* of the training rows; with an earlier matrix, its scale */
	int32_t max_shapelets;
	int32_t max_channels; /* of one shapelet */

	/* In a refit, a matrix of the same extraction and classes; or NULL. */
	const CandidateMatrix *earlier;

	/* Where these are negative, search_runs() puts its choice, and search_peaks() mixes lengths. */
	int32_t length;
	double threshold;

	/* The results. */
	CandidateMatrix matrix;
	JoinCounts joins;
	Shapelets shapelets;
} ShapeletSearch;

/* Searches as the options of a fit say.  earlier is the matrix of its prior model, or NULL. */
extern ShapeletSearch search_shapelets(const Fit *fit, const CandidateMatrix *earlier);

/* Short dilated shapelets at the peaks of the matrix, each with three features. */
extern void search_peaks(ShapeletSearch *search);

/* As published: merged runs of candidates above a threshold, each with its distance. */
extern void search_runs(ShapeletSearch *search);

#define BLOCKS_PER_VIEW 8

/* In plan.c.  The blocks of a view are adjacent, and each has at most BANK_SIZE candidates. */
extern CandidateMatrix plan_peak_blocks(const ShapeletSearch *search, int32_t n_views);

#endif
