/*
 * axis.c
 *	  The spacing of an axis.
 */
#include "series/axis.h"

#include "base/memory.h"
#include "base/numbers.h"

#define MEDIAN_STEPS_IN_GAP 10

/* The distance from the step before. */
static double
axis_spacing(const Axis *axis, int64_t step)
{
	if (axis->places == NULL)
		return axis->kind == AXIS_NUMBER ? axis->step.at : (double) axis->step.time;
	if (axis->kind == AXIS_NUMBER)
		return axis->places[step].at - axis->places[step - 1].at;
	return (double) ((uint64_t) axis->places[step].time - (uint64_t) axis->places[step - 1].time);
}

double
axis_median_step(const Axis *axis, int64_t length)
{
	if (axis->kind == AXIS_NONE || length < 2)
		return 0;
	if (axis->places == NULL)
		return axis_spacing(axis, 1);

	double *spacings = NEW_ARRAY(double, length - 1);

	for (int64_t step = 1; step < length; step++)
		spacings[step - 1] = axis_spacing(axis, step);

	const double median = select_double(spacings, length - 1, (length - 2) / 2);

	mem_free(spacings);
	return median;
}

int64_t
axis_find_gaps(const Axis *axis, int64_t length, double max_gap, int64_t **steps)
{
	int64_t count = 0;

	*steps = NULL;
	if (axis->kind == AXIS_NONE || (axis->places == NULL && max_gap == 0))
		return 0;
	if (max_gap == 0)
		max_gap = MEDIAN_STEPS_IN_GAP * axis_median_step(axis, length);
	for (int64_t step = 1; step < length; step++)
		count += axis_spacing(axis, step) > max_gap;
	*steps = NEW_ARRAY(int64_t, count);
	for (int64_t step = 1, found = 0; found < count; step++)
		if (axis_spacing(axis, step) > max_gap)
			(*steps)[found++] = step;
	return count;
}
