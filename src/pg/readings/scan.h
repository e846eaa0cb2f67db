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

/* Without a label or a target. */
extern ScanColumns columns_of_recipe(const SourceRelation *relation, const TableRecipe *recipe);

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

/* The rest is shared with the reading of a table in parts. */

/* A WHERE clause for the finite positions, or "".  The first parameters are set to them. */
extern char *scan_bounds_sql(ParamListInfo parameters, Form_pg_attribute time, double from,
                             double to);

/* The first starts the table's sort, and the second deletes its temporary file. */
extern void scan_start_sort(ReadingScan *scan);
extern void scan_close(ReadingScan *scan);

/* These raise an error if there are too many.  first_conflict names a key and a time. */
extern void scan_check_sensors(const ReadingScan *scan, int32 count);
extern void scan_check_labels(const ReadingScan *scan, const Dictionary *labels);
extern void scan_refuse_repeats(const SourceRelation *relation, const RepeatCounts *repeats,
                                const char *first_conflict);

#endif
