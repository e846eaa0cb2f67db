/*
 * piece.h
 *	  Some consecutive readings of one key, with one step for each different time.
 */
#ifndef MTS_PIECE_H
#define MTS_PIECE_H

#include "readings/row_sort.h"
#include "series/bins.h"
#include "series/series.h"

/* A position is a place as a double, with times counted from 1970.  1685 to 2255 are exact. */
static inline double
position_of_place(AxisKind kind, Place place)
{
	return kind == AXIS_NUMBER ? place.at : (double) place.time - (double) UNIX_EPOCH;
}

/* Times are kept within the range of timestamps. */
static inline Place
place_of_position(AxisKind kind, double position)
{
	if (kind == AXIS_NUMBER)
		return (Place){.at = position};

	const double earliest = (double) (FIRST_TIME - UNIX_EPOCH), latest = 0x1p62;

	position = position < earliest ? earliest : position > latest ? latest : position;
	return (Place){.time = (int64_t) position + UNIX_EPOCH};
}

typedef enum CellType
{
	CELL_DOUBLE,
	CELL_FLOAT,
	CELL_INT32 /* INT32_MIN stands for NaN, so that number is stored as INT32_MIN + 1 */
} CellType;

/* Where a row keeps a number.  NaN is missing. */
typedef struct RowCell
{
	int32_t offset;
	CellType type;
} RowCell;

static inline double
cell_value(const ReadingRow *row, RowCell cell)
{
	const void *at = (const char *) row + cell.offset;

	if (cell.type == CELL_INT32)
		return *(const int32_t *) at == INT32_MIN ? NAN : (double) *(const int32_t *) at;
	return cell.type == CELL_FLOAT ? *(const float *) at : *(const double *) at;
}

static inline void
cell_store(ReadingRow *row, RowCell cell, double value)
{
	void *at = (char *) row + cell.offset;

	if (cell.type == CELL_INT32)
		*(int32_t *) at = isnan(value) ? INT32_MIN : (int32_t) value + (value == INT32_MIN);
	else if (cell.type == CELL_FLOAT)
		*(float *) at = (float) value;
	else
		*(double *) at = value;
}

/* What the rows of a table hold.  A cell that they lack has the offset 0. */
typedef struct RowLayout
{
	size_t size;
	AxisKind axis_kind;
	Channels channels;
	const RowCell *cells;           /* of each channel; a narrow row has only one, for its value */
	RowCell sensor;                 /* a number, in a narrow row */
	const int32_t *sensor_channels; /* the channel of each such number */
	RowCell target;
} RowLayout;

static inline bool
layout_is_narrow(const RowLayout *layout)
{
	return layout->sensor.offset > 0;
}

static inline int32_t
channel_of_row(const RowLayout *layout, const ReadingRow *row)
{
	return layout->sensor_channels[(int32_t) cell_value(row, layout->sensor)];
}

/* In a narrow table, a time counts once for each of its sensors. */
typedef struct RepeatCounts
{
	int64_t times;
	int64_t repeated_rows;     /* all but the first of each time */
	int64_t conflicting_times; /* whose rows differ in a value */
	int32_t key;               /* of the first of those */
	double position;
} RepeatCounts;

typedef struct Piece
{
	/* Its values are NULL if sensors take turns, so that most of them would be missing. */
	Series steps;
	const double *positions;
	const Series *tracks;  /* each channel's readings alone; see piece_tracks() */
	const double *answers; /* the label's number or the target at each step; or NULL */
	const bool *conflicts; /* the steps that had differing rows; or NULL */
} Piece;

/*
 * Makes a piece of at least one sorted row.  Rows of one time are averaged, and if their answers
 * differ, it has none.  All but the first n_counted rows are added to the counts.
 */
extern Piece piece_of_rows(const RowLayout *layout, const void *rows, int64_t n_rows,
                           int64_t n_counted, RepeatCounts *counts);

/* The series must have an axis. */
extern Piece piece_of_series(const Series *series);

/* A series for each channel, without missing values.  They are made on the first call. */
extern const Series *piece_tracks(Piece *piece);

#endif
