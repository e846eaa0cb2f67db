/*
 * scan.h
 *	  Runs the query that reads a table of readings, and sorts its rows by key and time.
 */
#ifndef MTS_SCAN_H
#define MTS_SCAN_H

#include "storage/fd.h"

#include "base/dictionary.h"
#include "pg/readings/reader.h"
#include "readings/stream.h"

#define MAX_KEYS 2000000
#define MAX_SENSORS 10000

/* The lists are of Form_pg_attribute. */
typedef struct ScanColumns
{
	Form_pg_attribute time;
	List *keys;
	List *values;             /* the channels of a wide table, or the value of a narrow one */
	Form_pg_attribute sensor; /* NULL in a wide table */
	const Channels *sensors;  /* the only ones to keep; NULL for all, in byte order */
	Form_pg_attribute label;  /* at most one of these two is not NULL */
	Form_pg_attribute target;
} ScanColumns;

typedef struct ReadingScan
{
	const SourceRelation *relation;
	SortedTable table;
	Dictionary labels;
	bool *sensor_has_rows; /* for each of ScanColumns.sensors, if there are any */
	ReadingCounts counts;
	File file; /* or -1 */
} ReadingScan;

/* The axis that a column of times makes, or an error. */
extern AxisKind scan_axis_kind(Form_pg_attribute time);

/* Reads the rows between two positions, which may be infinite, into the current memory context. */
extern ReadingScan *scan_readings(const SourceRelation *relation, const ScanColumns *columns,
                                  double from, double to);

/* Raises an error if nearly all times have rows that differ. */
extern void scan_check_repeats(const ReadingScan *scan, const RepeatCounts *repeats);

/* Cuts the windows, completes the counts, and deletes the temporary file. */
extern void scan_cut(ReadingScan *scan, const TableRecipe *recipe, WindowRange range,
                     WindowVisitor visit, void *arg);

#endif
