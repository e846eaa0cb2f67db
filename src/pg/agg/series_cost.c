/*
 * series_cost.c
 *	  Tells the planner what it costs to hand a long series from parallel workers to the leader.
 *
 * The planner takes a partial state to be small, but ours holds every row.  The leader must copy
 * them, write them to its own file, and sort the workers' shares into one another, which takes it
 * longer than a serial plan takes in all.  The executor also keeps two of the shares in memory
 * until the statement ends.  A scan below the aggregate can still be parallel.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"

#include "pg/common/compat.h"
#include "series/readings.h"

/* This header has a declaration without a prototype. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#include "nodes/pathnodes.h"
#pragma GCC diagnostic pop

/* A row has at least a time and a value. */
#define MIN_ROW_SIZE (2 * sizeof(Cell))

/* The rows that the largest of a query's tables is expected to give after its filters. */
static double
rows_of_largest_table(const PlannerInfo *root)
{
	double rows = 0;

	for (int i = 1; i < root->simple_rel_array_size; i++)
		if (root->simple_rel_array[i] != NULL)
			rows = Max(rows, root->simple_rel_array[i]->rows);
	return rows;
}

/*
 * The cost is charged once for each group, and only without GROUP BY is the size of a group known.
 * Each row costs what it would to pass through Gather by itself.  A series that fits in work_mem
 * keeps the function's declared cost.
 */
PG_FUNCTION_INFO_V1(mts_agg_serialize_support);
Datum
mts_agg_serialize_support(PG_FUNCTION_ARGS)
{
	SupportRequestCost *request = (SupportRequestCost *) PG_GETARG_POINTER(0);

	if (!IsA(request, SupportRequestCost) || request->root == NULL ||
	    request->root->parse->groupClause != NIL)
		PG_RETURN_POINTER(NULL);

	const double rows = rows_of_largest_table(request->root);

	if (rows * MIN_ROW_SIZE <= (double) get_hash_memory_limit())
		PG_RETURN_POINTER(NULL);
	request->startup = 0;
	request->per_tuple = rows * parallel_tuple_cost;
	PG_RETURN_POINTER(request);
}
