/*
 * reader.h
 *	  Reads a table of readings once, in any order, and shows its windows key by key.
 *
 * The query runs with the caller's privileges.  Memory is bounded, but for some bytes for each key.
 */
#ifndef MTS_READER_H
#define MTS_READER_H

#include "pg/readings/relation.h"
#include "readings/cutter.h"

/* What became of the rows and the windows. */
typedef struct ReadingCounts
{
	int64 rows;
	int64 keys;
	int64 rows_of_other_sensors; /* which are not among those rows */
	int64 rows_without_time;     /* it is NULL, infinite or absurd */
	int64 infinite_values;       /* which are taken as missing */
	int64 repeated_rows;         /* which were averaged with another of their time */
	int64 windows[N_WINDOW_FAULTS];
} ReadingCounts;

/*
 * Shows the visitor the windows of a model's recipe; to change the stride, pass a copy.  The range
 * becomes a condition of the query.  Keys come in the order in which they were first met.  Needs a
 * connection to SPI.
 */
extern ReadingCounts read_windows(const SourceRelation *relation, const TableRecipe *recipe,
                                  WindowRange range, WindowVisitor visit, void *arg);

/* The positions of the first and the last reading that it needs, which may be infinite. */
extern double range_first_needed(const TableRecipe *recipe, WindowRange range);
extern double range_last_needed(const TableRecipe *recipe, WindowRange range);

/* Names a place of a key for a message, as in: key "7" at 2027-01-01T00:00:00Z. */
extern char *key_and_place_text(const char *key, AxisKind kind, Place place);

#endif
