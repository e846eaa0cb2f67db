/*
 * bins.c
 *	  Finds the bin of a place, and the place of a bin.
 */
#include "series/bins.h"

#include <float.h>

#include "base/error.h"

/* Below this many bins from 0, rounding moves a place by far less than a bin. */
#define MAX_NUMBER_BIN 0x1p46

static _Noreturn void
refuse_time(void)
{
	raise_error(ERROR_TIME_OVERFLOW, "Use a shorter step.",
	            "a bin lies outside the range of timestamps");
}

int64_t
bin_of(AxisKind kind, Place step, Place place)
{
	if (kind != AXIS_NUMBER)
	{
		int64_t since;

		if (__builtin_sub_overflow(place.time, UNIX_EPOCH, &since))
			refuse_time();
		return since / step.time - (since % step.time < 0);
	}

	const double bins = place.at / step.at;

	if (!(fabs(bins) < MAX_NUMBER_BIN))
		raise_error(ERROR_OUT_OF_RANGE, "Use a longer step, or subtract an offset from the axis.",
		            "a step of %g is too fine for the place %g", step.at, place.at);

	/* 0.3 / 0.1 rounds to just under 3, yet 0.3 starts that bin. */
	return (int64_t) floor(bins + fabs(bins) * 2 * DBL_EPSILON);
}

double
bin_share(AxisKind kind, Place step, Place place)
{
	const int64_t bin = bin_of(kind, step, place);

	if (kind == AXIS_NUMBER)
		return fmax(place.at / step.at - (double) bin, 0);

	const int64_t past = (place.time - UNIX_EPOCH) % step.time;

	return (double) (past < 0 ? past + step.time : past) / (double) step.time;
}

Axis
bin_axis(AxisKind kind, Place step, int64_t first_bin)
{
	Axis axis = {.kind = kind, .step = step};

	if (kind == AXIS_NUMBER)
	{
		axis = axis_of_numbers(0, step.at);
		axis.offset = first_bin;
		if (isinf(axis_place(&axis, 0).at))
			raise_error(ERROR_OUT_OF_RANGE, "Use a shorter step.",
			            "a bin of %g starts outside the range of float8", step.at);
	}
	else if (__builtin_mul_overflow(first_bin, step.time, &axis.start.time) ||
	         __builtin_add_overflow(axis.start.time, UNIX_EPOCH, &axis.start.time) ||
	         axis.start.time < FIRST_TIME)
		refuse_time();
	return axis;
}
