/*
 * ranking.h
 *	  How well a score puts the positive rows first, whatever the threshold.
 */
#ifndef MTS_RANKING_H
#define MTS_RANKING_H

#include "learn/settings.h"

#define MAX_RANKED_ROWS 100000000

/* All zeros is no rows.  Every call that adds to one must be made in the same scope. */
typedef struct Ranking
{
	int32_t count;
	int32_t capacity;
	double *scores; /* none is NaN */
	bool *positive;
} Ranking;

extern void ranking_add(Ranking *ranking, bool is_positive, double score);

/* The members of mts_score_ranking's result. */
extern Settings ranking_scores(const Ranking *ranking);

#endif
