/*
 * plan.h
 *	  Reads a table of readings for training, and completes the user's arguments to a recipe.
 */
#ifndef MTS_PLAN_H
#define MTS_PLAN_H

#include "utils/jsonb.h"

#include "pg/readings/part_survey.h"
#include "pg/type/span.h"

/* As the user wrote them.  Only the length is never NULL. */
typedef struct ReadingArguments
{
	const char *order_by;
	const char *group_by;
	const char *label; /* at most one of these two is not NULL */
	const char *target;
	const char *channels;
	const char *sensor;
	const char *value;
	const Extent *length;
	const Extent *stride;
	const Extent *step;
	Jsonb *kinds;
} ReadingArguments;

typedef struct ReadingPlan
{
	const DistributedTable *distributed; /* NULL unless the rows stay on other nodes */
	ReadingScan *scan;                   /* ready for scan_cut(), unless they do */
	TableRecipe recipe;
	TableRecipe kept; /* by the model: the same, but windows overlap only if the user asked */
	int32 n_ignored;
	const char **ignored; /* the numeric columns that were taken for keys or row counters */
} ReadingPlan;

extern ReadingPlan plan_readings(const SourceRelation *relation, const ReadingArguments *given);

#endif
