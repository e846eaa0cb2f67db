/*
 * segments.c
 *	  Segmentation in SQL.
 */
#include "postgres.h"

#include <math.h>

#include "base/error.h"
#include "pg/common/call.h"
#include "pg/functions/grid_columns.h"
#include "pg/type/series_datum.h"
#include "search/alignment.h"
#include "segment/segments.h"

enum
{
	SEGMENT_NUMBER,
	SEGMENT_SPAN,
	SEGMENT_STATE = SEGMENT_SPAN + SPAN_COLUMNS,
	SEGMENT_SCORE,
	SEGMENT_COLUMNS
};

/* The arguments are series, k and length, of which the last two may be NULL. */
PG_FUNCTION_INFO_V1(mts_segments);
Datum
mts_segments(PG_FUNCTION_ARGS)
{
	start_result_rows(fcinfo);
	if (PG_ARGISNULL(0))
		return (Datum) 0;

	const int64_t k = PG_ARGISNULL(1) ? 0 : PG_GETARG_INT64(1);

	if (!PG_ARGISNULL(1) && k < 1)
		raise_error(ERROR_PARAMETER, "k is the number of segments. Leave it out to have it found.",
		            "k must be at least 1, but is %lld", (long long) k);

	const Series series = PG_GETARG_SERIES(0);
	const EvenGrid grid = grid_of(&series);
	const int64_t length = PG_ARGISNULL(2) ? 0 : grid_length_argument(fcinfo, 2, &grid, "length");
	const Segments segments = segments_find(&grid.series, k, length);
	int32 number = 0;

	for (int64_t i = 0; i < segments.count; i++)
	{
		const Segment *segment = &segments.items[i];
		Datum values[SEGMENT_COLUMNS];
		bool nulls[SEGMENT_COLUMNS] = {0};

		/* A few steps of the grid may lie between two of the caller's. */
		if (grid_steps_before(&grid, segment->first) == grid_steps_before(&grid, segment->last + 1))
			continue;
		values[SEGMENT_NUMBER] = Int32GetDatum(++number);
		grid_span_columns(&series, &grid, segment->first, segment->last, &values[SEGMENT_SPAN],
		                  &nulls[SEGMENT_SPAN]);
		values[SEGMENT_STATE] = Int32GetDatum(segment->state + 1);
		values[SEGMENT_SCORE] = Float8GetDatum(segment->score);
		nulls[SEGMENT_SCORE] = isnan(segment->score);
		put_result_row(fcinfo, values, nulls);
	}
	return (Datum) 0;
}
