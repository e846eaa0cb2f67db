/*
 * alignment.c
 *	  Chooses the step at which two series are compared.
 */
#include "search/alignment.h"

#include "base/parallel.h"

/* A zoneless time is as good as any other here, since only elapsed time counts. */
static bool
compared_by_place(const Axis *a, const Axis *b)
{
	return a->kind != AXIS_NONE && b->kind != AXIS_NONE &&
	       axis_is_time(a->kind) == axis_is_time(b->kind) &&
	       (a->places != NULL || b->places != NULL);
}

void
align_grids(const Series *a, const Series *b, EvenGrid grids[2])
{
	const Series *series[2] = {a, b};
	const Rhythm rhythms[2] = {rhythm_of(a, NO_HINTS), rhythm_of(b, NO_HINTS)};
	const int leader = rhythms[1].covered != rhythms[0].covered
	                       ? rhythms[1].covered > rhythms[0].covered
	                       : rhythms[1].step > rhythms[0].step;
	const Rhythm *other = &rhythms[!leader];
	const double step = rhythms[leader].step;

	/*
	 * Jitter makes the steps of two slices of one log differ a little.  While that adds up to less
	 * than half a step, each keeps its own, and a query need not be prepared again for every row.
	 */
	const bool keeps_step = !compared_by_place(&a->axis, &b->axis) || other->step == 0 ||
	                        fabs(other->step - step) * other->covered / other->step < step / 2;

	grids[leader] = grid_at_step(series[leader], &rhythms[leader], 0);
	grids[!leader] = grid_at_step(series[!leader], other, keeps_step ? 0 : step);
}

void
grid_spread_to_steps(const EvenGrid *grid, const double *values, int64_t count, double *by_step)
{
	for (int64_t i = 0, step = 0; i < count; i++)
	{
		check_cancel_at(i);
		for (; step < grid_steps_before(grid, i + 1); step++)
			by_step[step] = values[i];
	}
}
