/*
 * coverage.h
 *	  The stretches of each group's axis that a set of examples covers.
 */
#ifndef MTS_COVERAGE_H
#define MTS_COVERAGE_H

#include "validate/examples.h"

/* In place of a group: every group. */
#define ANY_GROUP 0

typedef struct CoveredSpan
{
	uint64_t group;
	double first;
	double last;
} CoveredSpan;

/* The stretches are disjoint, and ordered by group and then by place. */
typedef struct Coverage
{
	int32_t count;
	CoveredSpan *stretches;
} Coverage;

/*
 * What the chosen examples cover: group by group, or else all together under ANY_GROUP.  Gaps that
 * none of the examples would fit into are closed, so adjoining windows make one stretch.
 */
extern Coverage coverage_of(const Examples *examples, const bool *chosen, bool by_group);

/* Closes the narrowest gaps until about max_count stretches, or one a group, are left. */
extern void coverage_coarsen(Coverage *coverage, int32_t max_count);

/* Whether an example's span, ends included, meets a stretch of that group. */
extern bool coverage_meets(const Coverage *coverage, uint64_t group, const Example *example);

#endif
