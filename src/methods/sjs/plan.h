/*
 * plan.h
 *	  Decides which views of which key series the search for peaks will join.
 */
#ifndef MTS_SJS_PLAN_H
#define MTS_SJS_PLAN_H

#include "methods/sjs/search.h"

#define BLOCKS_PER_VIEW 8

/* The blocks of a view are adjacent, and each has at most BANK_SIZE candidates. */
extern CandidateMatrix plan_peak_blocks(const ShapeletSearch *search, int32_t n_views);

#endif
