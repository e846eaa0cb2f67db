/*
 * part_survey.h
 *	  Learns from the parts of a distributed table what is needed to complete a recipe.
 */
#ifndef MTS_PART_SURVEY_H
#define MTS_PART_SURVEY_H

#include "pg/readings/parts.h"
#include "readings/survey.h"

/* A table whose rows stay where they are. */
typedef struct DistributedTable
{
	const PartQuery *query;
	ScanColumns columns;   /* with the sensors that were found */
	ReadingScan *scan;     /* as after scan_readings(), but it has no rows to read */
	SurveyedKeys surveyed; /* without numbers */
} DistributedTable;

/* Counts the rows and finds the labels and sensors.  NULL if the table is better read here. */
extern DistributedTable *distributed_table_open(const SourceRelation *relation,
                                                const ScanColumns *columns);

/* What survey_table() gives for all the rows.  Only those that it looks at travel. */
extern ChannelSurvey *distributed_table_survey(const DistributedTable *table,
                                               RepeatCounts *repeats);

/* The jobs of those two on a part. */
extern void part_census(const SourceRelation *part, Reader *arguments, Writer *reply);
extern void part_first_rows(const SourceRelation *part, Reader *arguments, Writer *reply);

#endif
