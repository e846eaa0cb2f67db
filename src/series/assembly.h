/*
 * assembly.h
 *	  Turns rows of readings, in any order, into a series.
 */
#ifndef MTS_ASSEMBLY_H
#define MTS_ASSEMBLY_H

#include "series/readings.h"

/* How rows become a series. */
typedef struct Assembly
{
	AxisKind kind;
	Channels channels;
	const int32_t *positions; /* of the channels that narrow rows name; NULL for wide rows */
	bool binned;
	Place step; /* of the bins */
} Assembly;

/* Two values for one channel at one place. */
typedef struct Conflict
{
	Place place;
	int32_t channel;
	double values[2];
} Conflict;

/* Rows held column after column, with their places first, as a series holds its channels. */
typedef struct Columns
{
	Cell *cells;
	int64_t n_rows;
	int32_t width;
	bool rising; /* each place is known to be later than the one before */
} Columns;

/* A RowVisitor that copies rows into the Columns at arg. */
extern void columns_fill(void *arg, const void *rows, int64_t first, int64_t count);

/* Orders the rows by place, and those at one place by their values. */
extern void columns_sort(Columns *columns, AxisKind kind);

/* The number of different places in sorted columns. */
extern int64_t columns_count_places(const Columns *columns, AxisKind kind);

/*
 * Makes a series of sorted columns, and counts equal rows once.  With bins, each bin that has a row
 * becomes a step with the means.  Without, rows at one place are merged, and false is returned if
 * they conflict.  The series' places overwrite the first column, and the values of wide rows the
 * others.
 */
extern bool columns_assemble(Columns *columns, const Assembly *assembly, Series *series,
                             Conflict *conflict);

/* All of the above, for readings, which stay as they are. */
extern bool readings_assemble(const Readings *readings, const Assembly *assembly, Series *series,
                              Conflict *conflict);

#endif
