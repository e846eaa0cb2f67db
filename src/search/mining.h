/*
 * mining.h
 *	  Matches, matrix profiles, motifs and discords.  Windows and lengths count in grid steps.
 */
#ifndef MTS_MINING_H
#define MTS_MINING_H

#include "search/join.h"
#include "search/search.h"

typedef struct Pick
{
	int64_t window;
	int64_t length;
	int64_t neighbour; /* -1 for a match */
	double distance;
} Pick;

/* Windows that do not overlap, from the best down, and an account of those left out. */
typedef struct Picks
{
	int64_t count;
	Pick *items;
	int64_t length; /* of the windows that are counted here */
	int64_t n_windows;
	int64_t n_compared;  /* the windows that have a distance */
	int64_t n_shapeless; /* those that have none because they cannot be motifs */
} Picks;

/* length is that of the search's query. */
extern Picks find_matches(Search *search, const EvenGrid *grid, int64_t length, int64_t k);

/* Without b, joins a with itself.  Filled-in values of a are discounted; see evidence.h. */
extern MatrixProfile matrix_profile(const EvenGrid *a, const EvenGrid *b, int64_t length,
                                    bool znorm);

/* No motif overlaps an earlier one or that one's neighbour. */
extern Picks find_motifs(const EvenGrid *grid, int64_t length, int64_t k, bool znorm);

/* If the distances are raw and there are several channels, each counts in standard deviations. */
extern Picks find_discords(const EvenGrid *grid, int64_t length, int64_t k, bool znorm);

#endif
