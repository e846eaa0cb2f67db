/*
 * series_source.h
 *	  Makes a source of a relation that has a series in each row.
 */
#ifndef MTS_SERIES_SOURCE_H
#define MTS_SERIES_SOURCE_H

#include "pg/table/source.h"

/* Column names as the user wrote them.  All but the first may be NULL. */
typedef struct SourceColumns
{
	const char *series;
	const char *label; /* NULL unless the task needs one, as is the target */
	const char *target;
	const char *group_by;
	const char *order_by;
} SourceColumns;

/* Needs a connection to SPI.  fcinfo is a call of one of our functions. */
extern Source source_of_series(FunctionCallInfo fcinfo, const SourceRelation *relation,
                               const Task *task, const SourceColumns *columns);

#endif
