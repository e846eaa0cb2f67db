/*
 * warped.h
 *	  Finds a shape also where it ran faster or slower.
 */
#ifndef MTS_WARPED_H
#define MTS_WARPED_H

#include "search/mining.h"

/* Windows have the query's length times (1 + warp)^(i / WARP_SPEEDS), for |i| up to this. */
#define WARP_SPEEDS 4

#define MAX_WARPED_STEPS 10000
#define MAX_WARPED_VALUES 100000

/*
 * Among the windows of all those lengths, picks the one with the least dtw_distance() from the
 * query, then the best that does not overlap it, and so on.  euclidean has the same query.
 */
extern Picks find_warped_matches(Search *euclidean, const Series *query, const EvenGrid *grid,
                                 int64_t k, double warp, bool znorm);

#endif
