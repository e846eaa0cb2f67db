/*
 * grid_columns.c
 *	  Translates between a caller's terms and the steps of an even grid.
 */
#include "postgres.h"

#include "pg/functions/grid_columns.h"

int64_t
grid_length_argument(FunctionCallInfo fcinfo, int argument, const EvenGrid *grid, const char *what)
{
	Extent extent = extent_argument(fcinfo, argument, what);

	if (extent.is_interval && axis_is_time(grid->series.axis.kind) && grid->step > 0)
		extent = (Extent){.number = fmax(round((double) extent.microseconds / grid->step), 1)};
	return extent_steps(extent, &grid->series, what);
}

void
grid_span_columns(const Series *series, const EvenGrid *grid, int64_t first, int64_t last,
                  Datum *values, bool *nulls)
{
	const StepRange steps = grid_source_steps(grid, first, last);

	span_columns(series, steps.first, steps.last, values, nulls);
}
